#include "sources/odbc/values.hpp"

#include <cstring>

#include "vector/value_text.hpp"

namespace weft::odbc {
namespace {

bool is_wide(SQLSMALLINT type) { return type == SQL_WCHAR || type == SQL_WVARCHAR || type == SQL_WLONGVARCHAR; }

std::string from_utf16(std::string_view bytes) {
  std::u16string units(bytes.size() / 2, 0);
  std::memcpy(units.data(), bytes.data(), 2 * units.size());
  std::string text;
  for (size_t i = 0; i < units.size(); ++i) {
    int32_t code_point = units[i];
    if ((code_point & 0xFC00) == 0xD800 && i + 1 < units.size())
      code_point = 0x10000 + ((code_point & 0x3FF) << 10) + (units[++i] & 0x3FF);
    append_code_point(code_point, text);
  }
  return text;
}

}  // namespace

/// Databases differ on an empty text, on backslashes, and on the encoding of a statement.
Sql CautiousDialect::literal(const Column& values, size_t row, bool is_compared) const {
  if (!is_compared) return std::nullopt;
  if (values.type().is_exact()) return number_literal(values, row);
  if (values.type() != TypeId::Text && values.type() != TypeId::Date) return std::nullopt;
  const std::string text = value_text(values, row);
  if (values.type() == TypeId::Date)
    return text.size() == std::size("2031-01-01") - 1 ? Sql(fmt::format("{{d '{}'}}", text)) : std::nullopt;
  const bool is_plain =
      !text.empty() && std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '\\'; });
  return is_plain ? Sql(quote(text, '\'')) : std::nullopt;
}

Agreement CautiousDialect::agreement(const Type& type) const {
  return type.is_exact() || type == TypeId::Date ? Agreement::Order : Agreement::None;
}

/// Drivers guess at sizes that the database does not have, so numbers get the widest types.
Type type_of(const ResultField& field) {
  switch (field.type) {
    case SQL_BIT: return TypeId::Boolean;
    case SQL_TINYINT:
    case SQL_SMALLINT:
    case SQL_INTEGER: return TypeId::BigInt;
    case SQL_BIGINT: return field.is_unsigned ? TypeId::Numeric : TypeId::BigInt;
    case SQL_DECIMAL:
    case SQL_NUMERIC: return TypeId::Numeric;
    case SQL_REAL: return TypeId::Real;
    case SQL_FLOAT:
    case SQL_DOUBLE: return TypeId::Double;
    case SQL_TYPE_DATE: return TypeId::Date;
    case SQL_TYPE_TIME: return TypeId::Time;
    case SQL_TYPE_TIMESTAMP: return TypeId::Timestamp;
    case SQL_GUID: return TypeId::Uuid;
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY: return TypeId::Bytes;
    default: return field.type_name == "bool" ? TypeId::Boolean : TypeId::Text;  // PostgreSQL's driver calls it a text
  }
}

RemoteColumn treatment_of(const ResultField& field, const Session& session) {
  const Type type = type_of(field);
  // Drivers call many things VARCHAR that cannot be compared with any text.
  const bool is_searchable =
      (field.type == SQL_VARCHAR || field.type == SQL_WVARCHAR) && field.type_name.find("varchar") != std::string::npos;
  const Agreement exact = CautiousDialect().agreement(type);
  return {.name = session.quoted(field.name),
          .value = exact == Agreement::Order ? "{}" : "",
          .exact = exact,
          .superset = is_searchable ? Agreement::Equality : Agreement::None,
          .collation = is_searchable ? field.name : ""};
}

SQLSMALLINT c_type_for(const ResultField& field, const Type& type) {
  if (type == TypeId::Bytes) return SQL_C_BINARY;
  if (type.is_float()) return SQL_C_DOUBLE;
  return is_wide(field.type) ? SQL_C_WCHAR : SQL_C_CHAR;
}

bool store_field(const ResultField& field, std::optional<std::string>& value, Column& column, size_t row) {
  if (!value) {
    column.set_null(row);
    return true;
  }
  const Type& type = column.type();
  std::string& bytes = *value;
  if (type.is_float()) {
    double number = 0;
    std::memcpy(&number, bytes.data(), std::min(bytes.size(), sizeof number));
    column.values<double>()[row] = type == TypeId::Real ? static_cast<float>(number) : number;
  } else if (type == TypeId::Bytes) {
    column.set_text(row, bytes);
  } else {
    if (is_wide(field.type)) bytes = from_utf16(bytes);
    if (field.type == SQL_CHAR || field.type == SQL_WCHAR) bytes.erase(bytes.find_last_not_of(' ') + 1);
    return find_invalid_utf8(bytes) == std::string::npos && parse_value(bytes, column, row) == Fault::None;
  }
  return true;
}

}  // namespace weft::odbc
