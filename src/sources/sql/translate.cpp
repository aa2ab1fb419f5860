// Each operator adds its clause to the SELECT of its input, or to a new one around that.

#include "sources/sql/translate.hpp"

#include <utility>

#include "logical/describe.hpp"
#include "logical/properties.hpp"
#include "sources/sql/calls.hpp"
#include "sources/sql/inline_table.hpp"

namespace weft {
namespace {

using Stage = Select::Stage;
using Written = std::optional<Select>;

bool any_term(const Select& select, const ColumnSet& columns, bool SqlTerm::* flag) {
  return std::ranges::any_of(columns, [&](ColumnId id) { return select.terms.at(id).*flag; });
}

/// Whether its rows can depend on the order in which they are met.
bool may_vary(const Plan& plan) {
  const auto rounds = [](const AggregateCall& call) { return call.signature.result.is_float(); };
  return any_node(plan, [&](const Plan& node) {
    if (const Fetch* fetch = node.as<Fetch>()) return may_vary(*fetch->replaced);
    if (const Aggregate* aggregate = node.as<Aggregate>()) return std::ranges::any_of(aggregate->calls, rounds);
    return node.kind == PlanKind::Limit || node.kind == PlanKind::TopN || node.kind == PlanKind::Window;
  });
}

class Translator {
 public:
  Translator(const Plan& root, const std::shared_ptr<Dialect>& dialect, ExprFactory& make, const Relay& relay)
      : root_(root), dialect_(*dialect), make_(make), relay_(relay) {
    request_.dialect = dialect;
  }

  Translation run(const ColumnSet& needed) {
    const Written select = write(root_, needed);
    if (!select) return {.refusals = std::move(result_.refusals), .obstacle = result_.obstacle};
    result_.columns = needed | columns_of(result_.recheck);
    const bool is_verbatim = only_table_ && only_table_->kind() == RemoteTable::Kind::Statement;
    std::vector<std::string> items;
    for (const ColumnId id : result_.columns) {
      const SqlTerm& term = select->terms.at(id);
      request_.outputs.push_back({term, is_verbatim ? term.column : items.size()});
      items.push_back(dialect_.spell(term, Use::Result).value());
    }
    const std::string with = definitions_.empty() ? "" : "WITH " + join(definitions_, ", ") + ' ';
    request_.form = is_verbatim ? only_table_->sql() : with + writer_.text(*select, items, true);
    request_.list_start = with.size() + std::string_view("SELECT ").size();
    request_.list_size = join(items, ", ").size();
    request_.terms = select->terms;
    request_.text = request_.text_with({});
    request_.preamble = dialect_.preamble(root_);
    request_.failing_calls = expressions_.failing_calls();
    request_.order = select->order;
    request_.only_table = only_table_;
    request_.key_columns = ColumnSet(std::move(key_columns_));
    result_.request = make_.arena().own(std::move(request_));
    return std::move(result_);
  }

 private:
  /// The SELECT has terms for at least the `needed` columns.
  Written write(const Plan& plan, const ColumnSet& needed) {
    std::vector<Select> inputs;
    for (size_t i = 0; i < plan.inputs.size(); ++i) {
      Written input = write(*plan.inputs[i], needed_from(plan, i, needed));
      if (!input) return std::nullopt;
      if (const With* with = plan.as<With>(); with && i == 0 && !define(*with, *input)) return give_up(plan);
      inputs.push_back(std::move(*input));
    }
    Written select = add(plan, std::move(inputs), needed);
    // A table's own columns always fit. A sort key may be written twice.
    const size_t columns = is_filtered_table(plan) || !select ? 0 : needed.size() + (2 * select->order.size());
    if (select && (select->levels > features_.most_subquery_levels || select->tables > features_.most_tables ||
                   columns > features_.most_columns))
      select = expressions_.refuse("the request would be too large for the source");
    if (!select) return give_up(plan);
    select->not_null = plan.props.not_null;
    return select;
  }

  static ColumnSet needed_from(const Plan& plan, size_t input, const ColumnSet& needed) {
    const Project* project = plan.as<Project>();
    if (!project) return columns_needed(plan, input, needed);
    ExprList values;
    for (const Assignment& item : project->items) {
      if (needed.contains(item.id)) values.push_back(item.value);
    }
    return columns_of(values);
  }

  std::nullopt_t give_up(const Plan& obstacle) {
    result_.obstacle = &obstacle;
    if (const std::string_view subject = subject_of(obstacle.kind); !subject.empty())
      result_.refusals = {{nullptr, fmt::format("{}: {}", subject, expressions_.reason())}};
    return std::nullopt;
  }

  Written add(const Plan& plan, std::vector<Select> inputs, const ColumnSet& needed) {
    if (const Scan* scan = plan.as<Scan>()) return from_table(*scan);
    if (const Fetch* fetch = plan.as<Fetch>(); fetch && relay_) return from_request(*fetch);
    const bool only_picks =
        plan.kind == PlanKind::Filter || (plan.kind == PlanKind::Project && plan.to<Project>().computes_nothing());
    if (!only_picks) only_table_ = nullptr;
    if (!only_picks && !features_.composes) return expressions_.refuse("the source is sent only columns and filters");
    const ColumnSet read = inputs.empty() ? ColumnSet() : needed_from(plan, 0, needed);
    switch (plan.kind) {
      case PlanKind::Values: return inline_table(plan.to<Values>(), needed, dialect_, writer_, make_);
      case PlanKind::Filter: return filtered(std::move(inputs[0]), plan.to<Filter>().conjuncts, read, &plan == &root_);
      case PlanKind::Project: return projected(std::move(inputs[0]), plan.to<Project>(), needed, read);
      case PlanKind::Join: return joined(std::move(inputs[0]), std::move(inputs[1]), plan.to<Join>(), needed);
      case PlanKind::Aggregate: return grouped(std::move(inputs[0]), plan.to<Aggregate>(), needed, read);
      case PlanKind::Window: return windowed(std::move(inputs[0]), plan.to<Window>(), read);
      case PlanKind::Sort: return sorted(std::move(inputs[0]), plan.to<Sort>().keys, read);
      case PlanKind::Limit: return limited(std::move(inputs[0]), plan.to<Limit>().range, read);
      case PlanKind::TopN: return top_rows(std::move(inputs[0]), plan.to<TopN>(), read);
      case PlanKind::Union: return united(std::move(inputs), plan.to<Union>(), needed);
      case PlanKind::Shards: return from_shards(std::move(inputs), plan.to<Shards>(), needed);
      case PlanKind::With: return std::move(inputs[1]);
      case PlanKind::Reuse: return reused(plan.to<Reuse>());
      default: return expressions_.refuse("Weft runs it itself");
    }
  }

  Written from_table(const Scan& scan) {
    const auto& table = static_cast<const RemoteTable&>(*scan.table);
    const bool is_native = table.kind() != RemoteTable::Kind::Table;
    if (is_native && &scan != &root_) {
      result_.refusals = {{nullptr, "a native query is sent as it is written"}};
      return std::nullopt;
    }
    return from(table, scan.columns);
  }

  /// The rows of a table come in no order, so that of the request has to be made again.
  Written from_request(const Fetch& fetch) {
    const ColumnSet columns = fetch.columns | ColumnSet::of(fetch.request->order, &SortKey::column);
    std::vector<Scan::Item> items;
    for (const ColumnId id : columns) items.push_back({id, items.size()});
    Select select = from(relay_(fetch, columns), items);
    select.order = fetch.request->order;
    return writer_.sort_keys(select.order, select) ? Written(std::move(select)) : std::nullopt;
  }

  Select from(const RemoteTable& table, std::span<const Scan::Item> items) {
    const bool is_native = table.kind() != RemoteTable::Kind::Table;
    only_table_ = request_.source ? nullptr : &table;
    request_.source = &table.source();
    const std::string alias = writer_.new_alias();
    Select select{.from = table.sql() + ' ' + alias, .testable = ColumnSet::of(items, &Scan::Item::id)};
    for (const Scan::Item& item : items) {
      const RemoteColumn& column = table.remote(item.index);
      const SqlTerm term{.sql = alias + '.' + column.name,
                         .type = make_.type_of(item.id),
                         .table = &table,
                         .column = item.index,
                         .is_long = column.is_long};
      select.terms[item.id] = request_.stored[item.id] = term;
      if (!is_native && (column.superset != Agreement::None || dialect_.spell(term, Use::Equality)))
        key_columns_.push_back(item.id);
    }
    return select;
  }

  /// One that more tables and conditions can be added to, wherever the database may choose to test those.
  Select plain(Select select, const ColumnSet& columns) {
    const bool is_plain = select.stage == Stage::Rows && !any_term(select, columns, &SqlTerm::can_fail);
    return is_plain ? std::move(select) : writer_.wrapped(select, columns);
  }

  /// For an operator that does not keep the order of its input. A limit still needs it.
  Select unordered(Select select, const ColumnSet& columns) {
    if (select.stage == Stage::Limit) select = writer_.wrapped(select, columns);
    select.order.clear();
    return select;
  }

  /// At the top, what cannot be sent is left to Weft. Below, only a prefilter can be left out.
  Written filtered(Select select, const ExprList& conjuncts, const ColumnSet& columns, bool is_top) {
    select = plain(std::move(select), columns);
    ExprList left_over;
    std::vector<Refusal> refusals;
    bool gains = false;
    for (const Expr* conjunct : conjuncts) {
      Sql condition = conjunct->can_fail && !left_over.empty()
                          ? expressions_.refuse("it can fail, and so must follow the tests that stay in Weft")
                          : expressions_.condition(*conjunct, select.terms);
      // A test that can fail must see only the rows that all those before it have passed.
      if (condition && conjunct->can_fail) {
        select.needs_fence = true;
        select = writer_.wrapped(select, columns);
        only_table_ = nullptr;
        condition = expressions_.condition(*conjunct, select.terms);
      }
      if (!condition && (is_top || conjunct->kind != ExprKind::Prefilter)) {
        left_over.push_back(conjunct);
        refusals.push_back({conjunct, expressions_.reason()});
        if (!conjunct->can_fail) condition = expressions_.superset(*conjunct, select.terms);
      }
      if (condition) select.where.push_back(std::move(*condition));
      gains |= condition.has_value();
    }
    if (left_over.empty()) return select;
    result_.refusals = std::move(refusals);
    if (!is_top || !gains) return std::nullopt;
    result_.recheck = std::move(left_over);
    return select;
  }

  Written projected(Select select, const Project& project, const ColumnSet& needed, const ColumnSet& read) {
    const auto is_computed = [&](const Assignment& item) {
      return needed.contains(item.id) && !item.value->is_column();
    };
    if (std::ranges::any_of(project.items, is_computed) &&
        (select.stage != Stage::Rows || any_term(select, read, &SqlTerm::is_computed)))
      select = writer_.wrapped(select, read);
    for (const Assignment& item : project.items) {
      if (!needed.contains(item.id)) continue;
      std::optional<SqlTerm> term = expressions_.value(*item.value, select.terms);
      if (!term) return std::nullopt;
      select.terms[item.id] = std::move(*term);
    }
    return select;
  }

  std::optional<std::vector<std::string>> conditions(const ExprList& conjuncts, const Terms& terms) {
    std::vector<std::string> all;
    for (const Expr* conjunct : conjuncts) {
      Sql condition = conjunct->can_fail ? expressions_.refuse("the source could test its condition on other rows")
                                         : expressions_.condition(*conjunct, terms);
      if (!condition) return std::nullopt;
      all.push_back(std::move(*condition));
    }
    return all;
  }

  /// The join's conjuncts. If its only key can fail, that is computed for each row of its own side, as in Weft.
  std::optional<ExprList> with_key_computed(const Join& join, std::array<Select*, 2> sides,
                                            std::array<ColumnSet, 2>& columns) {
    const auto as_key = [&](const Expr* test) {
      return as_equality(*test, join.left()->props.outputs, join.right()->props.outputs);
    };
    ExprList on = join.on;
    const auto key = std::ranges::find_if(on, [&](const Expr* test) { return as_key(test).has_value(); });
    if (key == on.end() || !(*key)->can_fail) return on;
    ExprList values = {as_key(*key)->left, as_key(*key)->right};
    for (size_t i = 0; i < sides.size(); ++i) {
      if (!values[i]->can_fail) continue;
      if (std::any_of(on.begin(), key, [&](const Expr* guard) { return guard->columns.subset_of(columns[i]); }))
        return expressions_.refuse("the source could compute its key for other rows");
      *sides[i] = plain(std::move(*sides[i]), columns[i]);
      std::optional<SqlTerm> term = expressions_.value(*values[i], sides[i]->terms);
      if (!term) return std::nullopt;
      values[i] = make_.column(make_.new_column("key", term->type));
      sides[i]->terms[values[i]->column] = std::move(*term);
      columns[i].insert(values[i]->column);
    }
    *key = make_.call_as(TypeId::Boolean, (*key)->function->name, std::move(values));
    return on;
  }

  Written joined(Select left, Select right, const Join& join, const ColumnSet& needed) {
    if (join.type == JoinType::AsOf) return expressions_.refuse("Weft finds the nearest match itself");
    std::array columns = {columns_needed(join, 0, needed), columns_needed(join, 1, needed)};
    const std::optional<ExprList> conjuncts = with_key_computed(join, {&left, &right}, columns);
    if (!conjuncts) return std::nullopt;
    right = unordered(std::move(right), columns[1]);
    if (join.type == JoinType::Inner || join.type == JoinType::Full) left = unordered(std::move(left), columns[0]);
    // Where rows are padded, a value must be computed before that, and in a full join a test too.
    const auto side = [&](Select select, const ColumnSet& used, bool is_padded) {
      const bool stays_within =
          is_padded && (join.type == JoinType::Full || select.is_join || any_term(select, used, &SqlTerm::is_computed));
      return stays_within ? writer_.wrapped(select, used) : plain(std::move(select), used);
    };
    left = side(std::move(left), columns[0], join.type == JoinType::Full);
    right = side(std::move(right), columns[1], join.type == JoinType::Left || join.type == JoinType::Full);
    left.terms.merge(right.terms);
    left.levels = std::max(left.levels, right.levels + (join.outputs_right() ? 0 : 1));
    if (!join.outputs_right()) return tested_against(std::move(left), std::move(right), join, *conjuncts, needed);

    ExprList on;
    ExprList after;
    for (const Expr* conjunct : *conjuncts)
      (conjunct->can_fail && join.type == JoinType::Inner ? after : on).push_back(conjunct);
    const auto is_key = [&](const Expr* test) {
      return test->calls("=") && as_equality(*test, columns[0], columns[1]);
    };
    if (join.type == JoinType::Full && (!features_.has_full_join || std::ranges::none_of(on, is_key)))
      return expressions_.refuse("the source has no such full join");
    const std::optional<std::vector<std::string>> tests = conditions(on, left.terms);
    if (!tests) return std::nullopt;

    constexpr std::array<std::string_view, 3> kJoins = {"JOIN", "LEFT JOIN", "FULL JOIN"};
    left.from += fmt::format(" {} {} ON {}", kJoins[static_cast<size_t>(join.type)],
                             right.is_join ? '(' + right.from + ')' : right.from,
                             tests->empty() ? "1 = 1" : weft::join(*tests, " AND ", unbracketed));
    left.is_join = true;
    left.tables += right.tables;
    left.levels = std::max(left.levels, right.levels + (right.is_join ? 1 : 0));
    if (join.type != JoinType::Inner) {
      left.from += writer_.conditions(right, false);
      return left;
    }
    left.where.insert(left.where.end(), right.where.begin(), right.where.end());
    left.testable |= right.testable;
    return filtered(std::move(left), after, columns[0] | columns[1], false);
  }

  /// A semi, anti or mark join. `left` has the terms of both sides.
  Written tested_against(Select left, Select right, const Join& join, const ExprList& on, const ColumnSet& needed) {
    const std::optional<std::vector<std::string>> tests = conditions(on, left.terms);
    if (!tests) return std::nullopt;
    right.where.insert(right.where.end(), tests->begin(), tests->end());
    left.tables += right.tables;
    std::string test;
    if (join.test.empty()) {
      test = fmt::format("({}EXISTS ({}))", join.type == JoinType::Anti ? "NOT " : "", writer_.text(right, {}));
    } else {
      const Expr& equality = *join.test[0];
      if (join.test.size() > 1 || !equality.calls("=") || !equality.movable() ||
          !equality.args[0]->columns.subset_of(join.left()->props.outputs) ||
          !equality.args[1]->columns.subset_of(join.right()->props.outputs))
        return expressions_.refuse("only a plain IN is sent");
      const auto sides = expressions_.sides_of(equality, left.terms);
      if (!sides) return std::nullopt;
      const std::string sought = fmt::format(fmt::runtime(features_.sought), sides->second);
      test = fmt::format("({} IN ({}))", sides->first, writer_.text(right, {&sought, 1}));
    }
    if (join.type != JoinType::Mark) {
      left.where.push_back(std::move(test));
      return left;
    }
    // It gets a name, since a term may be written many times.
    left.terms[join.mark] = {.sql = std::move(test), .type = TypeId::Boolean, .is_computed = true};
    return writer_.wrapped(left, needed);
  }

  Written grouped(Select select, const Aggregate& aggregate, const ColumnSet& needed, const ColumnSet& read) {
    select = unordered(std::move(select), read);
    const bool groups_by_constant =
        std::ranges::any_of(aggregate.keys, [&](ColumnId id) { return select.terms.at(id).constant; });
    if (select.stage != Stage::Rows || groups_by_constant) select = writer_.wrapped(select, read);
    Terms results;
    for (const ColumnId id : aggregate.keys) {
      const Sql key = writer_.key(id, Use::Equality, select);
      const Sql rank = key ? key : writer_.rank(id, Use::Equality, select);
      if (!rank) return std::nullopt;
      SqlTerm& term = results[id] = select.terms.at(id);
      const std::string value = key ? *key : fmt::format("any_value({})", *dialect_.spell(term, Use::Value));
      if (value != term.sql) term = {.sql = value, .type = term.type, .is_computed = true, .can_fail = term.can_fail};
      select.group_by.push_back(*rank);
    }
    for (const AggregateCall& call : aggregate.calls) {
      if (!needed.contains(call.id)) continue;
      std::optional<SqlTerm> term = calls_.aggregate(call, select);
      if (!term) return std::nullopt;
      results[call.id] = std::move(*term);
    }
    select.terms = std::move(results);
    select.stage = Stage::Groups;
    select.is_total = aggregate.keys.empty();
    return select;
  }

  Written windowed(Select select, const Window& window, const ColumnSet& read) {
    if (!select.order.empty()) return expressions_.refuse("the source would not keep the order of its input");
    if (select.stage != Stage::Rows) select = writer_.wrapped(select, read);
    for (const WindowCall& call : window.calls) {
      std::optional<SqlTerm> term = calls_.window(call, window.partition, window.order, select);
      if (!term) return std::nullopt;
      select.terms[call.id] = std::move(*term);
      // Some releases of PostgreSQL 15 stop a window early, and wrongly, for a filter on a count.
      select.needs_fence |= call.kind == WindowKind::Aggregate;
    }
    select.stage = Stage::Windows;
    return select;
  }

  Written sorted(Select select, const std::vector<SortKey>& keys, const ColumnSet& read) {
    if (select.stage == Stage::Limit) select = writer_.wrapped(select, read);
    select.order = keys;
    return writer_.sort_keys(keys, select) ? Written(std::move(select)) : std::nullopt;
  }

  Written limited(Select select, RowRange range, const ColumnSet& read) {
    if ((range.count < RowRange::kAll ? range.end() : range.offset) > features_.most_rows)
      return expressions_.refuse("the source does not count that far");
    if (select.stage == Stage::Limit) select = writer_.wrapped(select, read);
    select.stage = Stage::Limit;
    select.range = range;
    return select;
  }

  Written top_rows(Select select, const TopN& top, const ColumnSet& read) {
    if (top.partition.empty()) {
      Written all = top.order.empty() ? std::move(select) : sorted(std::move(select), top.order, read);
      return all ? limited(std::move(*all), top.range, read) : std::nullopt;
    }
    const WindowCall call{
        {.id = make_.new_column("row_number", TypeId::BigInt), .signature = {.result = TypeId::BigInt}},
        WindowKind::RowNumber};
    const Written numbered = windowed(std::move(select), Window{{}, top.partition, top.order, {call}}, read);
    if (!numbered) return std::nullopt;
    Select kept = writer_.wrapped(*numbered, read | ColumnSet{call.id});
    const std::string& number = kept.terms.at(call.id).sql;
    kept.where.push_back(fmt::format("{} <= {}", number, std::min(top.range.end(), RowRange::kAll)));
    if (top.range.offset > 0) kept.where.push_back(fmt::format("{} > {}", number, top.range.offset));
    return kept;
  }

  Written united(std::vector<Select> inputs, const Union& all, const ColumnSet& needed) {
    if (inputs.size() > features_.most_tables)
      return expressions_.refuse("the request would be too large for the source");
    const std::string alias = writer_.new_alias();
    Select result;
    std::vector<std::string> branches;
    for (Select& input : inputs) {
      const size_t i = branches.size();
      const ColumnSet read = columns_needed(all, i, needed);
      if (input.stage == Stage::Limit || input.needs_fence || any_term(input, read, &SqlTerm::can_fail))
        input = writer_.wrapped(input, read);
      std::vector<std::string> items;
      for (const auto& [id, sources] : all.columns) {
        if (!needed.contains(id)) continue;
        const Type& type = make_.type_of(id);
        const Sql value = expressions_.column(sources[i], type == TypeId::Text ? Use::Order : Use::Value, input.terms);
        if (!value) return std::nullopt;
        SqlTerm& term = result.terms.try_emplace(id, SelectWriter::outside({.type = type}, alias, id)).first->second;
        term.is_long |= input.terms.at(sources[i]).is_long;
        items.push_back(SelectWriter::named(*value, id));
      }
      branches.push_back(writer_.text(input, items));
      result.levels = std::max(result.levels, input.levels + 1);
    }
    result.from = fmt::format("({}) {}", join(branches, " UNION ALL "), alias);
    return result;
  }

  Written from_shards(std::vector<Select> inputs, const Shards& shards, const ColumnSet& needed) {
    Union all{shards.inputs};
    const ColumnSet columns = needed | ColumnSet::of(shards.order, &SortKey::column);
    for (const ColumnId id : columns) all.columns.push_back({id, std::vector(inputs.size(), id)});
    // Each of its columns stands in many tables, and keys would be written for only one.
    std::erase_if(key_columns_, [&](ColumnId id) { return shards.props.outputs.contains(id); });
    const Written rows = united(std::move(inputs), all, columns);
    return rows ? sorted(*rows, shards.order, columns) : std::nullopt;
  }

  bool define(const With& with, const Select& definition) {
    if (!definition.order.empty()) {
      expressions_.refuse("the source would not keep the order of its rows");
      return false;
    }
    if (features_.repeats_with && may_vary(*with.definition())) {
      expressions_.refuse("the source would compute it for each use, and could get other rows");
      return false;
    }
    const ColumnSet& columns = with.definition()->props.outputs;
    const std::string name = fmt::format("weft_with_{}", definitions_.size() + 1);
    definitions_.push_back(fmt::format("{} AS {}", name, writer_.subquery(definition, columns)));
    shared_.emplace(with.id, Shared{name, definition});
    return true;
  }

  Written reused(const Reuse& reuse) {
    const auto found = shared_.find(reuse.with);
    if (found == shared_.end()) return std::nullopt;
    const auto& [name, definition] = found->second;
    const std::string alias = writer_.new_alias();
    Select select{.from = name + ' ' + alias, .tables = definition.tables};
    for (const auto& [id, source] : reuse.columns)
      select.terms[id] = SelectWriter::outside(definition.terms.at(source), alias, source);
    return select;
  }

  struct Shared {
    std::string name;
    Select definition;
  };

  const Plan& root_;
  Dialect& dialect_;
  const Dialect::Features& features_ = dialect_.features();
  ExprFactory& make_;
  const Relay& relay_;
  SqlRequest request_;
  SelectWriter writer_{dialect_, make_, request_};
  ExpressionWriter& expressions_ = writer_.expressions();
  CallWriter calls_{dialect_, writer_};
  Translation result_;
  const RemoteTable* only_table_ = nullptr;
  std::vector<ColumnId> key_columns_;
  std::vector<std::string> definitions_;
  std::unordered_map<uint32_t, Shared> shared_;
};

}  // namespace

Translation translate_to_sql(const Plan& fragment, const ColumnSet& needed, const std::shared_ptr<Dialect>& dialect,
                             ExprFactory& make, const Relay& relay) {
  return Translator(fragment, dialect, make, relay).run(needed);
}

}  // namespace weft
