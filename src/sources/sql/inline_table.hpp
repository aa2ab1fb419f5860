#pragma once

#include "sources/sql/select.hpp"

namespace weft {

/// A SELECT of the `needed` columns from rows that are written into the request. Nothing if a value has no literal.
std::optional<Select> inline_table(const Values& values, const ColumnSet& needed, const Dialect& dialect,
                                   SelectWriter& writer, ExprFactory& make);

}  // namespace weft
