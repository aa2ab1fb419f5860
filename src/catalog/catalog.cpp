#include "catalog/catalog.hpp"

#include <filesystem>
#include <list>

#include "base/thread.hpp"

namespace weft {
namespace {

const std::string& name_of(const Source* source) { return source->name(); }

/// What one source is asked for, and its answer.
struct Lookup {
  Source* source;
  std::vector<TablePath> paths;
  std::vector<size_t> places;  // of each path, among all
  bool with_statistics = false;
  std::vector<TablePtr> tables;
  std::exception_ptr failure;
};

/// A source lists a table that its bare name does not find as `schema.table`, and that whole text is a name for it too.
void find_listed_names(Lookup& lookup, CancelToken& cancel) {
  std::vector<std::array<Identifier, 2>> splits;
  std::vector<size_t> owners;
  for (size_t i = 0; i < lookup.paths.size(); ++i) {
    if (lookup.tables[i] || lookup.paths[i].size() != 1) continue;
    const auto& [text, quoted, span] = lookup.paths[i][0];
    constexpr size_t kMostDots = 8;
    for (size_t dot = text.find('.', 1), count = 0; dot < text.size() - 1 && count < kMostDots;
         dot = text.find('.', dot + 1), ++count) {
      splits.push_back({{{text.substr(0, dot), quoted, span}, {text.substr(dot + 1), quoted, span}}});
      owners.push_back(i);
    }
  }
  if (splits.empty()) return;
  const auto found = lookup.source->find_tables(std::vector<TablePath>(splits.begin(), splits.end()), cancel);
  for (size_t i = 0; i < found.size(); ++i) {
    if (!lookup.tables[owners[i]]) lookup.tables[owners[i]] = found[i];
  }
}

void run_together(std::span<Lookup> lookups, CancelToken& cancel) {
  const auto run = [&](Lookup& lookup) {
    try {
      lookup.tables = lookup.with_statistics ? lookup.source->find_tables(lookup.paths, cancel)
                                             : lookup.source->find_tables_briefly(lookup.paths, cancel);
      find_listed_names(lookup, cancel);
    } catch (const Error& failure) {
      lookup.failure = std::make_exception_ptr(failure.at(span_of(lookup.paths[0])));
    } catch (...) {
      lookup.failure = std::current_exception();
    }
  };
  std::list<Thread> threads;
  for (Lookup& lookup : lookups) {
    &lookup == &lookups.back() ? run(lookup) : (void)threads.emplace_back(Stack::ForData, [&] { run(lookup); });
  }
  threads.clear();
  for (const Lookup& lookup : lookups) {
    if (lookup.failure) std::rethrow_exception(lookup.failure);
  }
}

}  // namespace

void Catalog::check_unused(const std::string& name) const {
  if (std::ranges::find(sources_, name, name_of) != sources_.end())
    throw error(ErrorKind::Usage, "a source named \"{}\" is attached already", name);
}

void Catalog::attach(std::unique_ptr<Source> source) {
  check_unused(source->name());
  sources_.push_back(attached_.emplace_back(std::move(source)).get());
}

void Catalog::inherit(const Catalog& origin) {
  for (Source* source : origin.sources_) {
    std::unique_ptr<Source> twin = source->twin();
    if (twin) twin->set_attachment(source->attachment());
    sources_.push_back(twin ? twins_.emplace_back(std::move(twin)).get() : source);
  }
  local_.inherit(origin.local_);
  layouts_ = origin.layouts_;
  access_ = origin.access_;
}

void Catalog::set_limits(const SourceLimits& limits, bool all) {
  for (const auto& twin : twins_) twin->set_limits(limits);
  for (const auto& source : attached_) {
    if (all || !source->is_common()) source->set_limits(limits);
  }
}

void Catalog::declare(Layout layout) {
  std::erase_if(layouts_, [&](const Layout& earlier) { return earlier.name == layout.name; });
  layouts_.push_back(std::move(layout));
}

std::vector<Source*> Catalog::sources() {
  std::vector<Source*> all = sources_;
  all.push_back(&local_);
  return all;
}

Source& Catalog::source_named(const Identifier& name) const {
  if (const auto* found = name.find(sources_, name_of)) return **found;
  std::vector<std::string> known;
  for (const Source* source : sources_) known.push_back(source->name());
  throw error(ErrorKind::UnknownTable, "there is no source \"{}\"", printable(name.text))
      .at(name.span)
      .hint(suggest(name.text, known));
}

Source* Catalog::source_of(TablePath path) const {
  const auto* named = path.size() > 1 ? path[0].find(sources_, name_of) : nullptr;
  return named ? *named : nullptr;
}

const Layout* Catalog::layout_of(TablePath path) const {
  const bool is_own = path.size() == 1 || (path.size() == 2 && path[0].text == local_.name());
  return is_own ? path.back().find(layouts_, &Layout::name) : nullptr;
}

std::vector<Identifier> Catalog::path_of(const Layout::Shard& shard, Span span) const {
  std::vector<Identifier> path = shard.path;
  for (Identifier& part : path) part.span = span;
  std::error_code ignored;
  if (path.size() > 1 && !source_of(path) && std::filesystem::exists(shard.file, ignored)) path.clear();
  return path;
}

std::vector<TablePtr> Catalog::find_tables(std::span<const TablePath> paths, CancelToken& cancel) {
  std::vector<Wanted> wanted;
  for (const TablePath path : paths) {
    const Layout* layout = layout_of(path);
    if (!layout) wanted.push_back({{path.begin(), path.end()}});
    for (size_t i = 0; layout && i < layout->shards.size(); ++i)
      wanted.push_back({path_of(layout->shards[i], span_of(path)), i < ShardedTable::kSampledShards});
  }
  const std::vector<TablePtr> found = ask_sources(wanted, cancel);

  std::vector<TablePtr> tables;
  size_t next = 0;
  const auto assemble = [&](const Layout& layout) {
    std::vector<TablePtr> shards;
    for (const Layout::Shard& shard : layout.shards) {
      const size_t i = next++;
      if (!shards.emplace_back(wanted[i].path.empty() ? files_.open_file(shard.file, "", {}, cancel) : found[i])) {
        throw error(ErrorKind::UnknownTable, "the shard {} of table \"{}\" does not exist", printable(shard.name),
                    printable(layout.name))
            .hint(unknown_table(wanted[i].path, cancel).message());
      }
    }
    return std::make_shared<ShardedTable>(local_, layout, shards, cancel);
  };
  for (const TablePath path : paths) {
    try {
      const Layout* layout = layout_of(path);
      tables.push_back(layout ? assemble(*layout) : found[next++]);
    } catch (const Error& failure) {
      throw failure.at(span_of(path));
    }
  }
  return tables;
}

std::vector<TablePtr> Catalog::ask_sources(std::span<const Wanted> wanted, CancelToken& cancel) {
  std::vector<TablePtr> tables(wanted.size());
  std::vector<Lookup> lookups;
  for (Source* source : sources_) lookups.push_back({source});
  for (size_t place = 0; place < wanted.size(); ++place) {
    const TablePath path = wanted[place].path;
    if (path.empty()) continue;
    const Source* named = source_of(path);
    for (Lookup& lookup : lookups) {
      if (named ? lookup.source != named : path.size() > 2) continue;
      lookup.paths.push_back(path.subspan(named ? 1 : 0));
      lookup.places.push_back(place);
      lookup.with_statistics |= wanted[place].with_statistics;
    }
  }
  std::erase_if(lookups, [](const Lookup& lookup) { return lookup.paths.empty(); });
  run_together(lookups, cancel);

  const auto spell = [](const TablePtr& table) { return table->source().name() + '.' + table->name(); };
  for (const Lookup& lookup : lookups) {
    for (size_t i = 0; i < lookup.places.size(); ++i) {
      TablePtr& table = tables[lookup.places[i]];
      if (!lookup.tables[i]) continue;
      if (table) throw lookup.paths[i].back().ambiguous(spell(table) + " or " + spell(lookup.tables[i]));
      table = lookup.tables[i];
    }
  }
  return tables;
}

Error Catalog::unknown_table(TablePath path, CancelToken& cancel) {
  const auto spell = [](TablePath parts) { return join(parts, ".", [](const Identifier& part) { return part.text; }); };
  if (Source* named = source_of(path)) {
    const std::string wanted = spell(path.subspan(1));
    return error(ErrorKind::UnknownTable, "{} has no table \"{}\"", named->name(), printable(wanted))
        .at(span_of(path))
        .hint(suggest(wanted, named->table_names(cancel)));
  }
  std::vector<std::string> known;
  for (const Layout& layout : layouts_) known.push_back(layout.name);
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
