#include "sources/mysql/columns.hpp"

namespace weft::mysql {
namespace {

using enum TypeId;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

/// The database only reads it.
ColumnTreatment opaque(Type type, std::string selected = "{}") {
  return {std::move(type), {.selected = std::move(selected), .value = ""}};
}

/// With a sign, so that a difference can be negative, and with only the digits that it shows.
ColumnTreatment cast_decimal(const Type& type, Agreement superset = Agreement::Order) {
  return {
      type,
      {.value = fmt::format("CAST({{}} AS DECIMAL({}, {}))", type.precision(), type.scale()), .superset = superset}};
}

std::optional<ColumnTreatment> number(const Declaration& column) {
  constexpr int kMostScale = 30;
  const std::string& type = column.type;
  const bool is_unsigned = column.full_type.find("unsigned") != std::string::npos;
  if (type == "tinyint") return {{SmallInt}};
  if (type == "smallint") return {{is_unsigned ? Integer : SmallInt}};
  if (type == "mediumint") return {{Integer}};
  if (type == "int") return {{is_unsigned ? BigInt : Integer}};
  if (type == "bigint") return is_unsigned ? cast_decimal(Type::decimal(20, 0)) : ColumnTreatment{BigInt};
  // Compared with a bare year, 70 would mean 1970.
  if (type == "year") return {{SmallInt, {.value = "CAST({} AS SIGNED)"}}};
  if (type == "bit")
    return column.precision < 64 ? ColumnTreatment{BigInt, {.value = "CAST({} AS SIGNED)"}}
                                 : opaque(Type::decimal(20, 0));
  if (type == "decimal") {
    if (column.precision > Type::kMaxPrecision) return opaque(Numeric);
    const Type decimal = Type::decimal(column.precision, column.scale);
    if (column.scale > kMostScale) return opaque(decimal);
    if (column.is_in_view) return cast_decimal(decimal, Agreement::None);  // it may be a quotient
    return is_unsigned ? cast_decimal(decimal) : ColumnTreatment{decimal};
  }
  if (type != "float" && type != "double") return std::nullopt;
  // One with a stated number of decimals is compared to only that many.
  const TypeId id = type == "float" ? Real : Double;
  return column.full_type.find(',') == std::string::npos ? ColumnTreatment{id} : opaque(id);
}

ColumnTreatment text(const Declaration& column, const Abilities& abilities) {
  constexpr double kLongestSorted = 1000;
  const bool is_utf8 = column.collation.starts_with("utf8mb4");
  const bool is_string = column.type != "enum" && column.type != "set";  // those compare as numbers too
  const bool is_padded = column.type == "char";                          // even where its collation is not
  const bool is_exact = is_string && !is_padded && column.collation == abilities.exact_collation;
  // Without `coalesce`, MySQL converts the first value of a group's `min` or `max` twice.
  const char* converted = abilities.is_mariadb ? "CONVERT({} USING utf8mb4)" : "coalesce(CONVERT({} USING utf8mb4))";
  return {Text,
          {.value = is_utf8 && is_string ? (is_padded ? "concat({})" : "{}") : converted,
           .exact = is_exact ? Agreement::Order : Agreement::None,
           .superset = is_string ? Agreement::Equality : Agreement::None,
           .collation = column.collation,
           .only_ascii = !is_utf8,
           .is_long = column.length > kLongestSorted}};
}

ColumnTreatment by_type(const Declaration& column, const Abilities& abilities) {
  const std::string& type = column.type;
  if (std::optional<ColumnTreatment> known = number(column)) return std::move(*known);
  // A date that does not exist is read as NULL. Adding to it gives that in MariaDB, and in MySQL may give another day.
  if (is_one_of(type, {"date", "datetime", "timestamp"})) {
    return {type == "date" ? Date : (type == "datetime" ? Timestamp : TimestampTz),
            {.value = abilities.is_mariadb ? "({} + INTERVAL 0 DAY)"
                                           : "(CASE WHEN {} + INTERVAL 0 DAY = {} AND year({}) > 0 THEN {} END)",
             .superset = Agreement::Order}};
  }
  if (type == "time") return opaque(Interval);  // it can be negative, or longer than a day
  if (type == "json") return opaque(Json);
  if (type == "uuid") return opaque(Uuid);
  if (type == "vector") return opaque(Bytes, "CAST({} AS BINARY)");  // as text it would be rounded
  if (type.ends_with("binary") || type.ends_with("blob")) return {Bytes, {.is_long = column.length > 1000}};
  if (type.ends_with("char") || type.ends_with("text") || type == "enum" || type == "set")
    return text(column, abilities);
  const bool is_shape =
      type.starts_with("geom") || type.starts_with("multi") || is_one_of(type, {"point", "linestring", "polygon"});
  return opaque(Text, is_shape ? "ST_AsText({})" : "CAST({} AS CHAR)");
}

std::string_view type_of(const MYSQL_FIELD& field) {
  constexpr unsigned kBinaryCharset = 63;
  switch (field.type) {
    case MYSQL_TYPE_TINY: return "tinyint";
    case MYSQL_TYPE_SHORT: return "smallint";
    case MYSQL_TYPE_INT24: return "mediumint";
    case MYSQL_TYPE_LONG: return "int";
    case MYSQL_TYPE_LONGLONG: return "bigint";
    case MYSQL_TYPE_YEAR: return "year";
    case MYSQL_TYPE_BIT: return "bit";
    case MYSQL_TYPE_NEWDECIMAL: return "decimal";
    case MYSQL_TYPE_FLOAT: return "float";
    case MYSQL_TYPE_DOUBLE: return "double";
    case MYSQL_TYPE_DATE: return "date";
    case MYSQL_TYPE_DATETIME: return "datetime";
    case MYSQL_TYPE_TIMESTAMP: return "timestamp";
    case MYSQL_TYPE_TIME: return "time";
    case MYSQL_TYPE_JSON: return "json";
    case MYSQL_TYPE_NULL: return "text";
    default: return field.charsetnr == kBinaryCharset ? "blob" : "text";
  }
}

}  // namespace

Declaration Declaration::of(const MYSQL_FIELD& field) {
  const bool is_unsigned = (field.flags & UNSIGNED_FLAG) != 0;
  Declaration column{field.name, std::string(type_of(field)), is_unsigned ? "unsigned" : "",
                     static_cast<int>(std::min(field.length, 100UL)), static_cast<int>(field.decimals)};
  // The length of a decimal counts its sign and its point.
  if (column.type == "decimal")
    column.precision =
        std::max({1, column.scale, column.precision - (is_unsigned ? 0 : 1) - (column.scale > 0 ? 1 : 0)});
  // MariaDB's JSON and UUID are text with a note.
  for (const mariadb_field_attr_t kind : {MARIADB_FIELD_ATTR_FORMAT_NAME, MARIADB_FIELD_ATTR_DATA_TYPE_NAME}) {
    MARIADB_CONST_STRING note{};
    Libmariadb::get().mariadb_field_attr(&note, &field, kind);
    if (is_one_of({note.str, note.length}, {"json", "uuid"})) column.type.assign(note.str, note.length);
  }
  return column;
}

ColumnTreatment treatment_of(const Declaration& column, const Abilities& abilities) {
  ColumnTreatment treatment = by_type(column, abilities);
  treatment.remote.name = quote(column.name, '`');
  return treatment;
}

}  // namespace weft::mysql
