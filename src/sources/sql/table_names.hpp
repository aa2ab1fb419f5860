#pragma once

#include "catalog/source.hpp"

namespace weft {

/// The one of a database's tables that `table` or `schema.table` names, or null.
template <class Item, class SchemaOf, class NameOf>
const Item* meant_among(TablePath path, std::vector<const Item*> tables, SchemaOf schema_of, NameOf name_of) {
  const auto keep = [&](const Identifier& part, auto text_of) {
    std::vector<const Item*> kept;
    for (const Item* const* each : part.matches(tables, text_of)) kept.push_back(*each);
    tables = std::move(kept);
  };
  if (path.size() == 2) keep(path[0], schema_of);
  keep(path.back(), name_of);
  if (tables.size() < 2) return tables.empty() ? nullptr : tables[0];
  throw path.back().ambiguous(join(tables, " or ", [&](const Item* each) {
    const std::string& schema = std::invoke(schema_of, each);
    return (schema.empty() ? "" : schema + '.') + std::invoke(name_of, each);
  }));
}

template <class Item, class SchemaOf, class NameOf>
const Item* meant_by(TablePath path, const std::vector<Item>& all, SchemaOf schema_of, NameOf name_of) {
  std::vector<const Item*> tables;
  tables.reserve(all.size());
  for (const Item& each : all) tables.push_back(&each);
  return meant_among(path, std::move(tables), schema_of, name_of);
}

}  // namespace weft
