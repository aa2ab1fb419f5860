// What a name or a call stands for.

#include <algorithm>

#include "base/plural.hpp"
#include "frontend/algebra/binder.hpp"
#include "frontend/algebra/introspection.hpp"

namespace weft::algebra {
namespace {

constexpr size_t kMaxDepth = 12'000;
constexpr size_t kMaxSteps = 500'000;
constexpr size_t kMaxUses = 30'000;

std::vector<const Operand*> values_of(std::span<const Item> items) {
  std::vector<const Operand*> values(items.size());
  std::ranges::transform(items, values.begin(), &Item::value);
  return values;
}

}  // namespace

Binder::Step::Step(Binder& binder, Span span) : depth_(binder.depth_, binder.depth_ + 1) {
  binder.context_.cancel.check();
  if (binder.depth_ > kMaxDepth)
    throw error(ErrorKind::LimitExceeded, "with its views and functions, this is more than {} levels deep", kMaxDepth)
        .at(span);
  if (++binder.steps_ > kMaxSteps)
    throw error(ErrorKind::LimitExceeded, "with its views and functions, the query has more than {} parts", kMaxSteps)
        .at(span);
}

const Binder::Environment::Argument* Binder::Environment::find(const Identifier& name) const {
  return name.find(arguments, [](const Argument& each) { return each.parameter->name.text; });
}

/// Only ANY has fields, so a parameter of another type leaves `p.c` to a relation of its name.
const Expr* Binder::Environment::value_of(std::span<const Identifier> path) const {
  const Argument* found = find(path[0]);
  return found && !found->parameter->heading && (path.size() == 1 || found->parameter->type == TypeId::Any)
             ? found->value
             : nullptr;
}

const Binder::Environment::Argument* Binder::Environment::relation_of(std::span<const Identifier> path) const {
  const Argument* found = path.size() == 1 ? find(path[0]) : nullptr;
  return found && found->parameter->heading ? found : nullptr;
}

Relation Binder::relation(const Expression& node) {
  const Step step(*this, node.span);
  const Ancestry own{node, ancestry_};
  const Scoped ancestry(ancestry_, &own);
  const bool needs_lineage = traces_lineage_;
  const Scoped traces(traces_lineage_, needs_lineage && is_positive(node.kind));
  try {
    Relation result = of_kind(node);
    if (needs_lineage && result.lineage.empty()) {
      const bool is_of_source = node.kind == Expression::Kind::Name && node.name.size() > 1;
      const std::string_view name = node.kind == Expression::Kind::Name ? "" : name_of(node.kind).name;
      start_lineage(result, is_of_source ? spelled(node.name) : std::string(name));
    }
    if (observer_) observer_(node, result);
    return result;
  } catch (const Error& failure) {
    if (failure.span().length > 0) throw;
    throw failure.at(node.span);
  }
}

Relation Binder::of_kind(const Expression& node) {
  using Kind = Expression::Kind;
  switch (node.kind) {
    case Kind::Name: return named(node.name);
    case Kind::Call: return table_function(node.name, values_of(node.items), node.span);
    case Kind::Unit: return {make_.unit()};
    case Kind::Empty: return {make_.no_rows({})};
    case Kind::Select: return select(node);
    case Kind::Project: return project(node);
    case Kind::Rename: return rename(node);
    case Kind::Distinct: return distinct(relation(*node.inputs[0]));
    case Kind::Sort: return sorted(relation(*node.inputs[0]), node.order);
    case Kind::Limit: return limit(node);
    case Kind::Group: return group(node);
    case Kind::Unnest: return unnest(node);
    case Kind::Divide: return divide(node);
    case Kind::Lateral:
    case Kind::OuterLateral: return lateral_join(node);
    case Kind::Fix:
    case Kind::Iterate: return recursion(node);
    case Kind::Rolling:
    case Kind::Window: return window(node);
    case Kind::Top: return top(node);
    case Kind::ForAll: return for_all(node);
    case Kind::Sessionize: return sessionize(node);
    case Kind::Downsample: return downsample(node);
    case Kind::Pivot: return pivot(node);
    case Kind::Unpivot: return unpivot(node);
    case Kind::Tree: return tree(node);
    case Kind::Closure:
    case Kind::ReflexiveClosure:
    case Kind::Path:
    case Kind::Trace: return paths(node);
    case Kind::Cluster: return cluster(node);
    case Kind::Sample:
    case Kind::Shuffle: return sample(node);
    case Kind::Roll: return roll(node);
    case Kind::Why: return why(node);
    case Kind::Solve: return solve(node);
    case Kind::Optimize: return optimize(node);
    case Kind::Cover: return cover(node);
    default:
      return node.kind >= Kind::Intersect && node.kind <= Kind::SymmetricDifference ? set_operation(node) : join(node);
  }
}

Relation Binder::named(std::span<const Identifier> path) {
  if (const auto* argument = environment_->relation_of(path)) return argument->relation();
  const Library& library = context_.library;
  const std::vector<const Definition*> found = library.find(Library::Sort::Relation, path, environment_->file);
  if (found.size() > 1)
    throw path.back().ambiguous(weft::join(found, " or ", [](const Definition* each) { return each->name.text; }));
  if (!found.empty()) {
    Relation relation = defined(*found[0], span_of(path));
    const std::string& name_space = found[0]->file->name_space;
    relation.qualify(name_space.empty() ? std::vector{found[0]->name.text}
                                        : std::vector{name_space, found[0]->name.text});
    return relation;
  }
  const auto connections = library.find(Library::Sort::Connection, path.first(1), environment_->file);
  if (path.size() > 1 && !connections.empty()) {
    opens(std::nullopt);
    return connection_table(*connections[0], {path.begin() + 1, path.end()}, span_of(path));
  }
  if (const Definition* view = standard_definition(path, Definition::Kind::View)) {
    const Scoped span(make_.view_span, std::optional(make_.view_span.value_or(span_of(path))));
    Relation relation = defined(*view, span_of(path));
    relation.qualify({path[0].text, path[1].text});
    return relation;
  }
  if (const std::optional<InlineTable> table = describe_script(path, context_, top_.file, !observer_)) {
    Relation relation = inline_table(*table, path[1].text);
    relation.qualify({path[0].text, path[1].text});
    return relation;
  }
  if (std::optional<Relation> table = attached(path)) return *table;
  throw unknown_relation(path);
}

Error Binder::unknown_relation(std::span<const Identifier> path) const {
  const Library& library = context_.library;
  library.refuse_hidden(path.size() == 1 ? Library::Sort::Relation : Library::Sort::Connection, path[0]);
  const std::vector<std::string> known =
      is_reserved(path) ? reserved_names() : library.names(Library::Sort::Relation, environment_->file);
  if (!is_reserved(path) && context_.catalog.sources().size() > 1 && (known.empty() || path.size() > 1))
    return context_.catalog.unknown_table(path, context_.cancel);
  return error(ErrorKind::UnknownTable, "there is no relation \"{}\"", spelled(path))
      .at(span_of(path))
      .hint(suggest(spelled(path), known));
}

void Binder::within(const Definition& definition, std::vector<Environment::Argument> arguments, Span use,
                    FunctionRef<void()> bind) {
  if (const auto first = std::ranges::find(open_definitions_, &definition); first != open_definitions_.end()) {
    const std::string way = weft::join(std::span(first, open_definitions_.end()), " → ",
                                       [](const Definition* each) { return each->name.text; });
    throw error(ErrorKind::InvalidQuery, "this closes a cycle: {} → {}", abbreviate(way, 200), definition.name.text)
        .at(use);
  }
  if (++uses_ > kMaxUses)
    throw error(ErrorKind::LimitExceeded, "the query uses relations and functions more than {} times", kMaxUses)
        .at(use);
  if (reached_) reached_->insert(&definition);
  const Environment inner{definition.file, std::move(arguments)};
  const Scoped environment(environment_, &inner);
  open_definitions_.push_back(&definition);
  bind();
  open_definitions_.pop_back();
}

Relation Binder::defined(const Definition& definition, Span use) {
  Relation result;
  within(definition, {}, use, [&] {
    switch (definition.kind) {
      case Definition::Kind::View: result = relation(*definition.relation); break;
      case Definition::Kind::Table: result = inline_table(definition.table, definition.name.text); break;
      case Definition::Kind::Input: result = input_file(definition); break;
      default: result = source(definition);
    }
  });
  return result;
}

const Definition* Binder::find_function(std::span<const Identifier> name, Definition::Kind kind, size_t arity) const {
  std::vector<const Definition*> found = context_.library.find(Library::Sort::Function, name, environment_->file);
  if (const Definition* standard = standard_definition(name, Definition::Kind::TableFunction))
    found.push_back(standard);
  if (found.empty()) return nullptr;
  const auto fitting = std::ranges::find(found, arity, [](const Definition* each) { return each->parameters.size(); });
  if (fitting == found.end()) {
    const size_t wanted = found[0]->parameters.size();
    throw error(ErrorKind::TypeMismatch, "{} takes {}, not {}", spelled(name), quantity(wanted, "argument"), arity)
        .at(span_of(name));
  }
  if ((*fitting)->kind == kind) return *fitting;
  throw error(ErrorKind::TypeMismatch, "{} gives {}", spelled(name),
              kind == Definition::Kind::Function ? "a relation, not a value" : "a value, not a relation")
      .at(span_of(name));
}

Relation Binder::table_function(std::span<const Identifier> name, std::span<const Operand* const> args, Span span,
                                Relation* row) {
  const Definition* function = find_function(name, Definition::Kind::TableFunction, args.size());
  if (!function) {
    context_.library.refuse_hidden(Library::Sort::Function, name.back());
    throw error(ErrorKind::UnknownFunction, "there is no table function \"{}\"", spelled(name))
        .at(span)
        .hint(suggest(name.back().text, context_.library.names(Library::Sort::Function, environment_->file)));
  }
  std::vector<Environment::Argument> arguments;
  std::set<const Parameter*> used;
  for (const Parameter& parameter : function->parameters) {
    const Operand& given = *args[arguments.size()];
    Environment::Argument& argument = arguments.emplace_back(Environment::Argument{&parameter});
    if (parameter.heading) {
      // It is bound at each use, but as if where it was written.
      argument.relation = [this, &given, &parameter, &used, caller = environment_, open = open_definitions_] {
        used.insert(&parameter);
        const Scoped environment(environment_, caller);
        const Scoped definitions(open_definitions_, open);
        return relation_argument(given, parameter);
      };
    } else {
      const std::string what = fmt::format("the parameter {} of {}", parameter.name.text, spelled(name));
      argument.value = scalar_argument(given, parameter.type, what, row);
    }
  }
  Relation result;
  const Scoped shown(make_.view_span,
                     is_reserved(name) ? std::optional(make_.view_span.value_or(span)) : make_.view_span);
  within(*function, arguments, span, [&] { result = relation(*function->relation); });
  for (const Environment::Argument& argument : arguments) {
    if (argument.relation && !used.contains(argument.parameter)) argument.relation();  // for its errors
  }
  // The call stands for its body, so the body's qualifiers still find the columns.
  const std::vector<Attribute> within_body = result.attributes;
  result.qualify({function->name.text});
  for (const Attribute& each : within_body) {
    if (each.is_in_heading()) result.attributes.emplace_back(each.as_copy()).is_in_body = true;
  }
  return result;
}

const Expr* Binder::scalar_argument(const Operand& argument, const Type& type, std::string_view what, Relation* row) {
  const Expr* value =
      operations_.expect(operand(argument, row ? place_in(*row) : Place{{{}, environment_->outer_row}}), type, what);
  if (!row || (value->is_constant() && !value->is_null())) return value;
  value = make_.column(compute(row->plan, std::array{NamedExpr{"argument", value}})[0], argument.span);
  if (value->type == TypeId::Any || !row->plan->props.not_null.contains(value->column)) {
    const Expr* check = make_.call("$algebra:argument", {value, make_.text(what)}, argument.span);
    row->plan = make_.filter(row->plan, {check});
  }
  return value;
}

/// The function sees only the columns that it declares.
Relation Binder::relation_argument(const Operand& argument, const Parameter& parameter) {
  Relation given;
  if (argument.relation) {
    given = relation(*argument.relation);
  } else if (argument.kind == Operand::Kind::Name) {
    given = named(argument.path);
  } else if (argument.kind == Operand::Kind::Call && !argument.path.empty()) {
    given = table_function(argument.path, argument.args, argument.span);
  } else {
    throw error(ErrorKind::TypeMismatch, "the parameter {} takes a relation", parameter.name.text).at(argument.span);
  }
  if (traces_lineage_ && given.lineage.empty()) start_lineage(given, "");
  std::vector<NamedExpr> values;
  for (const DeclaredColumn& declared : *parameter.heading) {
    const Identifier name{declared.name, false, argument.span};
    const Expr* value = column(name, given);
    const std::string what = fmt::format("the column {} of {}", declared.name, parameter.name.text);
    values.push_back({declared.name, declared.type == TypeId::Any || declared.type.is_nested()
                                         ? value
                                         : operations_.expect(value, declared.type, what)});
  }
  Query query{given.plan};
  for (const ColumnId id : compute(query.plan, values))
    query.columns.push_back({values[query.columns.size()].name, id});
  Relation result = Relation::of(query, {parameter.name.text});
  result.lineage = given.lineage;
  return result;
}

const Expr* Binder::scalar_function(const Definition& function, const ExprList& args, Span span) {
  std::vector<Environment::Argument> arguments;
  // Each argument is computed once, however often the body names it.
  const std::function<const Expr*()> with_next = [&] {
    const Expr* result = nullptr;
    if (arguments.size() == args.size()) {
      within(function, arguments, span, [&] { result = operand(*function.value, {}); });
      return operations_.expect(result, function.result, "the result of " + function.name.text);
    }
    const Parameter& parameter = function.parameters[arguments.size()];
    const std::string what = fmt::format("the parameter {} of {}", parameter.name.text, function.name.text);
    return make_.let(operations_.expect(args[arguments.size()], parameter.type, what), [&](const Expr* value) {
      arguments.push_back({&parameter, value});
      return with_next();
    });
  };
  return with_next();
}

void Binder::check(const Definition& definition) {
  if (definition.kind == Definition::Kind::Connection) return Connections::check(definition);
  if (definition.is_relation()) return void(defined(definition, definition.name.span));
  std::vector<Environment::Argument> arguments;
  ExprList values;
  for (const Parameter& parameter : definition.parameters) {
    const Expr* value =
        values.emplace_back(make_.column(make_.new_column(parameter.name.text, parameter.type), parameter.name.span));
    arguments.push_back({&parameter, value,
                         [this, &parameter] { return without_rows(parameter.heading.value(), parameter.name.text); }});
  }
  if (definition.value) return void(scalar_function(definition, values, definition.name.span));
  within(definition, std::move(arguments), definition.name.span, [&] { relation(*definition.relation); });
}

void Binder::check(const Endpoint& endpoint) {
  const Relation relation = named(endpoint.relation);
  for (const Identifier& name : endpoint.columns) column({&name, 1}, place_in(relation));
}

}  // namespace weft::algebra
