// Values.

#include <algorithm>

#include "frontend/algebra/binder.hpp"
#include "logical/any_operations.hpp"
#include "logical/evaluate.hpp"

namespace weft::algebra {

using Kind = Operand::Kind;

const Expr* Binder::operand(const Operand& node, const Place& place) {
  if (node.is_condition()) return condition(node, place);
  const Step step(*this, node.span);
  switch (node.kind) {
    case Kind::Literal: return make_.constant(node.value, node.span);
    case Kind::Parameter: return parameter(node);
    case Kind::Name: return column(node.path, place);
    case Kind::Call: return drawn_anew(call(node, place));
    case Kind::Arithmetic: {
      const ExprList args = operands(node.args, place);
      return operations_.arithmetic(node.name, args[0], args[1], node.span);
    }
    case Kind::Negative: return operations_.negative(operand(*node.args[0], place), node.span);
    case Kind::Cast: return operations_.cast(operand(*node.args[0], place), node.type, node.span);
    case Kind::Struct:
    case Kind::Array: return construct(node, place);
    case Kind::Subquery: {
      const Query query = subquery_values(*node.relation, place, node.span);
      if (query.columns.size() != 1)
        throw error(ErrorKind::InvalidQuery, "a subquery used as a value must have one column, not {}",
                    query.columns.size())
            .at(node.span);
      return place.block->single_row(query, node.span)[0];
    }
    case Kind::Collate:
      throw Error(ErrorKind::InvalidQuery, "COLLATE belongs on a comparison, a sort key or a grouping key")
          .at(node.span);
    default: throw Error(ErrorKind::InvalidQuery, "a row of values can only be compared with another").at(node.span);
  }
}

ExprList Binder::operands(std::span<const Operand* const> nodes, const Place& place) {
  ExprList values;
  for (const Operand* node : nodes) values.push_back(operand(*node, place));
  return values;
}

const Expr* Binder::collated(const Operand& node, const Place& place) {
  return node.kind == Kind::Collate ? operations_.collated(operand(*node.args[0], place), node.name, node.span)
                                    : operand(node, place);
}

const Expr* Binder::parameter(const Operand& node) {
  if (const auto* found = Identifier{node.name, false, node.span}.find(context_.parameters,
                                                                       [](const auto& each) { return each.first; }))
    return make_.constant(single_value(TypeId::Unknown, found->second), node.span);
  if (context_.reach != Reach::Everything) return make_.constant(single_null(TypeId::Unknown), node.span);
  throw error(ErrorKind::InvalidQuery, "the parameter ${} has no value", node.name)
      .at(node.span)
      .hint(fmt::format("give it one with -a {}=VALUE", node.name));
}

const Expr* Binder::column(std::span<const Identifier> path, const Place& place) {
  const Span span = span_of(path);
  if (const Expr* argument = environment_->value_of(path)) return field(argument, path.subspan(1), span);
  const Reference reference = resolve(path, place.inputs, make_);
  ExprList values;
  for (const Attribute* attribute : reference.attributes) {
    values.push_back(attribute->role == Attribute::Role::Document
                         ? document_field(*attribute, reference.fields, reference.is_qualified)
                         : field(make_.column(attribute->id, span), reference.fields, span));
  }
  std::erase(values, nullptr);
  if (values.empty()) return make_.constant(single_null(TypeId::Any), span);
  return values.size() == 1 ? values[0] : make_.form(ExprKind::Coalesce, std::move(values), span);
}

/// Null if the field has been renamed. After a join, `name_r` is also the right document's `name`.
const Expr* Binder::document_field(const Attribute& document, std::span<const Identifier> path, bool is_qualified) {
  if (!path[0].matches(document.renamed_keys, std::identity()).empty()) return nullptr;
  const Span span = span_of(path);
  const Expr* own = field(make_.column(document.id, span), path, span);
  if (!document.is_on_right || !path[0].text.ends_with("_r") || (is_qualified && document.qualifier.empty()))
    return own;
  Path stem(path.begin(), path.end());
  stem[0].text.resize(stem[0].text.size() - 2);
  return make_.form(ExprKind::Coalesce, {own, field(make_.column(document.id, span), stem, span)}, span);
}

const Expr* Binder::field(const Expr* value, std::span<const Identifier> fields, Span span) {
  for (const Identifier& name : fields) {
    if (value->type.is_json()) value = make_.cast(value, TypeId::Any, span);
    if (value->type == TypeId::Any) {
      value =
          member_of(value, std::array{PathStep{name.text, {}, !value->columns.intersects(exact_keys_)}}, make_, span);
      continue;
    }
    const std::span<const Field> declared =
        value->type.id() == TypeId::Struct ? value->type.fields() : std::span<const Field>();
    const Field* found = name.find(declared, &Field::name);
    if (!found) {
      throw error(ErrorKind::UnknownColumn, "\"{}\" does not exist: {} has no field \"{}\"",
                  printable(context_.library.text_at(span)), abbreviate(type_name(value->type), 100),
                  printable(name.text))
          .at(span)
          .hint(value->type.id() == TypeId::List ? "μ gives a row for each element"
                                                 : suggest(name.text, declared, &Field::name));
    }
    value = make_.call_as(found->type, "$field", {value, make_.integer(found - declared.data())}, span);
  }
  return value;
}

const Expr* Binder::call(const Operand& node, const Place& place) {
  ExprList args = operands(node.args, place);
  if (const Definition* function =
          node.path.empty() ? nullptr : find_function(node.path, Definition::Kind::Function, args.size()))
    return scalar_function(*function, args, node.span);
  if (const Expr* result = node.path.size() <= 1 ? operations_.call(node.name, std::move(args), node.span) : nullptr)
    return result;
  if (Operations::is_aggregate(node.name))
    throw error(ErrorKind::InvalidQuery, "the aggregate {} is allowed only as an item of γ", upper_case(node.name))
        .at(node.span);
  context_.library.refuse_hidden(Library::Sort::Function, node.path.back());
  std::vector<std::string> known = Operations::function_names();
  std::ranges::move(context_.library.names(Library::Sort::Function, environment_->file), std::back_inserter(known));
  throw error(ErrorKind::UnknownFunction, "there is no function \"{}\"", spelled(node.path))
      .at(node.span)
      .hint(resolves(node.path, place.inputs)
                ? "a space before the bracket makes it a column, and the bracket its input"
                : suggest(node.name, known));
}

const Expr* Binder::construct(const Operand& node, const Place& place) {
  ExprList values = operands(node.args, place);
  if (node.kind == Kind::Array) {
    if (values.empty()) return make_.constant(single_value(Type::list(TypeId::Any), ListRef{}), node.span);
    const Expr* list = make_.call("$list", operations_.unified(std::move(values)), node.span);
    return std::ranges::all_of(list->args, &Expr::is_constant) ? make_.constant(evaluate_constant(*list), node.span)
                                                               : list;
  }
  if (values.empty()) return make_.call("$side_by_side", {make_.null(TypeId::Any)}, node.span);
  Schema fields;
  for (const Expr*& value : values) {
    value = make_.cast(value, value->is_null() && value->type == TypeId::Unknown ? TypeId::Any : settle(value->type));
    fields.push_back({node.path[fields.size()].text, value->type});
  }
  return make_.call_as(Type::structure(std::move(fields)), "$struct", std::move(values), node.span);
}

Relation Binder::subquery(const Expression& node, const Place& place, Span span) {
  if (!place.block) {
    throw Error(ErrorKind::InvalidQuery, "a subquery is allowed only in the list of π and the condition of σ")
        .at(span)
        .hint("compute it as a column with π first");
  }
  Environment inner = *environment_;
  inner.outer_row = &place.inputs;
  const Scoped environment(environment_, static_cast<const Environment*>(&inner));
  const Scoped traces(traces_lineage_, false);
  return relation(node);
}

Query Binder::subquery_values(const Expression& node, const Place& place, Span span) {
  const Relation rows = subquery(node, place, span);
  require_closed(rows, "a subquery that gives values", span);
  return rows.heading();
}

}  // namespace weft::algebra
