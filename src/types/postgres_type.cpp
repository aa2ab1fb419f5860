#include "types/postgres_type.hpp"

#include <algorithm>
#include <array>

namespace weft {
namespace {

/// Where two have the same id, the first is the one that Weft gives.
constexpr auto kTypes = std::to_array<PostgresType>({
    {TypeId::Boolean, 16, 1000, 1, "bool"},
    {TypeId::Bytes, 17, 1001, -1, "bytea"},
    {TypeId::BigInt, 20, 1016, 8, "int8"},
    {TypeId::SmallInt, 21, 1005, 2, "int2"},
    {TypeId::Integer, 23, 1007, 4, "int4"},
    {TypeId::Text, 25, 1009, -1, "text"},
    {TypeId::Json, 114, 199, -1, "json"},
    {TypeId::Real, 700, 1021, 4, "float4"},
    {TypeId::Double, 701, 1022, 8, "float8"},
    {TypeId::Text, 1043, 1015, -1, "varchar"},
    {TypeId::Date, 1082, 1182, 4, "date"},
    {TypeId::Time, 1083, 1183, 8, "time"},
    {TypeId::Timestamp, 1114, 1115, 8, "timestamp"},
    {TypeId::TimestampTz, 1184, 1185, 8, "timestamptz"},
    {TypeId::Interval, 1186, 1187, 16, "interval"},
    {TypeId::Numeric, 1700, 1231, -1, "numeric"},
    {TypeId::Uuid, 2950, 2951, 16, "uuid"},
    {TypeId::Jsonb, 3802, 3807, -1, "jsonb"},
});

constexpr PostgresColumnType kOid{26, 4, -1};
constexpr PostgresColumnType kOidArray{1028, -1, -1};

/// A modifier counts the four bytes of a length too.
constexpr int kModifierBase = 4;
constexpr int kPrecisionUnit = 0x10000;

}  // namespace

std::span<const PostgresType> postgres_types() { return kTypes; }

Type oid_mark() { return Type::decimal(Type::kMaxPrecision + 1, 0); }

PostgresColumnType postgres_type_of(const Type& type) {
  const Type* element = &type;
  while (element->id() == TypeId::List) element = &element->element();
  if (*element == oid_mark()) return element == &type ? kOid : kOidArray;
  const bool is_decimal = element->id() == TypeId::Decimal;
  const auto* found = std::ranges::find(kTypes, is_decimal ? TypeId::Numeric : element->id(), &PostgresType::id);
  if (found == kTypes.end()) found = std::ranges::find(kTypes, TypeId::Text, &PostgresType::id);
  const int32_t modifier = is_decimal ? (element->precision() * kPrecisionUnit) + element->scale() + kModifierBase : -1;
  return element == &type ? PostgresColumnType{found->oid, found->length, modifier}
                          : PostgresColumnType{found->array_oid, -1, modifier};
}

std::optional<Type> type_for_oid(int64_t oid, int64_t modifier) {
  const auto* found = std::ranges::find(kTypes, oid, &PostgresType::oid);
  if (found == kTypes.end()) return std::nullopt;
  if (found->id != TypeId::Numeric || modifier < kModifierBase) return found->id;
  // A negative scale reads as a large one here, and so gives a `numeric` too.
  const auto precision = static_cast<int>((modifier - kModifierBase) / kPrecisionUnit);
  const auto scale = static_cast<int>((modifier - kModifierBase) % kPrecisionUnit);
  return precision <= Type::kMaxPrecision && scale <= precision ? Type::decimal(precision, scale) : TypeId::Numeric;
}

}  // namespace weft
