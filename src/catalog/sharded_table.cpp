#include "catalog/sharded_table.hpp"

#include <numeric>
#include <set>

#include "base/time_zone.hpp"
#include "logical/properties.hpp"
#include "vector/compare.hpp"
#include "vector/value_text.hpp"

namespace weft {
namespace {

/// Null if the text is no value of the type, or would be rounded or cut to fit. Where rows lie cannot depend on a
/// session's time zone, so it is read in UTC.
ColumnPtr read_bound(const std::string& text, const Type& type) {
  static const TimeZone kUtc;
  const std::unique_ptr<const TimeZone, void (*)(const TimeZone*)> session(&TimeZone::current(), TimeZone::install);
  TimeZone::install(&kUtc);
  Column written(type.is_exact() ? TypeId::Numeric : (type.is_instant() ? TypeId::TimestampTz : type), 1);
  return parse_value(text, written, 0) == Fault::None ? exactly_as(share(std::move(written)), type) : nullptr;
}

}  // namespace

ShardedTable::ShardedTable(Source& owner, const Layout& layout, std::span<const TablePtr> tables, CancelToken& cancel)
    : Table(owner, layout.name), kind_(layout.kind), group_(layout.group) {
  std::set<std::string> identities;
  for (const TablePtr& table : tables) {
    const Shard& shard = shards_.emplace_back(Shard{layout.shards[shards_.size()].name, table});
    if (!identities.insert(table->identity()).second)
      throw misfit(fmt::format("it lists the shard {} a second time", printable(shard.name)));
  }
  std::vector<TableColumn> all = common_columns(name(), shards_, cancel);
  for (const std::string& key : layout.keys) {
    const TableColumn* column = Identifier{key}.find(all, &TableColumn::name);
    if (!column) throw misfit(fmt::format("its shards have no column \"{}\" to be its key", printable(key)));
    shard_keys_.push_back(static_cast<size_t>(column - all.data()));
  }
  // What is unique on each shard is unique on all only if equal values cannot lie apart.
  const auto is_in_primary_key = [&](size_t column) { return all[column].in_primary_key; };
  const bool has_primary_key =
      is_broadcast() || (!shard_keys_.empty() && std::ranges::all_of(shard_keys_, is_in_primary_key));
  for (TableColumn& column : all) {
    column.in_primary_key &= has_primary_key;
    add_column(std::move(column));
  }
  adopt_keys();

  // Files without rows have no types to speak of.
  if (row_count() == 0 && !shards_[foremost_shard()].is_in_database()) return;
  if (!layout.bounds.empty()) placement_ = placement_by(layout.bounds);
  if (!layout.is_modulo) return;
  const TableColumn& key = columns()[shard_keys_[0]];
  if (!key.type.is_integer())
    throw misfit(fmt::format("modulo takes an integer, and \"{}\" is {}", printable(key.name), key.type.name()));
  placement_ = Placement::modulo(shards_.size());
}

Placement ShardedTable::placement_by(const std::vector<std::vector<std::string>>& bounds) const {
  std::vector<ColumnPtr> keys;
  for (size_t key = 0; key < bounds[0].size(); ++key) {
    const TableColumn& column = columns()[shard_keys_[key]];
    Column values(column.type);
    for (const std::vector<std::string>& bound : bounds) {
      const ColumnPtr value = read_bound(bound[key], column.type);
      if (!value) {
        throw misfit(fmt::format("the bound {} is no value of \"{}\", which is {}", abbreviate(bound[key]),
                                 printable(column.name), column.type.name()));
      }
      values.append(*value, 0);
    }
    keys.push_back(share(std::move(values)));
  }
  for (size_t row = 1; row < bounds.size(); ++row) {
    int order = 0;
    for (const ColumnPtr& key : keys) order = order != 0 ? order : compare_rows(*key, row - 1, *key, row);
    if (order > 0) throw misfit("its bounds do not ascend");
  }
  return Placement::by_bounds(std::move(keys));
}

void ShardedTable::adopt_keys() {
  const auto keys_of = [](const Shard& shard) {
    std::set<std::set<size_t>> keys;
    for (const std::vector<size_t>& own : shard.table->keys()) {
      std::set<size_t> key;
      for (const size_t column : own)
        key.insert(static_cast<size_t>(std::ranges::find(shard.columns, column) - shard.columns.begin()));
      keys.insert(std::move(key));
    }
    return keys;
  };
  for (const std::set<size_t>& key : keys_of(shards_[0])) {
    const bool lies_together =
        !shard_keys_.empty() && std::ranges::all_of(shard_keys_, [&](size_t column) { return key.contains(column); });
    if ((is_broadcast() || lies_together) && !key.contains(columns().size()) &&
        std::ranges::all_of(shards_, [&](const Shard& shard) { return keys_of(shard).contains(key); }))
      add_key({key.begin(), key.end()});
  }
}

Error ShardedTable::misfit(std::string_view problem) const {
  return error(ErrorKind::InvalidQuery, "the layout of table \"{}\" is wrong: {}", printable(name()), problem);
}

std::string ShardedTable::identity() const {
  return "shards " + join(shards_, "\n", [](const Shard& shard) { return shard.table->identity(); });
}

std::optional<double> ShardedTable::row_count() const {
  if (is_broadcast()) return shards_[foremost_shard()].table->row_count();
  double rows = 0;
  double counted = 0;
  for (const Shard& shard : shards_) {
    const std::optional<double> own = shard.table->row_count();
    rows += own.value_or(0);
    counted += own ? 1 : 0;
  }
  return counted == 0 ? std::nullopt : std::optional(rows * static_cast<double>(shards_.size()) / counted);
}

/// One shard is taken for a sample of all, except where the layout says that it is none.
ColumnStatistics ShardedTable::statistics(size_t column) const {
  const Shard& largest =
      *std::ranges::max_element(std::span(shards_).first(std::min(shards_.size(), kSampledShards)), {},
                                [](const Shard& shard) { return shard.table->row_count().value_or(0); });
  if (!largest.columns[column]) return {};
  ColumnStatistics known = largest.table->statistics(*largest.columns[column]);
  const bool is_key = !shard_keys_.empty() && shard_keys_[0] == column;
  if (largest.table->columns()[*largest.columns[column]].type != columns()[column].type ||
      (is_key && kind_ == Distribution::Kind::Range))
    known = {known.distinct, known.null_fraction};
  constexpr double kAllButUnique = 0.9;
  const double rows = largest.table->row_count().value_or(0);
  if (known.distinct && rows > 0 && (is_key || *known.distinct > kAllButUnique * rows))
    *known.distinct *= row_count().value_or(rows) / rows;
  return known;
}

std::optional<size_t> ShardedTable::shard_in(const Source& source) const {
  const auto found = std::ranges::find_if(shards_, [&](const Shard& shard) { return &shard.source() == &source; });
  return found == shards_.end() ? std::nullopt : std::optional(static_cast<size_t>(found - shards_.begin()));
}

size_t ShardedTable::foremost_shard() const {
  const auto found = std::ranges::find_if(shards_, &Shard::is_in_database);
  return found == shards_.end() ? 0 : static_cast<size_t>(found - shards_.begin());
}

/// In a group, shards are matched by their sources. The rest must have the same places in both lists.
std::vector<size_t> ShardedTable::partners_in(const ShardedTable& other) const {
  std::vector<size_t> partners(shards_.size());
  std::iota(partners.begin(), partners.end(), 0);
  if (&other == this) return partners;
  if (other.kind_ != kind_ || other.shards_.size() != shards_.size() || other.shard_keys_.size() != shard_keys_.size())
    return {};
  if (placement_ && other.placement_) return placement_ == other.placement_ ? partners : std::vector<size_t>();
  if (other.name() == name()) return partners;
  if (group_.empty() || other.group_ != group_) return {};

  std::vector<size_t> unmatched = partners;
  std::vector<size_t> rest;
  for (size_t i = 0; i < shards_.size(); ++i) {
    const auto found =
        std::ranges::find(unmatched, &shards_[i].source(), [&](size_t j) { return &other.shards_[j].source(); });
    if (found == unmatched.end()) {
      rest.push_back(i);
    } else {
      partners[i] = *found;
      unmatched.erase(found);
    }
  }
  return rest == unmatched ? partners : std::vector<size_t>();
}

const Plan* ShardedTable::scan_shard(const Scan& whole, size_t number, PlanFactory& make) const {
  const Shard& shard = shards_[number];
  Scan scan{{}, shard.table.get(), {}, {}, this, number};
  std::vector<Assignment> items;
  for (const Scan::Item& item : whole.columns) {
    const Type& type = columns()[item.index].type;
    const std::optional<size_t> index = shard.columns[item.index];
    if (!index) {
      items.push_back({item.id, make.null(type)});
      continue;
    }
    const TableColumn& own = shard.table->columns()[*index];
    const ColumnId id = own.type == type ? item.id : make.new_column(make.name_of(item.id), own.type);
    scan.columns.push_back({id, *index, own.not_null});
    items.push_back({item.id, make.cast(make.column(id), type)});
  }
  std::ranges::sort(scan.columns, {}, &Scan::Item::id);
  if (std::ranges::all_of(items, &Assignment::passes_through)) scan.keys = whole.keys;
  return make.project(make.add(std::move(scan)), std::move(items));
}

const ShardedTable* sharded_table_of(const Plan& plan) {
  const Scan* scan = plan.as<Scan>();
  return scan ? dynamic_cast<const ShardedTable*>(scan->table) : nullptr;
}

bool reads_database(const Plan& plan) {
  return any_node(plan, [](const Plan& node) {
    const Table* table = node.kind == PlanKind::Scan ? node.to<Scan>().table : nullptr;
    const ShardedTable* sharded = sharded_table_of(node);
    const Source* source =
        sharded ? &sharded->shards()[sharded->foremost_shard()].source() : (table ? &table->source() : nullptr);
    return source && source->profile().most_keys > 0 && !source->profile().counts_requests;
  });
}

}  // namespace weft
