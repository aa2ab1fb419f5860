#include "sources/sqlite/encoding.hpp"

#include <cmath>

#include "sources/sqlite/values.hpp"
#include "vector/value_text.hpp"

namespace weft::sqlite {
namespace {

std::string_view view(const void* bytes, int size) {
  return {static_cast<const char*>(bytes), static_cast<size_t>(size)};
}

int compare_texts(void* /*unused*/, int a_size, const void* a, int b_size, const void* b) {
  return view(a, a_size).compare(view(b, b_size));
}

int compare_numbers(void* /*unused*/, int a_size, const void* a, int b_size, const void* b) {
  Numeric left;
  Numeric right;
  parse_numeric(view(a, a_size), left);
  parse_numeric(view(b, b_size), right);
  return compare(left, right);
}

void give_text(sqlite3_context* context, std::string_view text) {
  sqlite3_result_text64(context, text.empty() ? "" : text.data(), text.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
}

}  // namespace

bool is_encoded_as_integer(const Type& type) {
  return type.physical() == Physical::Bool || type.physical() == Physical::Int64;
}

bool can_encode(const Type& type) {
  return is_encoded_as_integer(type) || type.is_number() || type == TypeId::Text || type == TypeId::Bytes ||
         type.is_json();
}

void give(sqlite3_context* context, const Column& values, size_t row) {
  const Type& type = values.type();
  if (values.is_null(row)) return sqlite3_result_null(context);
  if (type == TypeId::Boolean) return sqlite3_result_int(context, values.at<bool>(row) ? 1 : 0);
  if (is_encoded_as_integer(type)) return sqlite3_result_int64(context, values.at<int64_t>(row));
  if (type.is_float() && !std::isnan(values.at<double>(row)))
    return sqlite3_result_double(context, values.at<double>(row));
  if (type.physical() == Physical::String) {
    const std::string_view bytes = values.text(row);
    if (type != TypeId::Bytes) return give_text(context, bytes);
    return sqlite3_result_blob64(context, bytes.empty() ? "" : bytes.data(), bytes.size(), SQLITE_TRANSIENT);
  }
  const std::string text = value_text(values, row);
  give_text(context, text);
}

void take(sqlite3_value* value, Column& column, size_t row) {
  const int storage = sqlite3_value_type(value);
  if (storage == SQLITE_NULL) {
    column.set_null(row);
  } else if (column.type() == TypeId::Boolean) {
    column.values<bool>()[row] = sqlite3_value_int(value) != 0;
  } else if (is_encoded_as_integer(column.type())) {
    column.values<int64_t>()[row] = sqlite3_value_int64(value);
  } else if (column.type().is_float()) {
    column.values<double>()[row] = storage == SQLITE_TEXT ? std::nan("") : sqlite3_value_double(value);
  } else if (column.type().physical() == Physical::String) {
    column.set_text(row, bytes_of(value));
  } else if (parse_value(bytes_of(value), column, row) != Fault::None) {
    unreachable("number that Weft gave to SQLite");
  }
}

void add_collations(sqlite3* database) {
  sqlite3_create_collation(database, "weft_text", SQLITE_UTF8, nullptr, compare_texts);
  sqlite3_create_collation(database, "weft_number", SQLITE_UTF8, nullptr, compare_numbers);
}

}  // namespace weft::sqlite
