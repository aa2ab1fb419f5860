#include "sources/sqlite/values.hpp"

#include <cfloat>

#include "base/text.hpp"
#include "types/calendar_text.hpp"
#include "types/scalar_text.hpp"
#include "vector/value_text.hpp"

namespace weft::sqlite {
namespace {

Type decimal_type(std::string_view declaration) {
  const size_t open = declaration.find('(');
  const size_t close = declaration.find(')');
  if (open == std::string_view::npos || close == std::string_view::npos) return TypeId::Numeric;
  const size_t comma = std::min(declaration.find(','), close);
  int64_t precision = 0;
  int64_t scale = 0;
  parse_integer(declaration.substr(open + 1, comma - open - 1), precision);
  if (comma < close) parse_integer(declaration.substr(comma + 1, close - comma - 1), scale);
  const bool is_fixed = precision >= 1 && precision <= Type::kMaxPrecision && scale >= 0 && scale <= precision;
  return is_fixed ? Type::decimal(static_cast<int>(precision), static_cast<int>(scale)) : TypeId::Numeric;
}

bool store_exactly(const Numeric& number, Column& column, size_t row) {
  return store_number(number, column, row) == Fault::None && column.number(row) == number;
}

bool store_integer(int64_t value, Column& column, size_t row) {
  switch (column.type().id()) {
    case TypeId::BigInt: column.values<int64_t>()[row] = value; return true;
    case TypeId::Boolean: column.values<bool>()[row] = value != 0; return value == 0 || value == 1;
    case TypeId::Double:
      column.values<double>()[row] = static_cast<double>(value);
      return static_cast<Int128>(static_cast<double>(value)) == value;
    default: return column.type().is_exact() && store_exactly({value}, column, row);
  }
}

/// SQLite keeps 15 digits of a decimal that it stores as a float.
bool store_float(double value, Column& column, size_t row) {
  if (column.type().id() == TypeId::Double) {
    column.values<double>()[row] = value;
    return true;
  }
  Numeric number;
  return column.type().is_exact() && !column.type().is_integer() &&
         from_double(value, DBL_DIG, number) == Fault::None && store_exactly(number, column, row);
}

bool store_text(std::string_view text, Column& column, size_t row) {
  if (find_invalid_utf8(text) != std::string_view::npos || column.type().is_number()) return false;
  WrittenInstant instant;
  if (column.type().is_instant()) {
    // SQLite's own dates start with the year, and its times are in UTC unless they have an offset.
    if (text.find('-') != 4 || parse_instant(text, DateOrder::MonthFirst, instant) != Fault::None) return false;
    column.values<int64_t>()[row] = instant.day;
    if (column.type().id() == TypeId::Date) return instant.time.value_or(0) == 0;
    return instant.to_timestamp(true, column.values<int64_t>()[row]) == Fault::None;
  }
  return parse_value(text, column, row) == Fault::None;
}

}  // namespace

std::string_view bytes_of(sqlite3_value* value) {
  const void* bytes = sqlite3_value_type(value) == SQLITE_BLOB ? sqlite3_value_blob(value) : sqlite3_value_text(value);
  return {static_cast<const char*>(bytes), static_cast<size_t>(sqlite3_value_bytes(value))};
}

std::optional<Type> declared_type(std::string_view declaration) {
  const std::string name = upper_case(declaration);
  const auto has = [&](std::string_view part) { return name.find(part) != std::string::npos; };
  // First SQLite's own rules of affinity, in their order.
  if (has("INT")) return has("POINT") || has("INTERVAL") ? std::nullopt : std::optional<Type>(TypeId::BigInt);
  if (has("CHAR") || has("CLOB") || has("TEXT")) return TypeId::Text;
  if (has("BLOB")) return TypeId::Bytes;
  if (has("REAL") || has("FLOA") || has("DOUB")) return TypeId::Double;
  if (name.starts_with("DEC") || name.starts_with("NUMERIC")) return decimal_type(name);
  if (name.starts_with("BOOL")) return TypeId::Boolean;
  if (name.starts_with("TIMESTAMP") || name.starts_with("DATETIME"))
    return has("TZ") || has("WITH TIME") ? TypeId::TimestampTz : TypeId::Timestamp;
  if (name == "DATE") return TypeId::Date;
  if (name == "TIME") return TypeId::Time;
  return name == "JSON" ? std::optional<Type>(TypeId::Json) : std::nullopt;
}

bool store_value(sqlite3_value* value, Column& column, size_t row) {
  const int storage = sqlite3_value_type(value);
  const TypeId type = column.type().id();
  if (storage == SQLITE_NULL) {
    column.set_null(row);
    return true;
  }
  if (type == TypeId::Bytes) {
    column.set_text(row, bytes_of(value));
    return true;
  }
  if (storage == SQLITE_BLOB) return false;
  if (storage == SQLITE_TEXT || type == TypeId::Text || type == TypeId::Json)
    return store_text(bytes_of(value), column, row);
  return storage == SQLITE_INTEGER ? store_integer(sqlite3_value_int64(value), column, row)
                                   : store_float(sqlite3_value_double(value), column, row);
}

std::string describe(sqlite3_value* value) {
  const int storage = sqlite3_value_type(value);
  if (storage == SQLITE_BLOB) return "a blob";
  return storage == SQLITE_TEXT ? quote(abbreviate(bytes_of(value)), '\'') : std::string(bytes_of(value));
}

}  // namespace weft::sqlite
