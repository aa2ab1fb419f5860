#include "frontend/algebra/library.hpp"

#include <algorithm>
#include <filesystem>

#include "base/scoped.hpp"
#include "frontend/algebra/tokens.hpp"
#include "io/file.hpp"

namespace weft::algebra {
namespace {

namespace fs = std::filesystem;
using Sort = Library::Sort;

constexpr size_t kMaxScriptBytes = 256 << 20;
constexpr size_t kMaxImportDepth = 250;

Sort sort_of(const Definition& definition) {
  if (definition.is_relation()) return Sort::Relation;
  return definition.kind == Definition::Kind::Connection ? Sort::Connection : Sort::Function;
}

/// A name may follow that of its file's namespace.
template <class Names>
std::vector<const Definition*> among(const Names& names, Sort sort, std::span<const Identifier> name) {
  std::vector<const Definition*> found;
  const auto [first, last] = names.equal_range(lower_case(name.back().text));
  for (auto each = first; each != last && name.size() <= 2; ++each) {
    if (sort_of(*each->second) == sort &&
        (name.size() == 1 || equal_ignoring_case(name[0].text, each->second->file->name_space)))
      found.push_back(each->second);
  }
  const auto is_loose = [&](const Definition* each) { return each->name.text != name.back().text; };
  if (sort != Sort::Function && !std::ranges::all_of(found, is_loose)) std::erase_if(found, is_loose);
  return found;
}

}  // namespace

std::string normalized(std::string_view text) {
  take_prefix(text, "\xEF\xBB\xBF");
  std::string plain;
  plain.reserve(text.size());
  while (!text.empty()) {
    const auto [line, rest] = cut_at(text, '\r');
    plain += line;
    if (line.size() < text.size() && !rest.starts_with('\n')) plain += '\n';
    text = rest;
  }
  return plain;
}

Library::Entry& Library::add_file(std::string path, std::string_view text) {
  if (text.size() > std::min<size_t>(kMaxScriptBytes, UINT32_MAX - next_start_ - 1))
    throw error(ErrorKind::LimitExceeded, "{} is longer than {} MiB", printable(path), kMaxScriptBytes >> 20U);
  Entry& entry = entries_[next_start_] = {std::make_shared<File>(File{std::move(path), normalized(text), next_start_})};
  next_start_ += static_cast<uint32_t>(entry.file->text.size()) + 1;
  return entry;
}

const File& Library::add_script(std::string path, std::string_view text, const Access& access) {
  std::error_code ignored;
  const std::string canonical = fs::canonical(path, ignored);
  Entry& entry = add_file(std::move(path), text);
  starts_[canonical] = entry.file->start;
  link(entry, 0, access);
  return *entry.file;
}

const Library::Entry& Library::load(const std::string& path, bool is_catalog, size_t depth) {
  const std::string text = read_all(path);
  const auto [known, is_new] = starts_.try_emplace(fs::canonical(path), next_start_);
  if (!is_new) return entries_.at(known->second);
  Entry& entry = add_file(path, text);
  entry.file->is_catalog = is_catalog;
  link(entry, depth);
  return entry;
}

void Library::link(Entry& entry, size_t depth, const Access& access) {
  File& file = *entry.file;
  parse_script(file);
  for (const Import& import : file.imports) {
    access.require(Permission::Files, import.span);
    if (depth == kMaxImportDepth)
      throw error(ErrorKind::LimitExceeded, "imports are nested more than {} levels deep", kMaxImportDepth)
          .at(import.span);
    const std::string path = (fs::path(file.path).parent_path() / import.path).lexically_normal();
    if (std::error_code ignored; !fs::is_regular_file(path, ignored))
      throw error(ErrorKind::InvalidQuery, "there is no file {} to import", printable(path)).at(import.span);
    const Entry& other = load(path, file.is_catalog, depth + 1);
    if (!other.is_complete)
      throw error(ErrorKind::InvalidQuery, "the import of {} closes a cycle", printable(import.path)).at(import.span);
    entry.imported.push_back(other.file.get());
    for (const Identifier& name : import.names.value_or(std::vector<Identifier>())) {
      if (other.exported.contains(lower_case(name.text))) continue;
      throw error(ErrorKind::UnknownTable, "\"{}\" is {} {}", name.text,
                  other.visible.contains(lower_case(name.text)) ? "private to" : "not declared in",
                  printable(import.path))
          .at(name.span);
    }
    for (const auto& [key, definition] : other.exported) {
      declare(*definition, entry.visible);
      if (!import.names || !definition->name.matches(*import.names, &Identifier::text).empty())
        declare(*definition, entry.exported);
    }
  }
  for (const Definition& definition : file.definitions) {
    declare(definition, entry.visible);
    if (!definition.is_private) declare(definition, entry.exported);
  }
  entry.is_complete = true;
}

void Library::declare(const Definition& definition, Names& names) const {
  for (const Definition* other : among(names, sort_of(definition), {&definition.name, 1})) {
    if (other == &definition) return;
    const bool is_function = sort_of(definition) == Sort::Function;
    if (is_function ? other->parameters.size() != definition.parameters.size()
                    : other->name.text != definition.name.text)
      continue;
    throw error(ErrorKind::AlreadyExists, "\"{}\" is already declared at {}", definition.name.text,
                place_of(other->name.span))
        .at(definition.name.span);
  }
  names.emplace(lower_case(definition.name.text), &definition);
}

void Library::add_catalog(const std::string& path) {
  std::set<std::string> paths;
  std::error_code no_folder;
  for (const fs::directory_entry& each : fs::directory_iterator(path, no_folder)) {
    if (lower_case(each.path().extension().string()) == ".relix") paths.insert(each.path());
  }
  if (!no_folder && paths.empty()) throw error(ErrorKind::Usage, "the folder {} has no .relix file", printable(path));
  for (const std::string& each : no_folder ? std::set{path} : paths)
    catalogs_.push_back(load(each, true, 0).file.get());
}

void Library::add_definitions(std::string path, std::string_view text) {
  const Scoped read_before(starts_, starts_);
  Entry& entry = add_file(std::move(path), text);
  const File& file = *entry.file;
  entry.file->is_catalog = true;
  link(entry, 0);
  if (file.definitions.empty() && file.imports.empty()) {
    next_start_ = file.start;
    entries_.erase(next_start_);
  } else {
    catalogs_.push_back(&file);
  }
}

void Library::add_input(const std::string& name, std::string location, std::string format, std::string heading) {
  if (inputs_.contains(lower_case(name)))
    throw error(ErrorKind::Usage, "the input \"{}\" is bound twice", printable(name));
  File& file = *add_file("--schema", std::move(heading)).file;
  Definition input{Definition::Kind::Input, {name}, &file};
  input.connector = {std::move(format)};
  input.location = std::move(location);
  if (!file.text.empty()) input.heading = parse_heading(file);
  inputs_.emplace(lower_case(name), &file.definitions.emplace_back(std::move(input)));
}

std::vector<const Definition*> Library::find(Sort sort, std::span<const Identifier> name, const File* within) const {
  const Entry* entry = within ? entry_at(within->start) : nullptr;
  const std::vector<const Definition*> own =
      entry ? among(entry->visible, sort, name) : std::vector<const Definition*>();
  if (!own.empty() && (!entry->file->is_catalog || own[0]->is_private)) return own;
  std::vector<const Definition*> found = among(inputs_, sort, name);
  for (auto catalog = catalogs_.rbegin(); found.empty() && catalog != catalogs_.rend(); ++catalog)
    found = among(entry_at((*catalog)->start)->exported, sort, name);
  return found.empty() ? own : found;
}

void Library::refuse_hidden(Sort sort, const Identifier& name) const {
  for (const auto& [start, entry] : entries_) {
    for (const Definition* hidden : among(entry.visible, sort, {&name, 1})) {
      throw error(sort == Sort::Function ? ErrorKind::UnknownFunction : ErrorKind::UnknownTable, "\"{}\" is {} {}",
                  name.text, hidden->is_private ? "private to" : "not imported from", printable(hidden->file->path))
          .at(name.span);
    }
  }
}

std::vector<std::string> Library::names(Sort sort, const File* within) const {
  std::vector<const Names*> tables = {&inputs_};
  if (within) tables.push_back(&entry_at(within->start)->visible);
  for (const File* catalog : catalogs_) tables.push_back(&entry_at(catalog->start)->exported);
  std::set<std::string> all;
  for (const Names* table : tables) {
    for (const auto& [key, definition] : *table) {
      if (sort_of(*definition) == sort) all.insert(definition->name.text);
    }
  }
  return {all.begin(), all.end()};
}

std::vector<const File*> Library::files_of(const File& file) const {
  std::vector<const File*> files = {&file};
  for (size_t i = 0; i < files.size(); ++i) {
    for (const File* imported : entry_at(files[i]->start)->imported) {
      if (std::ranges::count(files, imported) == 0) files.push_back(imported);
    }
  }
  return files;
}

const Library::Entry* Library::entry_at(uint32_t offset) const {
  const auto after = entries_.upper_bound(offset);
  return after == entries_.begin() ? nullptr : &std::prev(after)->second;
}

Error Library::locate(const Error& failure) const {
  const Entry* entry = failure.span().length > 0 ? entry_at(failure.span().offset) : nullptr;
  if (!entry) return failure;
  const File& file = *entry->file;
  return failure.showing(
      excerpt(file.path, without_secrets(file.text), {failure.span().offset - file.start, failure.span().length}));
}

std::string_view Library::text_at(Span span) const {
  const Entry* entry = entry_at(span.offset);
  return entry ? std::string_view(entry->file->text).substr(span.offset - entry->file->start, span.length) : "";
}

std::string Library::place_of(Span span) const {
  const File& file = *entry_at(span.offset)->file;
  const std::string_view before = std::string_view(file.text).substr(0, span.offset - file.start);
  return fmt::format("{}:{}:{}", printable(file.path), std::ranges::count(before, '\n') + 1,
                     count_characters(before.substr(before.rfind('\n') + 1)) + 1);
}

}  // namespace weft::algebra
