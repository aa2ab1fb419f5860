// Each check is an ordinary query over the bare shards, so it is pushed down, and trusts nothing of the layout.

#include "engine/layout_check.hpp"

#include <numeric>

#include "frontend/scope/queries.hpp"
#include "vector/value_text.hpp"

namespace weft {
namespace {

using ShardedPtr = std::shared_ptr<const ShardedTable>;

class LayoutChecker {
 public:
  explicit LayoutChecker(const Attempt& attempt) : attempt_(attempt), make_(attempt.make) {}

  Query check(const std::vector<ShardedPtr>& tables) && {
    std::map<std::string, std::vector<ShardedPtr>> groups;
    for (const ShardedPtr& table : tables) {
      if (table->is_broadcast()) check_copies(table);
      if (table->placement()) check_places(table);
      if (table->shard_keys().empty()) continue;
      table->group().empty() ? check_together({table}) : groups[table->group()].push_back(table);
    }
    for (const auto& [name, members] : groups) check_together(members);

    Query faults;
    for (const char* name : {"table", "shard", "fault"})
      faults.columns.push_back({name, make_.new_column(name, TypeId::Text)});
    faults.plan = make_.add(Values{{}, faults.outputs(), std::move(faults_)});
    return faults;
  }

 private:
  /// For each check.
  static constexpr uint64_t kMostFaults = 10;

  /// A shard's columns, in the types of the whole, and then a constant that tells where they come from.
  Query rows_of(const ShardedPtr& table, size_t shard, std::span<const size_t> columns, size_t origin) {
    const Query whole = scan_of(table, table->name(), make_).query;
    const ColumnId id = make_.new_column("origin", TypeId::BigInt);
    Query rows{make_.extend(table->scan_shard(whole.plan->to<Scan>(), shard, make_),
                            {{id, make_.integer(static_cast<int64_t>(origin))}})};
    for (const size_t column : columns) rows.columns.push_back(whole.columns[column]);
    rows.columns.push_back({"origin", id});
    return rows;
  }

  Batch first_of(Query query) {
    std::vector<SortKey> order;
    for (const ResultColumn& column : query.columns) order.push_back({column.id});
    query.plan = make_.add(Limit{make_.add(Sort{query.plan, std::move(order)}), {.count = kMostFaults}});
    return attempt_.evaluate(query, make_);
  }

  /// As in `id = 7, region = 'EU'`, from the first columns of the batch.
  static std::string describe(const Table& table, std::span<const size_t> columns, const Batch& rows, size_t row) {
    return join(columns, ", ", [&](const size_t& column) {
      const Vector& values = rows.columns[static_cast<size_t>(&column - columns.data())];
      return fmt::format("{} = {}", table.columns()[column].name,
                         abbreviate(describe_value(values.column(), values.row(row))));
    });
  }

  static size_t number_at(const Batch& rows, size_t column, size_t row) {
    return static_cast<size_t>(rows.columns[column].column().at<int64_t>(rows.columns[column].row(row)));
  }

  void report(const ShardedTable& table, size_t shard, const std::string& fault) {
    faults_.push_back({make_.text(table.name()), make_.text(table.shards()[shard].name), make_.text(fault)});
  }

  /// Every copy has each row as often as the first.
  void check_copies(const ShardedPtr& table) {
    std::vector<size_t> all(table->columns().size());
    std::iota(all.begin(), all.end(), 0);
    for (size_t copy = 1; copy < table->shards().size(); ++copy) {
      Query both = union_all({rows_of(table, 0, all, 0), rows_of(table, copy, all, 1)}, make_);
      const AggregateCall total = make_.aggregate_call("count", {});
      const AggregateCall own = make_.aggregate_call("sum", {both.columns.back().id});
      both.columns.pop_back();
      const ColumnId here = make_.new_column("here", TypeId::BigInt);
      const ColumnId there = make_.new_column("there", TypeId::BigInt);
      const Expr* count = make_.cast(make_.column(own.id), TypeId::BigInt);
      both.plan = make_.extend(make_.add(Aggregate{both.plan, both.outputs(), {total, own}}),
                               {{here, count}, {there, make_.call("-", {make_.column(total.id), count})}});
      both.plan = make_.filter(both.plan, {make_.call("<>", {make_.column(here), make_.column(there)})});
      both.columns.insert(both.columns.end(), {{"here", here}, {"there", there}});
      const Batch rows = first_of(both);
      for (size_t row = 0; row < rows.size; ++row) {
        report(*table, copy,
               fmt::format("it has {} and {} has {} of the row {}", number_at(rows, all.size(), row),
                           table->shards()[0].name, number_at(rows, all.size() + 1, row),
                           describe(*table, all, rows, row)));
      }
    }
  }

  /// Whether the keys come before a bound. A NULL comes after every value.
  const Expr* precedes(std::span<const ResultColumn> keys, std::span<const ColumnPtr> bounds, Row bound) {
    const Expr* key = make_.column(keys[0].id);
    const Expr* value = make_.constant(share(Column::gather(bounds[0], {&bound, 1})));
    const Expr* is_less = make_.call("<", {key, value});
    if (bounds.size() > 1) {
      const Expr* rest = precedes(keys.subspan(1), bounds.subspan(1), bound);
      is_less = make_.any_of({is_less, make_.all_of({make_.call("=", {key, value}), rest})});
    }
    return make_.all_of({make_.is_not_null(key), is_less});
  }

  const Expr* is_misplaced(const ShardedTable& table, size_t shard, std::span<const ResultColumn> keys) {
    const Placement& placement = *table.placement();
    const Expr* key = make_.column(keys[0].id);
    if (placement.is_modulo()) {
      const auto count = static_cast<int64_t>(table.shards().size());
      const auto differs = [&](int64_t remainder) {
        return make_.call("<>", {make_.call("%", {key, make_.integer(count)}), make_.integer(remainder)});
      };
      return make_.all_of({differs(static_cast<int64_t>(shard)), differs(static_cast<int64_t>(shard) - count)});
    }
    ExprList ways;
    if (shard > 0) ways.push_back(precedes(keys, placement.bounds(), static_cast<Row>(shard - 1)));
    if (shard + 1 < table.shards().size())
      ways.push_back(make_.negation(precedes(keys, placement.bounds(), static_cast<Row>(shard))));
    return make_.all_of({make_.is_not_null(key), make_.any_of(ways)});
  }

  /// Every key lies where the function says.
  void check_places(const ShardedPtr& table) {
    const auto keys = std::span(table->shard_keys()).first(table->placement()->width());
    std::vector<Query> strays;
    for (size_t shard = 0; shard < table->shards().size(); ++shard) {
      Query& own = strays.emplace_back(rows_of(table, shard, keys, shard));
      own.plan = make_.distinct(make_.filter(own.plan, {is_misplaced(*table, shard, own.columns)}), own.outputs());
    }
    const Batch rows = first_of(union_all(std::move(strays), make_));
    for (size_t row = 0; row < rows.size; ++row) {
      std::vector<Placement::Value> values;
      for (const Vector& key : std::span(rows.columns).first(keys.size()))
        values.push_back({&key.column(), key.row(row)});
      report(*table, number_at(rows, keys.size(), row),
             fmt::format("{} belongs on {}", describe(*table, keys, rows, row),
                         table->shards()[table->placement()->stretch_of(values).first].name));
    }
  }

  /// A table of a group, and for each shard of the group's first table the one that matches it.
  struct Member {
    ShardedPtr table;
    std::vector<size_t> shards;
  };

  /// Widens `types` to those that hold the keys of all.
  std::vector<Member> matching(const std::vector<ShardedPtr>& tables, std::vector<Type>& types) {
    std::vector<Member> members;
    for (const ShardedPtr& table : tables) {
      Member member{table, tables[0]->partners_in(*table)};
      std::vector<Type> wider;
      for (size_t key = 0; !member.shards.empty() && key < table->shard_keys().size(); ++key) {
        const Type& own = table->columns()[table->shard_keys()[key]].type;
        if (const auto both = comparison_type(members.empty() ? own : types[key], own)) wider.push_back(*both);
      }
      if (wider.size() == table->shard_keys().size()) {
        types = std::move(wider);
        members.push_back(std::move(member));
      } else if (table->row_count() != 0) {
        report(*table, 0, fmt::format("its shards or keys do not match those of {}, in its group", tables[0]->name()));
        check_together({table});
      }
    }
    return members;
  }

  /// No key lies on two shards, in one table or in two of a group. Each table has its own place for NULL.
  void check_together(const std::vector<ShardedPtr>& tables) {
    std::vector<Type> types;
    const std::vector<Member> members = matching(tables, types);
    const size_t width = types.size();
    types.resize(width + 2, TypeId::BigInt);
    const bool are_placed = std::ranges::all_of(members, [](const Member& each) { return each.table->placement(); });
    std::vector<Query> parts;
    for (size_t number = 0; const auto& [table, shards] : members) {
      for (size_t shard = 0; shard < shards.size(); ++shard) {
        Query keys = rows_of(table, shards[shard], table->shard_keys(), (shard * members.size()) + number);
        ExprList nulls;
        for (size_t key = 0; key < width; ++key) nulls.push_back(make_.is_null(make_.column(keys.columns[key].id)));
        keys.plan =
            make_.distinct(make_.filter(keys.plan, are_placed ? ExprList{nulls[0]} : ExprList()), keys.outputs());
        const ColumnId owner = make_.new_column("owner", TypeId::BigInt);
        const ExprList choice = {make_.any_of(nulls), make_.integer(static_cast<int64_t>(number)), make_.integer(-1)};
        keys.plan = make_.extend(keys.plan, {{owner, make_.form(ExprKind::Case, choice)}});
        keys.columns.insert(keys.columns.end() - 1, {"owner", owner});
        parts.push_back(with_types(keys, types, make_));
      }
      ++number;
    }
    report_keys_apart(union_all(std::move(parts), make_), members);
  }

  /// The last column of `keys` is a shard's number times that of the members, plus the member's.
  void report_keys_apart(Query keys, const std::vector<Member>& members) {
    const AggregateCall first = make_.aggregate_call("min", {keys.columns.back().id});
    const AggregateCall last = make_.aggregate_call("max", {keys.columns.back().id});
    keys.columns.pop_back();
    const auto shard_of = [&](const AggregateCall& origin) {
      return make_.call("/", {make_.column(origin.id), make_.integer(std::ssize(members))});
    };
    keys.plan = make_.filter(make_.add(Aggregate{keys.plan, keys.outputs(), {first, last}}),
                             {make_.call("<>", {shard_of(first), shard_of(last)})});
    keys.columns.insert(keys.columns.end(), {{"first", first.id}, {"last", last.id}});
    const Batch rows = first_of(keys);
    for (size_t row = 0; row < rows.size; ++row) {
      const auto origin = [&](size_t from_end) {
        const size_t number = number_at(rows, rows.columns.size() - from_end, row);
        const Member& member = members[number % members.size()];
        return std::pair(member.table, member.shards[number / members.size()]);
      };
      const auto [table, shard] = origin(1);
      const auto [other, other_shard] = origin(2);
      report(*table, shard,
             fmt::format("{} is also on {}", describe(*table, table->shard_keys(), rows, row),
                         other->shards()[other_shard].name));
    }
  }

  const Attempt& attempt_;
  PlanFactory& make_;
  std::vector<ExprList> faults_;
};

}  // namespace

Query find_layout_faults(Catalog& catalog, const Attempt& attempt, CancelToken& cancel) {
  if (catalog.layouts().empty())
    throw Error(ErrorKind::Usage, "there is no sharded table to check").hint("--catalog names the file that has them");
  std::vector<Identifier> names;
  for (const Layout& layout : catalog.layouts()) names.push_back({layout.name, true});
  std::vector<TablePath> paths;
  for (const Identifier& name : names) paths.emplace_back(&name, 1);
  std::vector<ShardedPtr> tables;
  for (const TablePtr& table : catalog.find_tables(paths, cancel))
    tables.push_back(std::static_pointer_cast<const ShardedTable>(table));
  return LayoutChecker(attempt).check(tables);
}

}  // namespace weft
