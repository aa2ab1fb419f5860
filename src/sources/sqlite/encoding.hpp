#pragma once

#include <sqlite3.h>

#include "vector/column.hpp"

// How Weft's values are held while SQLite computes with them, so that it compares them rightly. Booleans, times and
// decimals of up to 18 digits are the integers that they are in Weft. Other exact numbers are text, under the collation
// `weft_number`. A float that is NaN is text too, which SQLite sorts after all numbers.
namespace weft::sqlite {

bool can_encode(const Type& type);
/// Whether values of the type are integers there.
bool is_encoded_as_integer(const Type& type);

void give(sqlite3_context* context, const Column& values, size_t row);
void take(sqlite3_value* value, Column& column, size_t row);

/// `weft_number`, and `weft_text`, which orders by code point in any encoding.
void add_collations(sqlite3* database);

}  // namespace weft::sqlite
