#include "catalog/local_source.hpp"

#include <algorithm>
#include <array>

#include "catalog/memory_rows.hpp"

namespace weft {
namespace {

struct LocalRequest : Request {
  const LocalTable* table;
  std::vector<size_t> columns;
};

}  // namespace

std::string_view LocalObject::name_of(Kind kind) {
  constexpr std::array<std::string_view, 3> kNames = {"table", "view", "index"};
  return kNames[static_cast<size_t>(kind)];
}

void LocalSource::inherit(const LocalSource& origin) {
  objects_ = origin.objects_;
  for (const auto& [name, object] : objects_) {
    if (object.table) loans_.push_back(object.table->lend());
  }
}

void LocalSource::trust_views() {
  for (auto& [name, object] : objects_) object.is_trusted = true;
}

const std::shared_ptr<LocalTable>& LocalSource::own(const std::string& name) {
  const std::shared_ptr<LocalTable>& table = objects_.at(name).table;
  if (table->is_lent()) renew(table);
  return table;
}

std::shared_ptr<LocalTable> LocalSource::renew(std::shared_ptr<LocalTable> table, size_t rows) {
  std::shared_ptr<LocalTable> copy = table->copy(*this, rows);
  for (auto& [name, object] : objects_) {
    if (object.table == table) object.table = copy;
  }
  return copy;
}

LocalSource::Mark LocalSource::mark() const {
  Mark mark{objects_};
  for (const auto& [name, object] : objects_) {
    if (object.kind == LocalObject::Kind::Table) mark.sizes.emplace(name, object.table->size());
  }
  return mark;
}

void LocalSource::restore(const Mark& mark) {
  objects_ = mark.objects;
  for (const auto& [name, size] : mark.sizes) {
    if (const std::shared_ptr<LocalTable>& table = objects_.at(name).table; table->size() > size) renew(table, size);
  }
}

const LocalObject* LocalSource::find(std::span<const Identifier> path) const {
  if (path.size() > 2 || (path.size() == 2 && path[0].text != name())) return nullptr;
  if (const auto exact = objects_.find(path.back().text); exact != objects_.end()) return &exact->second;
  const auto* loose = path.back().find(objects_, [](const auto& entry) -> const std::string& { return entry.first; });
  return loose ? &loose->second : nullptr;
}

void LocalSource::put(LocalObject object) {
  const std::string name = object.name;
  objects_.insert_or_assign(name, std::move(object));
}

void LocalSource::drop(std::set<std::string> names, bool cascades) {
  for (std::vector<std::string> pending(names.begin(), names.end()); !pending.empty();) {
    const std::string dropped = std::move(pending.back());
    pending.pop_back();
    for (const auto& [name, object] : objects_) {
      if (!object.reads.contains(dropped) || !names.insert(name).second) continue;
      if (object.kind == LocalObject::Kind::View && !cascades) {
        throw error(ErrorKind::InvalidQuery, R"(the view "{}" reads "{}")", printable(name), printable(dropped))
            .hint("drop it first, or add CASCADE");
      }
      pending.push_back(name);
    }
  }
  for (const std::string& name : names) {
    if (objects_.at(name).kind == LocalObject::Kind::Index) renew(objects_.at(name).table)->drop_unique(name);
    objects_.erase(name);
  }
}

TablePtr LocalSource::look_up(TablePath path, CancelToken& /*cancel*/) {
  const LocalObject* object = find(path);
  return object && object->kind == LocalObject::Kind::Table ? object->table : nullptr;
}

std::vector<std::string> LocalSource::table_names(CancelToken& /*cancel*/) {
  std::vector<std::string> names;
  for (const auto& [name, object] : objects_) {
    if (object.kind != LocalObject::Kind::Index) names.push_back(name);
  }
  return names;
}

Translation LocalSource::translate(const Plan& fragment, const ColumnSet& /*needed*/, ExprFactory& make) {
  const Scan* scan = fragment.as<Scan>();
  if (!scan) return {};
  LocalRequest request{{this, scan->table->name(), false}, static_cast<const LocalTable*>(scan->table)};
  for (const Scan::Item& item : scan->columns) request.columns.push_back(item.index);
  return {make.arena().own(std::move(request)), scan->props.outputs};
}

std::unique_ptr<RowSource> LocalSource::open(const Request& request, const ReadContext& context) {
  const auto& scan = static_cast<const LocalRequest&>(request);
  return read_batches(std::make_shared<const std::vector<Batch>>(1, scan.table->read(scan.columns)), context);
}

}  // namespace weft
