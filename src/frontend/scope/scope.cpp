#include "frontend/scope/scope.hpp"

#include <algorithm>

#include "frontend/scope/ownership.hpp"

namespace weft {
namespace {

std::string spell(const NamedRelation& relation) { return printable(join(relation.path, ".")); }

bool answers_to(const NamedRelation& relation, std::span<const Identifier> qualifier, bool exactly) {
  const auto names = [&](const Identifier& part, const std::string& name) {
    return part.text == name || (!exactly && !part.quoted && equal_ignoring_case(part.text, name));
  };
  return qualifier.size() <= relation.path.size() &&
         std::ranges::equal(qualifier, std::span(relation.path).last(qualifier.size()), names);
}

void add_names(const std::vector<ResultColumn>& columns, std::vector<std::string>& names) {
  for (const ResultColumn& column : columns) names.push_back(column.name);
}

const NamedRelation* relation_with(const ResultColumn& column, const std::vector<NamedRelation>& relations) {
  const auto found = std::ranges::find_if(relations, [&](const NamedRelation& relation) {
    return std::ranges::count(relation.columns, column.id, &ResultColumn::id) > 0;
  });
  return found == relations.end() ? nullptr : &*found;
}

const ResultColumn& column_of(const NamedRelation& relation, const Identifier& name) {
  if (const ResultColumn* column = name.find(relation.columns, &ResultColumn::name)) return *column;
  if (const ResultColumn* column = name.find(relation.hidden, &ResultColumn::name)) return *column;
  std::vector<std::string> known;
  add_names(relation.columns, known);
  throw error(ErrorKind::UnknownColumn, "{} has no column \"{}\"", spell(relation), printable(name.text))
      .at(name.span)
      .hint(suggest(name.text, known));
}

}  // namespace

void NamedRelation::open_to(std::optional<ColumnId> whole_record) {
  is_open = true;
  if (whole_record) document = {path.back(), *whole_record};
}

Names Names::of(NamedRelation relation) {
  Names names{.columns = relation.columns};
  if (!relation.path.empty()) names.relations.push_back(std::move(relation));
  return names;
}

void Names::add(const Names& other, Span span) {
  for (const NamedRelation& relation : other.relations) {
    if (std::ranges::find(relations, relation.path, &NamedRelation::path) != relations.end()) {
      throw error(ErrorKind::AmbiguousName, "two tables are named \"{}\"", spell(relation))
          .at(span)
          .hint("give each its own alias with AS");
    }
    relations.push_back(relation);
  }
  columns.insert(columns.end(), other.columns.begin(), other.columns.end());
}

const NamedRelation* Names::find_relation(std::span<const Identifier> qualifier) const {
  for (const bool exactly : {true, false}) {
    std::vector<const NamedRelation*> found;
    for (const NamedRelation& relation : relations) {
      if (answers_to(relation, qualifier, exactly)) found.push_back(&relation);
    }
    if (found.size() == 1) return found[0];
    if (found.size() > 1)
      throw qualifier.back().ambiguous(join(found, " or ", [](auto* each) { return spell(*each); }));
  }
  return nullptr;
}

const ResultColumn* Names::find_column(const Identifier& name) const {
  const std::vector<const ResultColumn*> found = name.matches(columns, &ResultColumn::name);
  if (found.size() <= 1) return found.empty() ? nullptr : found[0];
  throw name.ambiguous(join(found, " or ", [&](const ResultColumn* column) {
    const NamedRelation* owner = relation_with(*column, relations);
    return (owner ? spell(*owner) + '.' : "") + column->name;
  }));
}

const NamedRelation* Scope::find_relation(std::span<const Identifier> qualifier) const {
  for (const Scope* scope = this; scope; scope = scope->outer_) {
    if (const NamedRelation* relation = scope->names_.find_relation(qualifier)) return relation;
  }
  return nullptr;
}

const NamedRelation& Scope::resolve_relation(std::span<const Identifier> qualifier) const {
  if (const NamedRelation* relation = find_relation(qualifier)) return *relation;
  std::vector<std::string> known;
  for (const Scope* scope = this; scope; scope = scope->outer_) {
    for (const NamedRelation& relation : scope->names_.relations) known.push_back(relation.path.back());
  }
  const std::string wanted = join(qualifier, ".", [](const Identifier& part) { return part.text; });
  throw error(ErrorKind::UnknownTable, "no table named \"{}\" can be seen from here", printable(wanted))
      .at(span_of(qualifier))
      .hint(suggest(qualifier.back().text, known));
}

Scope::Found Scope::within_open(const NamedRelation& relation, std::span<const Identifier> path) const {
  const ResultColumn* column = path[0].find(relation.columns, &ResultColumn::name);
  if (column && has_fields(columns_.type_of(column->id), path.subspan(1))) return {column, path.subspan(1), &relation};
  if (relation.document) return {&*relation.document, path, &relation};
  relation.require_all_columns();
  return {nullptr, {}, &relation};
}

std::optional<Scope::Found> Scope::find_path(std::span<const Identifier> path) const {
  const std::vector<const ResultColumn*> columns = path[0].matches(names_.columns, &ResultColumn::name);
  std::vector<Claim> claims;
  std::vector<const NamedRelation*> relations;
  for (const ResultColumn* column : columns) {
    const NamedRelation* relation = relations.emplace_back(relation_with(*column, names_.relations));
    claims.push_back({relation ? spell(*relation) : "", relation && relation->is_open,
                      has_fields(columns_.type_of(column->id), path.subspan(1))});
  }
  for (const NamedRelation& relation : names_.relations) {
    if (!relation.is_open || std::ranges::count(relations, &relation) > 0) continue;
    if (!relation.document && std::ranges::none_of(claims, &Claim::has_path)) relation.require_all_columns();
    // Where all its keys are known, it leaves a name that it lacks to the levels around it.
    if (!relation.document && outer_ && outer_->has_column(path[0])) continue;
    relations.push_back(&relation);
    claims.push_back({spell(relation), true});
  }
  const std::optional<size_t> owner = owner_of(path, claims);
  if (owner && claims[*owner].is_open) return within_open(*relations[*owner], path);
  return columns.empty() ? std::nullopt : std::optional(Found{columns[owner.value_or(0)], path.subspan(1)});
}

bool Scope::has_column(const Identifier& name) const {
  return !name.matches(names_.columns, &ResultColumn::name).empty() || (outer_ && outer_->has_column(name));
}

Scope::Found Scope::resolve(std::span<const Identifier> path) const {
  for (size_t parts = path.size() - 1; parts > 0; --parts) {
    if (const NamedRelation* relation = find_relation(path.first(parts))) {
      // In `unnest(orders) o`, the one column has the relation's name, and `o.total` is a field of it.
      const bool is_its_column =
          parts == 1 && relation->columns.size() == 1 && relation->columns[0].name == path[0].text;
      if (is_its_column && !path[1].find(relation->columns, &ResultColumn::name))
        return {relation->columns.data(), path.subspan(1)};
      // A relation that lacks the column leaves the path to a column that has the relation's name.
      if (parts == 1 && has_column(path[0]) && !path[1].find(relation->columns, &ResultColumn::name)) break;
      if (relation->is_open) return within_open(*relation, path.subspan(parts));
      return {&column_of(*relation, path[parts]), path.subspan(parts + 1)};
    }
  }
  for (const Scope* scope = this; scope; scope = scope->outer_) {
    if (const std::optional<Found> found = scope->find_path(path)) return *found;
  }
  if (path.size() == 1 && names_.relations.size() == 1 && path[0].find(names_.relations[0].hidden, &ResultColumn::name))
    return {&column_of(names_.relations[0], path[0])};
  if (path.size() > 1) resolve_relation(path.first(path.size() - 1));
  throw unknown_column(path[0]);
}

const NamedRelation* Scope::find_row(std::span<const Identifier> path) const {
  const NamedRelation* relation = path.size() == 1 ? find_relation(path) : nullptr;
  for (const Scope* scope = this; scope && relation; scope = scope->outer_) {
    if (scope->names_.find_column(path[0])) return nullptr;
  }
  if (relation && !relation->document) relation->require_all_columns();
  return relation;
}

Error Scope::unknown_column(const Identifier& name) const {
  std::vector<std::string> known;
  for (const Scope* scope = this; scope; scope = scope->outer_) add_names(scope->names_.columns, known);
  const std::string owner = names_.relations.size() == 1 ? spell(names_.relations[0]) + " has" : "there is";
  return error(ErrorKind::UnknownColumn, "{} no column \"{}\"", owner, printable(name.text))
      .at(name.span)
      .hint(suggest(name.text, known));
}

}  // namespace weft
