#include "frontend/algebra/connections.hpp"

#include <filesystem>

#include "frontend/algebra/jdbc.hpp"
#include "sources/http/api_source.hpp"

namespace weft::algebra {
namespace {

std::string beside(const File& file, const std::string& path) {
  if (path == "-" || path.find("://") != std::string::npos) return path;
  return (std::filesystem::path(file.path).parent_path() / path).lexically_normal();
}

/// Relix's reference spells MongoDB's both ways.
const char* address_key(const Definition& declaration) {
  return declaration.connector.text == "mongodb" && !declaration.fields.find("url") ? "uri" : "url";
}

}  // namespace

void Connections::check(const Definition& connection) {
  const Declared& fields = connection.fields;
  const std::string& connector = connection.connector.text;
  if (connector == "mongodb") {
    const char* key = address_key(connection);
    fields.allow_keys({key, "database"});
    fields.require(key);
  } else if (connector == "jdbc" || connector == "database") {
    fields.allow_keys({"url", "user", "password", "dialect", "collation"});
    fields.require("url");
  } else if (is_of_files(connection)) {
    connector == "gedcom" ? fields.allow_keys({"path", "url"})
                          : fields.allow_keys({"path", "url", "format", "onerror"});
    if (!fields.find("url")) fields.require("path");
    if (fields.find("url") && fields.find("path")) throw fields.require("url").invalid("cannot stand beside a path");
  } else {
    throw error(ErrorKind::Unsupported, "a connection from \"{}\" is not supported", connector)
        .at(connection.connector.span)
        .hint("there are jdbc, mongodb, log and gedcom");
  }
  for (const Declared& field : fields.items) field.as_text();
  if (const Declared* collation = fields.find("collation");
      collation && lower_case(collation->text) != "exact" && lower_case(collation->text) != "database")
    throw collation->invalid("takes exact or database");
}

bool Connections::is_of_files(const Definition& connection) {
  const std::string& connector = connection.connector.text;
  return connector == "log" || connector == "clf" || connector == "gedcom";
}

Connections::FileAddress Connections::file_of(const Definition& connection, const std::string& table, Span span) const {
  const Declared& fields = connection.fields;
  std::string_view written = fields.require(fields.find("url") ? "url" : "path").text;
  if (fields.find("url") && !take_prefix(written, "file://")) take_prefix(written, "file:");
  FileAddress address{path(written, connection), "log"};
  if (connection.connector.text == "gedcom") return {address.path, "gedcom", {{"records", table}}};

  if (const Declared* format = fields.find("format")) address.options["format"] = format->text;
  if (const Declared* on_error = fields.find("onerror")) address.options["on_error"] = on_error->text;
  if (std::error_code ignored; !std::filesystem::is_directory(address.path, ignored)) return address;
  // Whoever may use the connection reaches its folder, and no more.
  if (table.find('/') != std::string::npos || table.find_first_not_of(".*") == std::string::npos)
    throw error(ErrorKind::UnknownTable, "a table of {} is the name of a file in its folder", connection.name.text)
        .at(span);
  address.path = std::filesystem::path(address.path) / table;
  return address;
}

const Access& Connections::access_for(const Definition& declaration) const {
  static const Access kUnlimited;
  return declaration.file->is_catalog ? kUnlimited : access_;
}

const Placeholders& Connections::placeholders_for(const Definition& declaration) const {
  return access_for(declaration).allows(Permission::Environment) ? placeholders_ : Placeholders::withheld();
}

std::string Connections::path(std::string_view text, const Definition& declaration) const {
  std::string path = beside(*declaration.file, expanded(text, declaration));
  access_for(declaration).require_path(path, declaration.name.span);
  return path;
}

std::string Connections::address_of(const Definition& declaration) const {
  const Declared& url = declaration.fields.require(address_key(declaration));
  const auto optional = [&](std::string_view key) {
    const Declared* field = declaration.fields.find(key);
    return field ? expanded(field->as_text(), declaration) : "";
  };
  try {
    std::string address =
        address_for_jdbc(placeholders_for(declaration).expand_address(url.as_text(), declaration.name.text),
                         optional("user"), optional("password"));
    std::string_view file = address;
    return take_prefix(file, "sqlite:") ? "sqlite:" + beside(*declaration.file, std::string(file)) : address;
  } catch (const Error& failure) {
    throw failure.at(url.span);
  }
}

Source& Connections::database(const Definition& declaration) {
  // The options in a database's address can name files.
  for (const Permission needed : {Permission::Urls, Permission::Files})
    access_for(declaration).require(needed, declaration.name.span);
  const std::string address = address_of(declaration);
  // Sources that spell out the same address share it, so that their joins go there.
  const bool is_named = declaration.kind == Definition::Kind::Connection;
  return kept(declaration, address + ' ' + (is_named ? declaration.name.text : ""),
              [&] { return make_source_(declaration.name.text, address); });
}

Source& Connections::api(const Definition& declaration) {
  access_for(declaration).require(Permission::Urls, declaration.name.span);
  const File& file = *declaration.file;
  return kept(declaration, file.text.substr(declaration.span.offset - file.start, declaration.span.length), [&] {
    return http::make_source(declaration.name.text, declaration.fields, declaration.heading,
                             placeholders_for(declaration));
  });
}

Source& Connections::kept(const Definition& declaration, const std::string& key,
                          FunctionRef<std::unique_ptr<Source>()> make) {
  const std::lock_guard lock(mutex_);
  if (const auto found = sources_.find(key); found != sources_.end()) return *found->second;
  Source* common = origin_ && declaration.file->is_catalog ? &origin_->kept(declaration, key, make) : nullptr;
  std::unique_ptr<Source> own = common ? common->twin() : make();
  if (common && !own) return *common;
  if (common) own->set_attachment(common->attachment());
  own->set_limits(limits_);
  return *sources_.emplace(key, std::move(own)).first->second;
}

void Connections::set_limits(const SourceLimits& limits, bool all) {
  const std::lock_guard lock(mutex_);
  limits_ = limits;
  for (const auto& [key, source] : sources_) {
    if (all || !source->is_common()) source->set_limits(limits);
  }
}

std::vector<Source*> Connections::sources() const {
  const std::lock_guard lock(mutex_);
  std::vector<Source*> all;
  for (const auto& [key, source] : sources_) all.push_back(source.get());
  return all;
}

}  // namespace weft::algebra
