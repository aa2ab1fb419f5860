#include "catalog/catalog.hpp"

#include "catalog/information_schema.hpp"

namespace weft {
namespace {

const std::string& name_of(const std::unique_ptr<Source>& source) { return source->name(); }

}  // namespace

void Catalog::attach(std::unique_ptr<Source> source) {
  if (std::ranges::find(sources_, source->name(), name_of) != sources_.end()) {
    throw error(ErrorKind::Usage, "a source named \"{}\" is attached already", source->name());
  }
  sources_.push_back(std::move(source));
}

std::vector<Source*> Catalog::sources() {
  std::vector<Source*> all;
  for (const auto& source : sources_) all.push_back(source.get());
  all.push_back(&local_);
  return all;
}

std::shared_ptr<const Table> Catalog::find_table(std::span<const Identifier> path, CancelToken& cancel) {
  if (path.size() == 2 && path[0].text == "information_schema") return describe_catalog(*this, path[1], cancel);
  if (const auto* named = path.size() > 1 ? path[0].find(sources_, name_of) : nullptr) {
    if (auto table = (*named)->find_table(path.subspan(1), cancel)) return table;
    throw unknown_table(path, named->get(), cancel);
  }
  std::vector<std::shared_ptr<const Table>> found;
  for (const auto& source : sources_) {
    if (auto table = path.size() <= 2 ? source->find_table(path, cancel) : nullptr) found.push_back(std::move(table));
  }
  if (found.empty()) throw unknown_table(path, nullptr, cancel);
  if (found.size() == 1) return found[0];
  throw path.back().ambiguous(
      join(found, " or ", [](const auto& table) { return table->source().name() + '.' + table->name(); }));
}

Error Catalog::unknown_table(std::span<const Identifier> path, Source* named, CancelToken& cancel) {
  const auto spell = [](std::span<const Identifier> parts) {
    return join(parts, ".", [](const Identifier& part) { return part.text; });
  };
  if (named) {
    const std::string wanted = spell(path.subspan(1));
    return error(ErrorKind::UnknownTable, "{} has no table \"{}\"", named->name(), printable(wanted))
        .at(span_of(path))
        .hint(suggest(wanted, named->table_names(cancel)));
  }
  std::vector<std::string> known;
  for (Source* source : sources()) {
    for (const std::string& table : source->table_names(cancel))
      known.push_back(path.size() > 1 ? source->name() + '.' + table : table);
  }
  return error(ErrorKind::UnknownTable, "there is no table \"{}\"", printable(spell(path)))
      .at(span_of(path))
      .hint(sources_.empty() && known.empty()
                ? "attach a source with --attach NAME=URL, or name a file in single quotes"
                : suggest(spell(path), known));
}

}  // namespace weft
