#include "sources/trino/types.hpp"

#include "types/scalar_text.hpp"

namespace weft::trino {
namespace {

using enum TypeId;

struct Counterpart {
  std::string_view kind;
  TypeId type;
  Agreement exact = Agreement::Order;
  std::string_view value = "{}";  // empty for one that is only read
};

constexpr auto kCounterparts = std::to_array<Counterpart>({
    {"boolean", Boolean},
    {"tinyint", SmallInt, Agreement::Order, "CAST({} AS smallint)"},
    {"smallint", SmallInt},
    {"integer", Integer},
    {"bigint", BigInt},
    {"decimal", Decimal},
    {"number", Numeric, Agreement::None, ""},
    {"real", Real, Agreement::None},
    {"double", Double, Agreement::None},
    {"varchar", Text},
    {"char", Text, Agreement::Order, "trim(TRAILING ' ' FROM CAST({} AS varchar))"},
    {"varbinary", Bytes},
    {"date", Date},
    {"time", Time},
    {"timestamp", Timestamp},
    {"timestamp with time zone", TimestampTz},
    {"uuid", Uuid, Agreement::Equality},
    {"interval day to second", Interval, Agreement::None, ""},
    {"interval year to month", Interval, Agreement::None, ""},
    {"json", Json, Agreement::None, ""},
});

Counterpart counterpart_of(std::string_view kind) {
  const auto* found = std::ranges::find(kCounterparts, kind, &Counterpart::kind);
  return found == kCounterparts.end() ? Counterpart{kind, Text, Agreement::None, ""} : *found;
}

Error malformed() { return {ErrorKind::BadData, "it describes a column in a way that is not Trino's"}; }

const JsonNode& required(const JsonNode& object, std::string_view key) {
  if (const JsonNode* found = member(object, key)) return *found;
  throw malformed();
}

TrinoColumn column_of(std::string_view name, const JsonNode& signature) {
  TrinoColumn column{std::string(name), std::string(required(signature, "rawType").text)};
  for (const JsonNode& argument : required(signature, "arguments")) {
    const JsonNode& value = required(argument, "value");
    if (int64_t size = 0; value.kind == JsonNode::Kind::Number && parse_integer(value.text, size) == Fault::None) {
      column.sizes.push_back(static_cast<int>(size));
    } else if (const JsonNode* type = member(value, "typeSignature")) {
      const JsonNode* field = member(value, "fieldName");
      column.parts.push_back(
          column_of(field ? text_at(*field, "name") : fmt::format("f{}", column.parts.size() + 1), *type));
    } else {
      column.parts.push_back(column_of("", value));
    }
  }
  const std::vector<int>& sizes = column.sizes;
  const bool is_decimal =
      sizes.size() == 2 && sizes[0] >= std::max(1, sizes[1]) && sizes[0] <= Type::kMaxPrecision && sizes[1] >= 0;
  if ((column.kind == "decimal" && !is_decimal) || (column.kind == "array" && column.parts.size() != 1) ||
      (column.kind == "map" && column.parts.size() != 2))
    throw malformed();
  return column;
}

bool has_zones(const TrinoColumn& column) {
  return column.kind == "timestamp with time zone" || std::ranges::any_of(column.parts, has_zones);
}

/// Trino prints an instant as a local time of its zone, which in the autumn can stand for two.
std::string in_utc(const TrinoColumn& column, const std::string& value) {
  if (!has_zones(column)) return value;
  if (column.kind == "array") return fmt::format("transform({}, x -> {})", value, in_utc(column.parts[0], "x"));
  if (column.kind == "map") {
    return fmt::format("transform_keys(transform_values({}, (k, v) -> {}), (k, v) -> {})", value,
                       in_utc(column.parts[1], "v"), in_utc(column.parts[0], "k"));
  }
  if (column.kind != "row") return fmt::format("at_timezone({}, 'UTC')", value);
  std::vector<std::string> fields;
  for (const TrinoColumn& field : column.parts)
    fields.push_back(in_utc(field, fmt::format("r[{}]", fields.size() + 1)));
  return fmt::format("transform(ARRAY[{}], r -> if(r IS NOT NULL, ROW({})))[1]", value, join(fields, ", "));
}

}  // namespace

Type TrinoColumn::type() const {
  if (kind == "decimal") return Type::decimal(sizes[0], sizes[1]);
  if (kind == "array") return Type::list(parts[0].type());
  if (kind == "map") return Type::list(Type::structure({{"key", parts[0].type()}, {"value", parts[1].type()}}));
  if (kind != "row") return counterpart_of(kind).type;
  std::vector<Field> fields;
  for (const TrinoColumn& part : parts) fields.push_back({part.name, part.type()});
  return Type::structure(std::move(fields));
}

bool TrinoColumn::is_too_fine() const {
  constexpr int kMicrosecondDigits = 6;
  const TypeId id = counterpart_of(kind).type;
  const bool has_seconds = id == Time || id == Timestamp || id == TimestampTz;
  return (has_seconds && !sizes.empty() && sizes[0] > kMicrosecondDigits) ||
         std::ranges::any_of(parts, &TrinoColumn::is_too_fine);
}

RemoteColumn TrinoColumn::remote(std::string quoted) const {
  const Counterpart counterpart = counterpart_of(kind);
  return {.name = std::move(quoted),
          .selected = in_utc(*this, "{}"),
          .value = is_too_fine() ? "" : std::string(counterpart.value),
          .exact = is_too_fine() ? Agreement::None : counterpart.exact};
}

std::vector<TrinoColumn> columns_in(const JsonNode& list) {
  std::vector<TrinoColumn> columns;
  for (const JsonNode& each : list)
    columns.push_back(column_of(text_at(each, "name"), required(each, "typeSignature")));
  return columns;
}

const JsonNode* member(const JsonNode& object, std::string_view key) {
  for (const JsonNode& value : object) {
    if (value.key == key && value.kind != JsonNode::Kind::Null) return &value;
  }
  return nullptr;
}

std::string_view text_at(const JsonNode& object, std::string_view key) {
  const JsonNode* value = member(object, key);
  return value ? value->text : "";
}

}  // namespace weft::trino
