#pragma once

#include "sources/system/snapshot.hpp"

// Between the numbers of things in the catalog and their names, and their definitions as SQL.
namespace weft::system {

/// The schemas of the search path that exist.
std::vector<const Namespace*> schemas_in_path(Snapshot& snapshot);
/// Whether its bare name means it.
bool is_visible(Snapshot& snapshot, const Relation& relation);

/// The OID that a text stands for, if there is such a thing. Digits stand for themselves.
std::optional<int64_t> find_oid(Snapshot& snapshot, Guise guise, std::string_view text);
/// The same, where it is an error if there is none.
int64_t oid_of(Snapshot& snapshot, Guise guise, std::string_view text);
/// The digits, if there is nothing of this number.
std::string name_of(Snapshot& snapshot, Guise guise, int64_t oid);

/// The names of a key's columns, each quoted if need be.
std::vector<std::string> key_names(Snapshot& snapshot, Object key);
/// With `is_short`, a table whose bare name means it goes by that.
std::string index_definition(Snapshot& snapshot, Object key, bool is_short);
std::string view_statement(const LocalObject& view);
std::string view_query(const LocalObject& view);

}  // namespace weft::system
