#pragma once

#include "sources/sqlite/callbacks.hpp"

namespace weft::sqlite {

/// Null if there is no such table or view.
TablePtr load_table(Source& source, const Database& database, TablePath path, KnownColumns& known);

TablePtr describe_query(Source& source, const Database& database, const std::string& query);

std::vector<std::string> list_tables(const Database& database);

}  // namespace weft::sqlite
