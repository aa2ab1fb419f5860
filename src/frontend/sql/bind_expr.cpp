// Names, literals and conditional forms.

#include <algorithm>

#include "frontend/sql/binder.hpp"
#include "logical/evaluate.hpp"
#include "types/scalar_text.hpp"
#include "vector/value_text.hpp"

namespace weft::sql {
const Expr* Binder::bind(const Node& node, QueryBlock& block) {
  switch (node.node_case) {
    case PG_QUERY__NODE__NODE_A_CONST: return bind_literal(*node.a_const);
    case PG_QUERY__NODE__NODE_COLUMN_REF: return bind_column(*node.column_ref, block);
    case PG_QUERY__NODE__NODE_A_INDIRECTION: return bind_indirection(*node.a_indirection, block);
    case PG_QUERY__NODE__NODE_A_EXPR: return bind_operator(*node.a_expr, block);
    case PG_QUERY__NODE__NODE_BOOL_EXPR: return bind_connective(*node.bool_expr, block);
    case PG_QUERY__NODE__NODE_NULL_TEST: return bind_null_test(*node.null_test, block);
    case PG_QUERY__NODE__NODE_BOOLEAN_TEST: return bind_boolean_test(*node.boolean_test, block);
    case PG_QUERY__NODE__NODE_CASE_EXPR: return bind_case(*node.case_expr, block);
    case PG_QUERY__NODE__NODE_TYPE_CAST: return bind_cast(*node.type_cast, block);
    case PG_QUERY__NODE__NODE_FUNC_CALL: return bind_call(*node.func_call, block);
    case PG_QUERY__NODE__NODE_SUB_LINK: return bind_subquery(*node.sub_link, block);
    case PG_QUERY__NODE__NODE_SQLVALUE_FUNCTION: return bind_clock(*node.sqlvalue_function);
    case PG_QUERY__NODE__NODE_ROW_EXPR: return make_struct(bind_row(node, block), syntax_.span(node));
    case PG_QUERY__NODE__NODE_A_ARRAY_EXPR:
      return make_list(bind({node.a_array_expr->elements, node.a_array_expr->n_elements}, block), syntax_.span(node));
    case PG_QUERY__NODE__NODE_COALESCE_EXPR: {
      ExprList args = unified(bind({node.coalesce_expr->args, node.coalesce_expr->n_args}, block), "COALESCE");
      if (args.size() == 1) return args[0];
      return wear(make_.form(ExprKind::Coalesce, args, syntax_.span(node)), shared_guise(args));
    }
    case PG_QUERY__NODE__NODE_MIN_MAX_EXPR: {
      const char* name = node.min_max_expr->op == PG_QUERY__MIN_MAX_OP__IS_GREATEST ? "greatest" : "least";
      return apply_function(name, unified(bind({node.min_max_expr->args, node.min_max_expr->n_args}, block), name),
                            syntax_.span(node));
    }
    case PG_QUERY__NODE__NODE_COLLATE_CLAUSE: {
      const std::string name = syntax_.name(*node.collate_clause->collname[node.collate_clause->n_collname - 1]);
      if (name == "C" || name == "POSIX" || name == "ucs_basic" || name == "default")
        return bind(*node.collate_clause->arg, block);
      throw unsupported(fmt::format("the collation \"{}\"", name), syntax_.span(node))
          .hint("text is compared by code point");
    }
    case PG_QUERY__NODE__NODE_PARAM_REF: return bind_parameter(*node.param_ref);
    case PG_QUERY__NODE__NODE_GROUPING_FUNC: return bind_grouping_call(*node.grouping_func, block);
    case PG_QUERY__NODE__NODE_NAMED_ARG_EXPR: throw unsupported("an argument by name", syntax_.span(node));
    default: throw unsupported(upper_case(syntax_.text_of(syntax_.span(node))), syntax_.span(node));
  }
}

ExprList Binder::bind(Nodes nodes, QueryBlock& block) {
  ExprList values;
  for (const Node* node : nodes) values.push_back(bind(*node, block));
  return values;
}

ExprList Binder::bind_row(const Node& node, QueryBlock& block) {
  if (node.node_case != PG_QUERY__NODE__NODE_ROW_EXPR) return {bind(node, block)};
  if (node.row_expr->n_args == 0) throw unsupported("a row without fields", syntax_.span(node));
  const Nodes fields(node.row_expr->args, node.row_expr->n_args);
  for (const Node* field : fields) {
    const PgQuery__ColumnRef* column =
        field->node_case == PG_QUERY__NODE__NODE_COLUMN_REF ? field->column_ref : nullptr;
    if (column && path_of(*column).size() < column->n_fields) throw unsupported("* inside ROW", syntax_.span(*field));
  }
  return bind(fields, block);
}

const Expr* Binder::bind_condition(const Node& node, std::string_view place, QueryBlock& block) {
  const Expr* value = bind(node, block);
  if (value->type != TypeId::Boolean && value->type != TypeId::Unknown && value->type != TypeId::Any) {
    throw error(ErrorKind::TypeMismatch, "{} needs a boolean, not {}", place, value->type.name())
        .at(syntax_.span(node));
  }
  return make_.cast(value, TypeId::Boolean, value->span);
}

const Expr* Binder::bind_literal(const PgQuery__AConst& literal) {
  const Span span = syntax_.span(literal.location);
  if (literal.isnull) return make_.constant(single_null(TypeId::Unknown), span);
  switch (literal.val_case) {
    case PG_QUERY__A__CONST__VAL_IVAL:
      return make_.constant(single_value(TypeId::Integer, int64_t{literal.ival->ival}), span);
    case PG_QUERY__A__CONST__VAL_FVAL: return make_.constant(number_literal(literal.fval->fval, span), span);
    case PG_QUERY__A__CONST__VAL_BOOLVAL:
      return make_.constant(single_value(TypeId::Boolean, literal.boolval->boolval != 0), span);
    case PG_QUERY__A__CONST__VAL_SVAL: return make_.constant(single_value(TypeId::Unknown, literal.sval->sval), span);
    default: throw unsupported("a bit string", span);
  }
}

/// Without the star that may end it.
std::vector<Identifier> Binder::path_of(const PgQuery__ColumnRef& reference) const {
  std::vector<std::string_view> parts;
  for (const Node* field : Nodes(reference.fields, reference.n_fields)) {
    if (field->node_case == PG_QUERY__NODE__NODE_STRING) parts.emplace_back(field->string->sval);
  }
  return syntax_.path(parts, reference.location);
}

const Expr* Binder::bind_column(const PgQuery__ColumnRef& reference, const QueryBlock& block) {
  const std::vector<Identifier> path = path_of(reference);
  if (path.empty()) throw unsupported("* inside an expression", syntax_.span(reference.location));
  if (path.size() < reference.n_fields) return whole_row(block.scope().resolve_relation(path), span_of(path));
  if (const NamedRelation* relation = block.scope().find_row(path)) return whole_row(*relation, span_of(path));
  const Scope::Found found = block.scope().resolve(path);
  if (!found.column) return absent(path, *found.open_relation);
  const Expr* value = make_.column(found.column->id, span_of(path));
  for (const Identifier& field : found.fields) value = field_of(value, field);
  return value;
}

const Expr* Binder::absent(std::span<const Identifier> path, const NamedRelation& relation) {
  statement_.warn(fmt::format("{} is NULL, since no record of {} has it", printable(syntax_.text_of(span_of(path))),
                              printable(relation.path.back())));
  return make_.constant(single_null(TypeId::Any), span_of(path));
}

std::string Binder::key_named(const Identifier& name) const {
  const std::string_view written = syntax_.text_of(name.span);
  return equal_ignoring_case(written, name.text) ? std::string(written) : name.text;
}

/// On the optional side of an outer join, a row that is NULL in every column is taken for padding, and is NULL itself.

const Expr* Binder::whole_row(const NamedRelation& relation, Span span) {
  if (relation.document) return make_.column(relation.document->id, span);
  relation.require_all_columns();
  if (relation.columns.empty()) throw unsupported("a row without fields", span);
  if (relation.is_value) return make_.column(relation.columns[0].id, span);
  Schema schema;
  ExprList values;
  ExprList are_null;
  for (const ResultColumn& column : relation.columns) {
    schema.push_back({column.name, make_.type_of(column.id)});
    are_null.push_back(make_.is_null(values.emplace_back(make_.column(column.id, span))));
  }
  const Expr* row = make_.call_as(Type::structure(std::move(schema)), "$struct", std::move(values), span);
  return relation.is_padded ? make_.form(ExprKind::Case, {make_.all_of(are_null), make_.null(row->type), row}, span)
                            : row;
}

const Expr* Binder::bind_parameter(const PgQuery__ParamRef& parameter) {
  const Span span = syntax_.span(parameter.location);
  const Parameters& values = statement_.parameters;
  if (parameter.number < 1 || parameter.number > std::ssize(values)) {
    throw error(ErrorKind::InvalidQuery, "the parameter ${} has no value", parameter.number)
        .at(span)
        .hint("give --param VALUE once for each, in their order");
  }
  return make_.constant(values[static_cast<size_t>(parameter.number - 1)], span);
}

std::vector<NamedExpr> Binder::fields_of(const Expr* value) {
  if (value->type.id() != TypeId::Struct)
    throw error(ErrorKind::TypeMismatch, "a value of type {} has no fields", value->type.name()).at(value->span);
  std::vector<NamedExpr> fields;
  for (const Field& field : value->type.fields())
    fields.push_back(
        {field.name, make_.call_as(field.type, "$field", {value, make_.integer(std::ssize(fields))}, value->span)});
  return fields;
}

const Expr* Binder::field_of(const Expr* value, const Identifier& name) {
  if (value->type == TypeId::Any) return make_.call("$member", {value, make_.text(key_named(name))}, name.span);
  if (value->type.is_json()) return make_.call("->", {value, make_.text(name.text)}, name.span);
  if (value->type.id() != TypeId::Struct) {
    throw error(ErrorKind::TypeMismatch, "a value of type {} has no field \"{}\"", value->type.name(),
                printable(name.text))
        .at(name.span);
  }
  const std::span<const Field> fields = value->type.fields();
  if (const Field* field = name.find(fields, &Field::name)) {
    return make_.call_as(field->type, "$field", {value, make_.integer(field - fields.data())}, name.span);
  }
  throw error(ErrorKind::UnknownColumn, "the struct has no field \"{}\"", printable(name.text))
      .at(name.span)
      .hint(suggest(name.text, fields, &Field::name));
}

const Expr* Binder::bind_indirection(const PgQuery__AIndirection& indirection, QueryBlock& block) {
  const Expr* value = bind(*indirection.arg, block);
  const Span span = value->span;
  const auto is_subscript = [](const Node* step) { return step->node_case == PG_QUERY__NODE__NODE_A_INDICES; };
  for (Nodes steps(indirection.indirection, indirection.n_indirection); !steps.empty();) {
    const Nodes subscripts(steps.begin(), std::ranges::find_if_not(steps, is_subscript));
    if (std::ranges::any_of(subscripts, [](const Node* each) { return each->a_indices->is_slice != 0; })) {
      value = bind_slice(value, subscripts, block);
      steps = steps.subspan(subscripts.size());
      continue;
    }
    const Node* step = steps[0];
    steps = steps.subspan(1);
    if (step->node_case == PG_QUERY__NODE__NODE_STRING) {
      value = field_of(value, syntax_.field_after(span, syntax_.name(*step)));
      continue;
    }
    if (!is_subscript(step)) throw unsupported("* inside an expression", span);
    const Expr* index = from_one(value, bind(*step->a_indices->uidx, block));
    if (value->type.id() == TypeId::Struct && !index->type.is_number()) value = make_.call("to_json", {value}, span);
    if (value->type == TypeId::Any && index->type.is_integer()) value = make_.call("$elements", {value}, span);
    const Expr* element = make_.try_call(value->type == TypeId::Any ? "$member"
                                         : value->type.is_json()    ? "->"
                                                                    : "$element",
                                         {value, index}, span);
    if (!element)
      throw error(ErrorKind::TypeMismatch, "{} cannot be subscripted with {}", value->type.name(), index->type.name())
          .at(span);
    value = element;
  }
  return value;
}

/// Where one subscript is a range, all are, and a lone `[n]` means `[1:n]`.
const Expr* Binder::bind_slice(const Expr* list, Nodes subscripts, QueryBlock& block) {
  ExprList args = {list};
  for (const Node* subscript : subscripts) {
    const PgQuery__AIndices& range = *subscript->a_indices;
    args.push_back(range.lidx        ? from_one(list, bind(*range.lidx, block))
                   : !range.is_slice ? from_one(list, make_.integer(1))
                                     : make_.integer(1));
    args.push_back(range.uidx ? from_one(list, bind(*range.uidx, block)) : make_.integer(INT64_MAX));
  }
  if (const Expr* slice = make_.try_call("$slice", std::move(args), list->span)) return slice;
  throw error(ErrorKind::TypeMismatch, "a slice takes an array and integers, and this is {}", list->type.name())
      .at(list->span);
}

const Expr* Binder::bind_connective(const PgQuery__BoolExpr& connective, QueryBlock& block) {
  const bool is_not = connective.boolop == PG_QUERY__BOOL_EXPR_TYPE__NOT_EXPR;
  const bool is_and = connective.boolop == PG_QUERY__BOOL_EXPR_TYPE__AND_EXPR;
  if (is_not)
    return make_.call("$not", {bind_condition(*connective.args[0], "NOT", block)}, syntax_.span(connective.location));
  ExprList terms;
  for (const Node* arg : Nodes(connective.args, connective.n_args))
    terms.push_back(bind_condition(*arg, is_and ? "AND" : "OR", block));
  return is_and ? make_.all_of(terms) : make_.any_of(terms);
}

const Expr* Binder::bind_null_test(const PgQuery__NullTest& test, QueryBlock& block) {
  ExprList terms = bind_row(*test.arg, block);
  for (const Expr*& term : terms) {
    term = make_.call("$is_null", {term}, syntax_.span(test.location));
    if (test.nulltesttype != PG_QUERY__NULL_TEST_TYPE__IS_NULL) term = make_.negation(term);
  }
  return make_.all_of(terms);
}

const Expr* Binder::bind_boolean_test(const PgQuery__BooleanTest& test, QueryBlock& block) {
  const Expr* value = bind_condition(*test.arg, "IS", block);
  const auto is = [&](bool truth) { return make_.call("$not_distinct", {value, make_.boolean(truth)}, value->span); };
  switch (test.booltesttype) {
    case PG_QUERY__BOOL_TEST_TYPE__IS_TRUE: return is(true);
    case PG_QUERY__BOOL_TEST_TYPE__IS_NOT_TRUE: return make_.negation(is(true));
    case PG_QUERY__BOOL_TEST_TYPE__IS_FALSE: return is(false);
    case PG_QUERY__BOOL_TEST_TYPE__IS_NOT_FALSE: return make_.negation(is(false));
    case PG_QUERY__BOOL_TEST_TYPE__IS_UNKNOWN: return make_.is_null(value);
    default: return make_.is_not_null(value);
  }
}

const Expr* Binder::bind_case(const PgQuery__CaseExpr& form, QueryBlock& block) {
  const auto branches = [&](const Expr* subject) {
    ExprList conditions;
    ExprList values;
    for (const Node* node : Nodes(form.args, form.n_args)) {
      const PgQuery__CaseWhen& branch = *node->case_when;
      conditions.push_back(
          subject ? apply_operator("=", {subject, bind(*branch.expr, block)}, syntax_.span(branch.location))
                  : bind_condition(*branch.expr, "WHEN", block));
      values.push_back(bind(*branch.result, block));
    }
    values.push_back(form.defresult ? bind(*form.defresult, block) : make_.null(TypeId::Unknown));
    values = unified(std::move(values), "CASE");
    ExprList args;
    for (size_t i = 0; i < conditions.size(); ++i) args.insert(args.end(), {conditions[i], values[i]});
    args.push_back(values.back());
    return wear(make_.form(ExprKind::Case, std::move(args), syntax_.span(form.location)), shared_guise(values));
  };
  return form.arg ? make_.let(bind(*form.arg, block), branches) : branches(nullptr);
}

const Expr* Binder::make_list(ExprList elements, Span span) {
  if (elements.empty()) {
    throw error(ErrorKind::TypeMismatch, "an empty array needs a type")
        .at(span)
        .hint("cast it, as in ARRAY[]::integer[]");
  }
  const system::Guise guise = shared_guise(elements);
  const Expr* list = make_.call("$list", unified(std::move(elements), "ARRAY"), span);
  if (std::ranges::all_of(list->args, &Expr::is_constant)) list = make_.constant(evaluate_constant(*list), span);
  return guise < system::Guise::Vector ? wear(list, guise) : list;
}

const Expr* Binder::make_struct(ExprList fields, Span span) {
  Schema schema;
  for (const Expr*& field : fields) {
    field = make_.cast(field, settle(field->type));
    schema.push_back({fmt::format("f{}", schema.size() + 1), field->type});
  }
  return make_.call_as(Type::structure(std::move(schema)), "$struct", std::move(fields), span);
}

ExprList Binder::unified(ExprList values, std::string_view place) {
  read_alike(values);
  std::optional<Type> type;
  for (const Expr* value : values) {
    if (value->is_null() && value->type == TypeId::Unknown) continue;
    const std::optional<Type> common = type ? common_type(*type, value->type) : value->type;
    if (!common)
      throw error(ErrorKind::TypeMismatch, "{} mixes {} and {}", place, type->name(), value->type.name())
          .at(value->span);
    type = common;
  }
  const Type target = settle(type.value_or(Type()));
  for (const Expr*& value : values) value = make_.cast(value, target, value->span);
  return values;
}

}  // namespace weft::sql
