// σ, π, ρ, δ, τ, λ and μ.

#include <algorithm>

#include "frontend/algebra/binder.hpp"
#include "frontend/scope/queries.hpp"

namespace weft::algebra {
namespace {

using Role = Attribute::Role;

Error name_is_taken(const Identifier& name) {
  return error(ErrorKind::AmbiguousName, "the result would have two columns named \"{}\"", printable(name.text))
      .at(name.span);
}

/// Of the last field, as its struct spells it.
std::string declared_name(const Type& type, std::span<const Identifier> fields) {
  const Field* field = type.id() == TypeId::Struct ? fields[0].find(type.fields(), &Field::name) : nullptr;
  if (!field) return fields.back().text;
  return fields.size() == 1 ? field->name : declared_name(field->type, fields.subspan(1));
}

}  // namespace

std::vector<ColumnId> Binder::compute(const Plan*& plan, std::span<const NamedExpr> values, QueryBlock* block) {
  const std::vector<ColumnId> ids =
      block ? block->compute(plan, values) : QueryBlock(make_, nullptr, {}).compute(plan, values);
  for (size_t i = 0; i < ids.size(); ++i) {
    if (operations_.is_plain_text(*values[i].value)) operations_.add_plain_text({ids[i]});
    if (values[i].value->columns.intersects(exact_keys_)) exact_keys_.insert(ids[i]);
  }
  return ids;
}

Relation Binder::select(const Expression& node) {
  Relation result = relation(*node.inputs[0]);
  QueryBlock block(make_, nullptr, {});
  const Expr* test = condition(*node.condition, place_in(result, &block));
  result.plan = block.filter(result.plan, conjuncts_of(test));
  return result;
}

Attribute Binder::attribute_for(const Item& item, const Place& place, std::string fallback) {
  Attribute attribute{std::move(fallback)};
  const Operand& value = item.value->kind == Operand::Kind::Collate ? *item.value->args[0] : *item.value;
  if (value.kind == Operand::Kind::Name) attribute.name = value.path.back().text;
  if (value.kind == Operand::Kind::Name && !environment_->value_of(value.path)) {
    const Reference reference = resolve(value.path, place.inputs, make_);
    const Attribute* origin = reference.attributes.empty() ? nullptr : reference.attributes[0];
    if (origin && !reference.is_outer) attribute.qualifier = origin->qualifier;
    if (origin && !reference.fields.empty())
      attribute.name = declared_name(make_.type_of(origin->id), reference.fields);
    if (origin && reference.fields.empty()) {
      // It prints as it was declared.
      for (const std::string& spelling : {origin->name, origin->own_name}) {
        if (equal_ignoring_case(spelling, attribute.name)) attribute.name = spelling;
      }
      attribute.own_name = origin->own_name;
    }
  }
  if (item.alias) attribute.name = item.alias->text;
  if (item.alias || attribute.own_name.empty()) attribute.own_name = attribute.name;
  return attribute;
}

void Binder::add_output(Relation& relation, Attribute attribute, const std::optional<Identifier>& alias) {
  if (alias && relation.find(*alias)) throw name_is_taken(*alias);
  relation.append(std::move(attribute));
}

Relation Binder::project(const Expression& node) {
  const Relation input = relation(*node.inputs[0]);
  QueryBlock block(make_, nullptr, {});
  const Place place = place_in(input, &block);
  Relation result{.plan = input.plan, .order = input.order, .lineage = input.lineage};
  std::vector<NamedExpr> values;
  for (const Item& item : node.items) {
    const Expr* value = operand(*item.value, place);
    add_output(result, attribute_for(item, place, fmt::format("_col{}", values.size())), item.alias);
    values.push_back(
        {result.attributes.back().name,
         make_.cast(value, value->is_null() && value->type == TypeId::Unknown ? TypeId::Any : settle(value->type))});
  }
  const std::vector<ColumnId> ids = compute(result.plan, values, &block);
  for (size_t i = 0; i < ids.size(); ++i) result.attributes[i].id = ids[i];
  result.plan = make_.project(
      result.plan, ColumnSet(ids) | ColumnSet::of(result.order, &SortKey::column) | ColumnSet(result.lineage), {});
  return result;
}

Relation Binder::rename(const Expression& node) {
  Relation result = relation(*node.inputs[0]);
  if (!node.items.empty()) rename_pairs(result, node.items);
  if (!node.columns.empty()) {
    require_closed(result, "ρ with a list of names", node.span);
    const Query heading = result.heading();
    if (heading.columns.size() != node.columns.size()) {
      throw error(ErrorKind::InvalidQuery, "ρ gives {} names, but its input has {} columns", node.columns.size(),
                  heading.columns.size())
          .at(span_of(node.columns));
    }
    std::erase_if(result.attributes, [](const Attribute& each) { return !each.is_in_heading(); });
    const std::vector<Attribute> old = std::exchange(result.attributes, {});
    for (size_t i = 0; const Identifier& name : node.columns) {
      add_output(result, {name.text, old[i].id, old[i].qualifier, name.text}, name);
      ++i;
    }
  }
  if (!node.name.empty()) result.qualify({node.name[0].text});
  return result;
}

/// All at once, so that two names can be swapped.
void Binder::rename_pairs(Relation& relation, std::span<const Item> pairs) {
  const Relation before = relation;
  std::vector<Identifier> sources;
  std::vector<Identifier> replaced;
  std::vector<NamedExpr> fields;
  for (const Item& pair : pairs) {
    const Identifier& old = pair.value->path[0];
    if (old.find(sources, &Identifier::text))
      throw error(ErrorKind::InvalidQuery, "\"{}\" is renamed twice", printable(old.text)).at(old.span);
    sources.push_back(old);
    const Expr* value = column(old, before);
    if (const Attribute* found = before.find(old); found && found->is_in_heading()) {
      Attribute& renamed = relation.attributes[static_cast<size_t>(found - before.attributes.data())];
      renamed.name = renamed.own_name = pair.alias->text;
    } else {
      const auto frees_name = [&](const Item& each) {
        return equal_ignoring_case(each.value->path[0].text, pair.alias->text);
      };
      // Each document has only one of the two fields, or else it is an error.
      if (before.is_open() && std::ranges::none_of(pairs, frees_name)) {
        const Expr* other = column(*pair.alias, before);
        value = make_.call(
            "$renamed", {make_.cast(value, TypeId::Any), make_.cast(other, TypeId::Any), make_.text(pair.alias->text)},
            pair.alias->span);
      }
      replaced.push_back(old);
      fields.push_back({pair.alias->text, value});
    }
  }
  if (!fields.empty()) set_fields(relation, replaced, fields);
  for (const Item& pair : pairs) {
    if (std::ranges::count_if(relation.attributes, [&](const Attribute& each) {
          return equal_ignoring_case(each.name, pair.alias->text);
        }) > 1)
      throw name_is_taken(*pair.alias);
  }
}

void Binder::set_fields(Relation& relation, std::span<const Identifier> replaced, std::span<const NamedExpr> values) {
  const std::vector<ColumnId> ids = compute(relation.plan, values);
  std::erase_if(relation.attributes, [&](const Attribute& each) {
    const Identifier name{each.name};
    return each.role == Role::Field && (name.find(replaced, &Identifier::text) || name.find(values, &NamedExpr::name));
  });
  std::vector<std::string> qualifier;
  bool is_first = true;
  for (Attribute& document : relation.attributes) {
    if (document.role != Role::Document) continue;
    // A later document only loses the fields.
    ExprList args = {document.whole};
    for (size_t i = 0; i < replaced.size(); ++i) {
      const bool is_set = is_first && i < ids.size();
      args.insert(args.end(),
                  {make_.text(replaced[i].text), is_set ? make_.text(values[i].name) : make_.null(TypeId::Text),
                   is_set ? make_.cast(make_.column(ids[i]), TypeId::Any) : make_.null(TypeId::Any)});
      document.renamed_keys.push_back(replaced[i].text);
    }
    document.whole = make_.call("$with_members", args);
    if (std::exchange(is_first, false)) qualifier = document.qualifier;
  }
  for (size_t i = 0; i < ids.size(); ++i)
    relation.attributes.push_back(
        {values[i].name, ids[i], qualifier, values[i].name, is_first ? Role::Seen : Role::Field});
}

void Binder::add_column(Relation& relation, const Identifier& name, const Expr* value) {
  const std::array values{NamedExpr{name.text, value}};
  const Attribute* old = relation.find(name);
  if (old && old->role == Role::Seen) {
    relation.attributes.erase(relation.attributes.begin() + (old - relation.attributes.data()));
  } else if (relation.is_open() && (!old || old->role == Role::Field)) {
    return set_fields(relation, {&name, 1}, values);
  }
  const std::vector<std::string> qualifier =
      relation.label().empty() ? std::vector<std::string>() : relation.attributes[0].qualifier;
  add_output(relation, {name.text, compute(relation.plan, values)[0], qualifier, name.text}, name);
}

/// Values that count as one although they are spelled differently show the least spelling.
Relation Binder::distinct(Relation relation, std::vector<AggregateCall> calls) {
  const bool is_open = relation.is_open();
  const std::string label = relation.label();
  std::vector<NamedExpr> values;
  if (is_open) values.push_back({"row", relation.as_document(make_)});
  std::erase_if(relation.attributes, [&](const Attribute& each) { return is_open || !each.is_in_heading(); });
  for (const Attribute& each : relation.attributes) values.push_back({each.name, make_.column(each.id)});
  std::vector<ColumnId> ids = compute(relation.plan, values);
  for (size_t i = 0; i < ids.size(); ++i) {
    const Expr* value = make_.column(ids[i]);
    values[i].value = is_open ? make_.call("$comparable", {value}) : operations_.distinct_key(value);
  }
  const std::vector<ColumnId> keys = compute(relation.plan, values);
  Aggregate groups{relation.plan, ColumnSet(keys), std::move(calls)};
  for (size_t i = 0; i < ids.size(); ++i) {
    if (keys[i] != ids[i]) ids[i] = groups.calls.emplace_back(make_.aggregate_call("min", {ids[i]})).id;
    is_open ? relation.add_document(ids[i], {label}, make_) : void(relation.attributes[i].id = ids[i]);
  }
  return {groups.calls.empty() ? make_.distinct(relation.plan, groups.keys) : make_.add(std::move(groups)),
          std::move(relation.attributes)};
}

const Expr* Binder::sort_value(const OrderItem& item, const Relation& relation) {
  const Expr* value = collated(*item.key, place_in(relation));
  return item.key->kind == Operand::Kind::Collate ? value
                                                  : operations_.sort_key(make_.cast(value, settle(value->type)));
}

Relation Binder::sorted(Relation relation, std::span<const OrderItem> order) {
  Relation result = std::move(relation);
  std::vector<NamedExpr> values;
  for (const OrderItem& item : order) values.push_back({"key", sort_value(item, result)});
  std::vector<SortKey> keys;
  for (const ColumnId id : compute(result.plan, values)) keys.push_back({id, order[keys.size()].order});
  // Ties keep the order that they had, also where a source sorts.
  keys.insert(keys.end(), result.order.begin(), result.order.end());
  result.order = keys;
  result.plan = make_.add(Sort{result.plan, std::move(keys)});
  return result;
}

Relation Binder::limit(const Expression& node) {
  Relation result = relation(*node.inputs[0]);
  RowRange range = node.range;
  if (node.with_ties && range.count > 0) {
    const auto own_keys = std::span(result.order).first(node.inputs[0]->order.size());
    const WindowCall call = make_.ranking_call(WindowKind::Rank);
    const Plan* ranked = make_.add(Window{result.plan, {}, {own_keys.begin(), own_keys.end()}, {call}});
    const Expr* last = make_.integer(static_cast<int64_t>(std::min(range.end(), RowRange::kAll)));
    result.plan =
        make_.add(Sort{make_.filter(ranked, {make_.call("<=", {make_.column(call.id), last})}), result.order});
    range.count = RowRange::kAll;
  }
  if (range.offset > 0 || range.count < RowRange::kAll) result.plan = make_.add(Limit{result.plan, range});
  return result;
}

Relation Binder::unnest(const Expression& node) {
  Relation result = relation(*node.inputs[0]);
  const Identifier& name = node.columns[0];
  const Expr* array = column(name, result);
  if (array->type.is_json()) array = make_.cast(array, TypeId::Any, name.span);
  if (array->type == TypeId::Any) array = make_.call("$elements", {array}, name.span);
  if (array->type.id() != TypeId::List)
    throw error(ErrorKind::TypeMismatch, "μ takes an array, but \"{}\" is {}", printable(name.text),
                type_name(array->type))
        .at(name.span);

  const ColumnId list = compute(result.plan, std::array{NamedExpr{name.text, array}})[0];
  const ColumnId element = make_.new_column(name.text, array->type.element());
  const ColumnId ordinal = make_.new_column("ordinality", TypeId::BigInt);
  result.plan = make_.add(Unnest{result.plan, {list}, element, ordinal, node.span});
  if (exact_keys_.contains(list)) exact_keys_.insert(element);
  if (operations_.is_plain_text(*array)) operations_.add_plain_text({element});

  if (const Attribute* old = result.find(name); old && old->is_in_heading()) {
    const Attribute array_column = *old;
    for (Attribute& each : result.attributes) {
      if (each.id == array_column.id && (each.name == array_column.name || each.role == Role::Copy)) each.id = element;
    }
  } else {
    set_fields(result, {&name, 1}, std::array{NamedExpr{name.text, make_.column(element)}});
  }
  if (node.columns.size() == 1) return result;
  const Identifier& counter = node.columns[1];
  if (result.is_open() && !result.find(counter)) {
    set_fields(result, {&counter, 1}, std::array{NamedExpr{counter.text, make_.column(ordinal)}});
  } else {
    add_output(result, {counter.text, ordinal, result.find(name)->qualifier, counter.text}, counter);
  }
  return result;
}

}  // namespace weft::algebra
