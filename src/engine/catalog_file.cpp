#include "engine/catalog_file.hpp"

#include <toml++/toml.h>

#include <filesystem>

#include "engine/catalog_api.hpp"
#include "engine/catalog_layout.hpp"
#include "engine/sources.hpp"
#include "frontend/sql/script.hpp"
#include "io/file.hpp"

namespace weft {
namespace {

constexpr int64_t kVersion = 1;

class CatalogReader {
 public:
  CatalogReader(const std::string& path, const Placeholders& placeholders) : path_(path), placeholders_(placeholders) {}

  void load_into(Catalog& catalog, S3Settings& s3) {
    const toml::table file = parse();
    if (const toml::node* version = file.get("version"); version && version->value<int64_t>() != kVersion)
      throw invalid(*version, fmt::format("this release reads only version {0}, written as version = {0}", kVersion));
    for (const auto& [name, section] : file) {
      if (name == "sources") {
        for (const auto& [key, value] : entries_of(section, name)) add_source(std::string(key), value, catalog);
      } else if (name == "views") {
        for (const auto& [key, value] : entries_of(section, name)) add_view(std::string(key), value);
      } else if (name == "tables") {
        for (const auto& [key, value] : entries_of(section, name)) add_table(std::string(key), value, file);
      } else if (name == "s3") {
        for (const auto& [key, value] : entries_of(section, name)) set_s3(std::string(key), value);
      } else if (name != "version") {
        throw invalid(section, fmt::format("\"{}\" is not known: a catalog has [sources], [tables], [views] and [s3]",
                                           abbreviate(name)));
      }
    }
    for (std::unique_ptr<Source>& source : sources_) catalog.attach(std::move(source));
    for (Layout& layout : layouts_) catalog.declare(std::move(layout));
    s3 = s3_.over(s3);
    for (LocalObject& view : views_) {
      for (const LocalObject& other : views_) {
        if (&other != &view && lower_case(view.definition).find(lower_case(other.name)) != std::string::npos)
          view.reads.insert(other.name);
      }
      catalog.local().put(view);
    }
  }

 private:
  toml::table parse() const {
    try {
      return toml::parse(read_all(path_));
    } catch (const toml::parse_error& failure) {
      // The rest of its message quotes what it saw.
      const std::string_view what = failure.description();
      throw invalid(failure.source().begin, printable(what.substr(0, std::min(what.find(", saw"), what.find('\'')))))
          .hint("a catalog is TOML, in which an entry is written as name = \"text\"");
    }
  }

  const toml::table& entries_of(const toml::node& section, std::string_view name) const {
    if (!section.is_table()) throw invalid(section, fmt::format("{0} must be a section, [{0}]", name));
    return *section.as_table();
  }

  /// What `use` throws gets the entry's place.
  void with_text(const std::string& key, const toml::node& value, FunctionRef<void(std::string_view)> use) const {
    if (!value.is_string()) throw invalid(value, fmt::format("\"{}\" must be a text in quotes", abbreviate(key)));
    try {
      use(value.as_string()->get());
    } catch (const Error& failure) {
      if (failure.kind() == ErrorKind::Environment) throw invalid(value, failure.message());
      throw failure.kind() == ErrorKind::Usage
          ? failure.showing(fmt::format("  {}:{}", printable(path_), value.source().begin.line))
          : invalid(value, fmt::format("in \"{}\": {}", abbreviate(key), failure.message()));
    }
  }

  void add_source(const std::string& name, const toml::node& value, const Catalog& catalog) {
    if (const toml::table* section = value.as_table()) {
      catalog.check_unused(name);
      return sources_.push_back(api_of(name, *section, path_, placeholders_));
    }
    with_text(name, value, [&](std::string_view address) {
      catalog.check_unused(name);
      sources_.push_back(make_source(name, beside_catalog(placeholders_.expand_address(address, name))));
    });
  }

  void add_view(const std::string& name, const toml::node& value) {
    with_text(name, value, [&](std::string_view query) { views_.push_back(sql::view_of(name, query)); });
  }

  void add_table(const std::string& name, const toml::node& section, const toml::table& file) {
    if (file["views"][name]) throw invalid(section, fmt::format("\"{}\" is a table and a view", abbreviate(name)));
    layouts_.push_back(layout_of(name, section, path_));
  }

  void set_s3(const std::string& key, const toml::node& value) {
    const std::map<std::string, std::string*> fields = {
        {"key_id", &s3_.key_id}, {"secret", &s3_.secret},     {"session_token", &s3_.session_token},
        {"region", &s3_.region}, {"endpoint", &s3_.endpoint}, {"profile", &s3_.profile}};
    if (!fields.contains(key)) {
      throw invalid(value, fmt::format("\"{}\" is not known: [s3] has {}", abbreviate(key),
                                       join(fields, ", ", [](const auto& field) { return field.first; })));
    }
    with_text(key, value, [&](std::string_view text) { *fields.at(key) = placeholders_.expand(text, "[s3]"); });
  }

  /// A relative path starts at the catalog's folder.
  std::string beside_catalog(const std::string& address) const {
    const size_t start = address.starts_with("sqlite:") ? std::string_view("sqlite:").size() : 0;
    if (address.size() == start || address.find("://") != std::string::npos || address.starts_with("odbc:"))
      return address;
    return address.substr(0, start) + (std::filesystem::path(path_).parent_path() / address.substr(start)).string();
  }

  Error invalid(const toml::source_position& place, std::string_view problem) const {
    return invalid_in_catalog(path_, place, problem);
  }
  Error invalid(const toml::node& node, std::string_view problem) const {
    return invalid(node.source().begin, problem);
  }

  const std::string& path_;
  const Placeholders& placeholders_;
  std::vector<std::unique_ptr<Source>> sources_;
  std::vector<Layout> layouts_;
  std::vector<LocalObject> views_;
  S3Settings s3_;
};

}  // namespace

void load_catalog_file(const std::string& path, Catalog& catalog, S3Settings& s3, const Placeholders& placeholders) {
  CatalogReader(path, placeholders).load_into(catalog, s3);
}

}  // namespace weft
