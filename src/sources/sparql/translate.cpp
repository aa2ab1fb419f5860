// A subtree of the plan as one SPARQL query. SPARQL joins by name, so a join on two columns gives their variables one
// name. That is sound only for variables that every solution binds; any other condition is a FILTER.

#include "sources/sparql/translate.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "functions/aggregate.hpp"
#include "logical/describe.hpp"
#include "logical/expr_factory.hpp"
#include "logical/properties.hpp"
#include "sources/sparql/conditions.hpp"
#include "sources/sparql/variable_names.hpp"

namespace weft::graph {
namespace {

/// An aggregate in the projection.
struct Computed {
  Reading::Kind kind;
  std::string text;
  std::vector<std::string> checks;
};

/// A group graph pattern, and the modifiers that the plan has put over it so far.
struct Group {
  std::string text;
  std::map<ColumnId, size_t> columns;  // also those that the plan has since dropped
  std::set<size_t> certain;
  bool is_basic = true;
  bool is_sealed = false;
  ExprList recheck;

  std::optional<std::set<size_t>> keys;  // of DISTINCT or GROUP BY
  std::map<size_t, Computed> computed;
  std::string order;
  RowRange range;

  bool is_cut() const { return range.offset > 0 || range.count < RowRange::kAll; }
  /// As it may stand after other patterns.
  std::string element() const { return is_basic ? text : "{ " + text + " }"; }
};

std::string without_variables(std::string_view text) {
  return Block::with_names(text, [](std::string_view) { return std::string(); });
}

bool has_limit(const Plan& plan) {
  return any_node(plan, [](const Plan& node) {
    const Scan* scan = node.as<Scan>();
    return node.kind == PlanKind::Limit || node.kind == PlanKind::TopN ||
           (scan && content_of(*scan).block && content_of(*scan).block->has_limit);
  });
}

class Translator {
 public:
  Translator(Member& endpoint, ExprFactory& make) : endpoint_(endpoint), make_(make) {}

  Translation run(const Plan& fragment, const ColumnSet& needed) {
    std::optional<Group> group = translate(fragment);
    if (!group) return {.refusals = std::move(refusals_), .obstacle = obstacle_};
    const ColumnSet columns = needed | columns_of(group->recheck);
    if (!has_columns(*group, columns)) return {.obstacle = &fragment};
    EndpointRequest request{{&endpoint_}, select(*group, columns)};
    for (const ColumnId id : columns) {
      const size_t variable = group->columns.at(id);
      const auto computed = group->computed.find(variable);
      const auto position =
          std::ranges::find(request.query.variables, names_.name(variable)) - request.query.variables.begin();
      request.readings.push_back({computed == group->computed.end() ? Reading::Kind::Term : computed->second.kind,
                                  static_cast<size_t>(position),
                                  group->certain.contains(variable) && !group->is_sealed});
    }
    for (std::string* part :
         {&request.query.projection, &request.query.where, &request.query.grouping, &request.query.order, &verbatim_})
      *part = names_.resolve(*part);
    request.query.verbatim = verbatim_;
    if (!base_.empty()) request.query.prologue = fmt::format("BASE <{}> ", base_);
    for (const auto& [prefix, iri] : prefixes_) request.query.prologue += fmt::format("PREFIX {}: <{}> ", prefix, iri);
    request.text = request.query.text();
    request.scans = scans_;
    request.has_alternative = has_operators_ || content_of(*scans_[0]).has_alternative;
    request.needs_keys = endpoint_.options().needs_bindings;
    if (verbatim_.empty()) add_targets(*group, request);
    return {make_.arena().own(std::move(request)), columns, group->recheck, std::move(refusals_)};
  }

 private:
  using Maybe = std::optional<Group>;

  void add_targets(const Group& group, EndpointRequest& request) {
    for (const auto& [id, variable] : group.columns) {
      if (!group.certain.contains(variable) || (group.keys && !group.keys->contains(variable))) continue;
      request.targets[id] = names_.target(variable);
      request.key_columns.insert(id);
      request.names.resize(std::max(request.names.size(), variable + 1));
      request.names[variable] = names_.name(variable);
    }
  }

  std::nullopt_t decline(const Plan& plan, std::string_view reason) {
    obstacle_ = &plan;
    refusals_ = {{nullptr, fmt::format("{}: {}", subject_of(plan.kind), reason)}};
    return std::nullopt;
  }

  static bool has_columns(const Group& group, const ColumnSet& columns) {
    return std::ranges::all_of(columns, [&](ColumnId id) { return group.columns.contains(id); });
  }

  Maybe translate(const Plan& plan) {
    std::vector<Group> inputs;
    for (const Plan* input : plan.inputs) {
      Maybe group = translate(*input);
      if (!group) return std::nullopt;
      inputs.push_back(std::move(*group));
    }
    if (!verbatim_.empty()) return decline(plan, "the query goes to the endpoint unchanged");
    if (!inputs.empty() && content_of(*scans_[0]).lessons->recall(Lessons::Topic::RefusesPlans, endpoint_.name()))
      return decline(plan, "the endpoint has refused a request that did more");
    has_operators_ |= !inputs.empty() && plan.kind != PlanKind::Project;
    switch (plan.kind) {
      case PlanKind::Scan: return scan(plan.to<Scan>());
      case PlanKind::Project: return project(plan.to<Project>(), std::move(inputs[0]));
      case PlanKind::Filter: return filter(plan.to<Filter>(), std::move(inputs[0]));
      case PlanKind::Limit: return cut(plan, std::move(inputs[0]), {}, plan.to<Limit>().range);
      case PlanKind::TopN:
        if (!plan.to<TopN>().partition.empty()) break;
        return cut(plan, std::move(inputs[0]), plan.to<TopN>().order, plan.to<TopN>().range);
      case PlanKind::Join:
      case PlanKind::Union:
      case PlanKind::Aggregate: return combine(plan, std::move(inputs));
      case PlanKind::Sort: return decline(plan, "without a limit, it spares no rows");
      default: break;
    }
    return decline(plan, "SPARQL has no such operator");
  }

  Maybe combine(const Plan& plan, std::vector<Group> inputs) {
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (inputs[i].is_sealed) return decline(plan, "the endpoint's extensions may depend on what stands around them");
      const bool passes_rows = plan.kind == PlanKind::Join && (i == 0 || plan.to<Join>().type == JoinType::Inner);
      if (!inputs[i].recheck.empty() && !passes_rows) return decline(plan, "a filter below it stays in Weft");
      if (!inputs[i].computed.empty() || !enclose(inputs[i], *plan.inputs[i]))
        return decline(plan, "Weft checks the aggregates below it");
    }
    if (plan.kind == PlanKind::Join) return join(plan.to<Join>(), std::move(inputs[0]), std::move(inputs[1]));
    return plan.kind == PlanKind::Union ? unite(plan.to<Union>(), inputs)
                                        : aggregate(plan.to<Aggregate>(), std::move(inputs[0]));
  }

  Maybe scan(const Scan& scan) {
    const RdfTable::Content& content = content_of(scan);
    Group group;
    std::vector<size_t> variables;
    for (const RdfTable::Variable& variable : content.variables) {
      variables.push_back(names_.add(variable.name, variable.is_resource,
                                     content.block ? Extent() : content.facts.extents[variables.size()]));
      if (variable.is_certain) group.certain.insert(variables.back());
    }
    for (const Scan::Item& item : scan.columns) group.columns[item.id] = variables[item.index];
    scans_.push_back(&scan);
    if (content.block) return block(scan, variables, std::move(group));
    group.text = content.pattern.text([&](size_t i) { return VariableNames::mention(variables[i]); });
    for (const size_t variable : content.skips_blanks ? variables : std::vector<size_t>())
      group.text += " FILTER(!isBlank(" + VariableNames::mention(variable) + "))";
    return group;
  }

  Maybe block(const Scan& scan, const std::vector<size_t>& variables, Group group) {
    const Block& block = *content_of(scan).block;
    for (const auto& [prefix, iri] : block.prefixes) {
      if (prefixes_.emplace(prefix, iri).first->second != iri) return decline(scan, "a prefix has two meanings");
    }
    if (!block.base.empty()) base_ = block.base;
    std::map<std::string, size_t, std::less<>> known;
    for (size_t i = 0; i < variables.size(); ++i) known['?' + content_of(scan).variables[i].name] = variables[i];
    group.text = Block::with_names(block.text, [&](std::string_view name) {
      if (name.starts_with("_:")) return fmt::format("_:b{}_{}", scans_.size(), name.substr(2));
      if (!known.contains(name)) known.emplace(name, names_.add(name.substr(1)));
      return VariableNames::mention(known.find(name)->second);
    });
    group.is_sealed = block.is_sealed;
    if (block.shape == Block::Shape::Query) verbatim_ = group.text;
    if (block.shape == Block::Shape::Select || (block.shape == Block::Shape::Group && !block.is_sealed))
      group.text = "{ " + group.text + " }";
    return group;
  }

  Maybe project(const Project& project, Group group) {
    for (const Assignment& item : project.items) {
      const Expr& value = *item.value;
      if (value.is_column()) {
        if (const auto found = group.columns.find(value.column); found != group.columns.end())
          group.columns[item.id] = found->second;
        continue;
      }
      const bool is_iri = value.is_constant() && value.type == TypeId::Term && !value.is_null() &&
                          Term(value.value->text(0)).is_iri() && can_spell(Term(value.value->text(0)));
      if ((!is_iri && (!value.is_null() || value.type != TypeId::Term)) || group.keys || group.is_cut() ||
          group.is_sealed)
        return decline(project, "Weft computes values itself");
      const size_t variable = group.columns[item.id] = names_.add(make_.name_of(item.id));
      if (!is_iri) continue;
      group.text += fmt::format(" BIND({} AS {})", spelled(value.value->text(0)), VariableNames::mention(variable));
      group.is_basic = false;
    }
    return group;
  }

  Maybe filter(const Filter& filter, Group group) {
    if (!group.computed.empty() || group.is_cut()) return decline(filter, "it spares few rows");
    if (!add_filters(group, filter.conjuncts, true))
      return decline(filter, "a test that stays in Weft must stay in its place");
    return group;
  }

  /// Whether each conjunct is either sent exactly, or may be left to Weft.
  bool add_filters(Group& group, const ExprList& conjuncts, bool may_recheck) {
    const auto operand_of = [&](ColumnId id) -> std::optional<Operand> {
      const auto found = group.columns.find(id);
      if (found == group.columns.end() || ((group.is_sealed || !may_recheck) && !group.certain.contains(found->second)))
        return std::nullopt;
      return Operand{VariableNames::mention(found->second), group.certain.contains(found->second)};
    };
    for (const Expr* conjunct : conjuncts) {
      std::optional<Condition> condition = write_condition(*conjunct, operand_of);
      if (condition && !may_recheck && !is_ascii(without_variables(condition->text))) condition.reset();
      // Within OPTIONAL or EXISTS, Virtuoso takes a bare test of an outer variable's kind to be false.
      // Within IF it does not, but there it finds no text equal that is not ASCII.
      if (condition)
        group.text +=
            may_recheck ? " FILTER(" + condition->text + ')' : " FILTER(IF(" + condition->text + ", true, false))";
      if (condition && condition->is_exact) continue;
      if (!may_recheck || !conjunct->movable() || !has_columns(group, conjunct->columns)) return false;
      group.recheck.push_back(conjunct);
      refusals_.push_back({conjunct, "servers differ on it"});
    }
    return true;
  }

  /// Gives the variables that are joined on one name, and returns the other conjuncts.
  ExprList link(const Join& join, const Group& left, const Group& right, std::set<size_t>& shared) {
    ExprList others;
    for (const Expr* conjunct : join.on) {
      const std::optional<Equality> equality =
          as_equality(*conjunct, join.left()->props.outputs, join.right()->props.outputs);
      const auto certain_in = [&](const Group& group, const Expr* side) -> std::optional<size_t> {
        const auto found = side->is_column() ? group.columns.find(side->column) : group.columns.end();
        return found != group.columns.end() && group.certain.contains(found->second)
                   ? std::optional(names_.root(found->second))
                   : std::nullopt;
      };
      const std::optional<size_t> a = equality ? certain_in(left, equality->left) : std::nullopt;
      const std::optional<size_t> b = equality ? certain_in(right, equality->right) : std::nullopt;
      if (a && a == b) continue;
      if (a && b && !shared.contains(*b) && shared.insert(*a).second) {
        names_.rename(*b, *a);
      } else {
        others.push_back(conjunct);
      }
    }
    return others;
  }

  Maybe join(const Join& join, Group left, Group right) {
    if (join.type == JoinType::Full || join.type >= JoinType::Mark) return decline(join, "SPARQL has no such join");
    // Beside an OPTIONAL, Virtuoso forgets that the two are one.
    if ((join.type != JoinType::Inner || has_optional_) &&
        std::ranges::any_of(scans_, [](const Scan* scan) { return content_of(*scan).has_loop; }))
      return decline(join, "servers differ on a triple that has a variable twice");
    if (join.type != JoinType::Inner && has_limit(*join.right()))
      return decline(join, "servers differ on a subquery with a limit there");
    std::set<size_t> shared;
    const ExprList others = link(join, left, right, shared);
    const bool is_product = shared.empty() && join.outputs_right() && !join.left()->props.at_most_one_row &&
                            !join.right()->props.at_most_one_row;
    if (is_product) return decline(join, "the sides share no variable");
    // What the condition sees.
    Group both{right.element(), left.columns, left.certain, left.is_basic, false, left.recheck + right.recheck};
    for (const auto& [id, variable] : right.columns) both.columns[id] = names_.root(variable);
    for (const size_t variable : right.certain) both.certain.insert(names_.root(variable));
    if (!add_filters(both, others, join.type == JoinType::Inner))
      return decline(join, "servers differ on its condition");
    has_optional_ |= join.type != JoinType::Inner;
    if (join.type == JoinType::Inner) {
      both.text = left.text + ' ' + both.text;
      return both;
    }
    if (join.type == JoinType::Left) {
      left.text += " OPTIONAL { " + both.text + " }";
      // A shared variable is bound even where the right side has no match.
      for (const auto& [id, variable] : both.columns) {
        if (!shared.contains(variable)) left.columns.emplace(id, variable);
      }
      left.is_basic = false;
      return left;
    }
    // Servers differ on what EXISTS means for a pattern with scopes of its own. Virtuoso may subtract too much for a
    // UNION within MINUS.
    const bool subtracts_union =
        join.type == JoinType::Anti && lower_case(without_variables(right.text)).find("union") != std::string::npos;
    if (right.is_basic && right.text.find('{') == std::string::npos) {
      left.text += fmt::format(" FILTER {}EXISTS {{ {} }}", join.type == JoinType::Anti ? "NOT " : "", both.text);
    } else if (!others.empty() || shared.empty() || subtracts_union) {
      return decline(join, "servers differ on such a subquery");
    } else if (join.type == JoinType::Anti) {
      left.text += " MINUS { " + right.text + " }";
    } else {
      left.text += fmt::format(" {{ SELECT DISTINCT {} WHERE {{ {} }} }}",
                               weft::join(shared, " ", VariableNames::mention), right.text);
    }
    left.is_basic = false;
    return left;
  }

  Maybe unite(const Union& all, const std::vector<Group>& inputs) {
    Group group{weft::join(inputs, " UNION ", [](const Group& input) { return "{ " + input.text + " }"; })};
    for (const Union::Item& item : all.columns) {
      bool is_certain = true;
      const size_t variable = group.columns[item.id] = names_.add(make_.name_of(item.id));
      for (size_t i = 0; i < inputs.size(); ++i) {
        const auto found = inputs[i].columns.find(item.sources[i]);
        if (found == inputs[i].columns.end() || names_.root(found->second) != found->second)
          return decline(all, "an input gives one variable twice");
        is_certain &= inputs[i].certain.contains(found->second);

        names_.rename(found->second, variable);
      }
      if (is_certain) group.certain.insert(variable);
    }
    // Keys name the columns of scans.
    for (const Group& input : inputs) {
      for (const auto& [id, variable] : input.columns) {
        if (names_.root(variable) != variable) group.columns[id] = names_.root(variable);
      }
    }
    return group;
  }

  Maybe aggregate(const Aggregate& aggregate, Group group) {
    if (!has_columns(group, columns_read(aggregate)))
      return decline(aggregate, "it reads a variable that an OPTIONAL shares");
    group.keys.emplace();
    for (const ColumnId id : aggregate.keys) group.keys->insert(group.columns.at(id));
    for (const AggregateCall& call : aggregate.calls) {
      const std::optional<Computed> computed = compute(call, group);
      if (!computed) return decline(aggregate, fmt::format("servers differ on this {}", call.function->name));
      group.computed.emplace(group.columns[call.id] = names_.add(call.function->name), *computed);
    }
    return group;
  }

  std::optional<Computed> compute(const AggregateCall& call, const Group& group) {
    const std::string_view name = call.function->name;
    if (call.filter || !call.order.empty()) return std::nullopt;
    if (call.args.empty()) return Computed{Reading::Kind::Count, "COUNT(*)"};
    const std::string value = VariableNames::mention(group.columns.at(call.args[0]));
    if (name == "count")
      return Computed{Reading::Kind::Count, fmt::format("COUNT({}{})", call.distinct ? "DISTINCT " : "", value)};
    if (!group.certain.contains(group.columns.at(call.args[0]))) return std::nullopt;
    if (name == "any_value") return Computed{Reading::Kind::Term, "SAMPLE(" + value + ')'};
    if (content_of(*scans_[0]).lessons->recall(Lessons::Topic::HasMixedValues, endpoint_.name())) return std::nullopt;
    if (name == "sum" && !call.distinct)
      return Computed{Reading::Kind::Sum, fmt::format("SUM(IF({}, {}, {}))", is_number(value), value, kNoNumber)};
    if (name != "min" && name != "max") return std::nullopt;
    const std::string kind =
        fmt::format("IF({3}, 1, IF(!isLiteral({0}), 0, IF(DATATYPE({0}) = <{1}>, 2, IF(DATATYPE({0}) = <{2}>, 3, 0))))",
                    value, xsd::kDateTime, xsd::kDate, is_number(value));
    return Computed{Reading::Kind::Extreme,
                    fmt::format("{}({})", upper_case(name), value),
                    {"MIN(" + kind + ')', "MAX(" + kind + ')'}};
  }

  Maybe cut(const Plan& plan, Group group, const std::vector<SortKey>& order, RowRange range) {
    constexpr uint64_t kMostSorted = 10'000;
    if (!group.recheck.empty()) return decline(plan, "a filter below it stays in Weft");
    if (group.is_cut() || range.count == 0 || range.count >= RowRange::kAll) return decline(plan, "it spares few rows");
    if (!order.empty() && range.end() > kMostSorted) return decline(plan, "some servers refuse to sort so many rows");
    for (const SortKey& key : order) {
      const auto found = group.columns.find(key.column);
      if (found == group.columns.end() || key.order.nulls_first == key.order.descending)
        return decline(plan, "SPARQL has no such order");
      const std::string value = VariableNames::mention(found->second);
      if (group.order.find(value) != std::string::npos) continue;
      std::vector<std::string> keys = {value};
      if (const auto computed = group.computed.find(found->second); computed != group.computed.end()) {
        if (computed->second.kind != Reading::Kind::Count) return decline(plan, "Weft checks the aggregates below it");
      } else {
        if (!group.certain.contains(found->second))
          return decline(plan, "servers differ on the place of unbound values");
        keys = sort_keys(value, names_.target(found->second).is_resource);
      }
      for (const std::string& each : keys)
        group.order +=
            fmt::format("{}{}({})", group.order.empty() ? "" : " ", key.order.descending ? "DESC" : "ASC", each);
    }
    group.range = range;
    return group;
  }

  /// Makes a subquery of a group that has modifiers.
  bool enclose(Group& group, const Plan& plan) {
    if (!group.keys && !group.is_cut()) return true;
    const ColumnSet columns = plan.props.outputs | columns_of(group.recheck);
    if (!has_columns(group, columns)) return false;
    Group outer{.text = "{ " + select(group, columns).body() + " }", .recheck = group.recheck};
    const std::set<size_t> kept = selected(group, columns);
    for (const auto& [id, variable] : group.columns) {
      if (kept.contains(variable)) outer.columns[id] = variable;
      if (kept.contains(variable) && group.certain.contains(variable)) outer.certain.insert(variable);
    }
    group = std::move(outer);
    return true;
  }

  static std::set<size_t> selected(const Group& group, const ColumnSet& columns) {
    if (group.keys) return *group.keys;
    std::set<size_t> variables;
    for (const ColumnId id : columns) variables.insert(group.columns.at(id));
    return variables;
  }

  SelectQuery select(const Group& group, const ColumnSet& columns) {
    const std::set<size_t> variables = selected(group, columns);
    SelectQuery query{.distinct = group.keys && group.computed.empty(),
                      .projection = weft::join(variables, " ", VariableNames::mention),
                      .where = group.text,
                      .order = group.order,
                      .range = group.range};
    if (!group.computed.empty()) query.grouping = query.projection;
    for (const size_t variable : variables) query.variables.push_back(names_.name(variable));
    const auto add = [&](const std::string& value, size_t variable) {
      query.projection +=
          fmt::format("{}({} AS {})", query.projection.empty() ? "" : " ", value, VariableNames::mention(variable));
      query.variables.push_back(names_.name(variable));
    };
    for (const auto& [variable, computed] : group.computed) {
      add(computed.text, variable);
      for (const std::string& check : computed.checks) add(check, names_.add("kind"));
    }
    return query;
  }

  Member& endpoint_;
  ExprFactory& make_;
  VariableNames names_;
  std::map<std::string, std::string> prefixes_;
  std::string base_;
  std::string verbatim_;
  bool has_operators_ = false;
  bool has_optional_ = false;
  std::vector<const Scan*> scans_;
  std::vector<Refusal> refusals_;
  const Plan* obstacle_ = nullptr;
};

}  // namespace

Translation translate_to_sparql(Member& endpoint, const Plan& fragment, const ColumnSet& needed, ExprFactory& make) {
  return Translator(endpoint, make).run(fragment, needed);
}

}  // namespace weft::graph
