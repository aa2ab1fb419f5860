#pragma once

#include "frontend/sql/syntax.hpp"

namespace weft::sql {

/// The tables that a statement reads by name, anywhere within it, but for those that have the name of a WITH query.
std::vector<const PgQuery__RangeVar*> tables_named_in(const Node& statement);

}  // namespace weft::sql
