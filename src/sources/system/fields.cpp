#include "sources/system/fields.hpp"

#include <cmath>

#include "sources/system/names.hpp"
#include "sources/system/routines.hpp"
#include "types/postgres_type.hpp"

namespace weft::system {
namespace {

using At = const Item&;

const Relation& relation(At at) { return *at.object.relation; }
bool is_key(At at) { return at.object.key > 0; }
bool is_primary(At at) { return at.object.key == 1; }

template <size_t Value>
Cell for_each_key_column(At at) {
  return array_of(at.snapshot->key_columns(at.object), [](size_t) { return Value; });
}

Cell estimated_rows(At at) {
  const std::optional<double> rows = relation(at).is_view() ? std::nullopt : at.snapshot->details(relation(at)).rows;
  return std::llround(rows.value_or(-1));
}

constexpr auto kOfRelations = std::to_array<Field>({
    {"database", Stage::Schema, [](At at) -> Cell { return at.snapshot->session().identity().database; }},
    {"user", Stage::Schema, [](At at) -> Cell { return at.snapshot->session().identity().user; }},
    {"zero", Stage::Row, [](At) -> Cell { return 0; }},
    {"blank", Stage::Row, [](At) -> Cell { return " "; }},
    {"schema", Stage::Schema, [](At at) -> Cell { return at.schema->name; }},
    {"schema_oid", Stage::Schema, [](At at) -> Cell { return at.schema->oid; }},

    {"oid", Stage::Listing, [](At at) -> Cell { return at.object.oid(); }},
    {"name", Stage::Listing, [](At at) -> Cell { return at.object.name(); }},
    {"table_oid", Stage::Listing, [](At at) -> Cell { return relation(at).oid; }},
    {"table", Stage::Listing, [](At at) -> Cell { return relation(at).name; }},
    {"kind", Stage::Listing, [](At at) -> Cell { return is_key(at)               ? "i"
                                                        : relation(at).is_view() ? "v"
                                                                                 : "r"; }},
    {"method", Stage::Listing, [](At at) -> Cell { return is_key(at)               ? 403
                                                          : relation(at).is_view() ? 0
                                                                                   : 2; }},
    {"table_type", Stage::Listing, [](At at) -> Cell { return relation(at).is_view() ? "VIEW" : "BASE TABLE"; }},
    {"is_insertable", Stage::Listing,
     [](At at) -> Cell { return relation(at).local && !relation(at).is_view() ? "YES" : "NO"; }},
    {"may_have_keys", Stage::Listing, [](At at) -> Cell { return !is_key(at) && relation(at).may_have_keys(); }},
    {"view_statement", Stage::Listing, [](At at) -> Cell { return view_statement(*relation(at).local); }},
    {"view_query", Stage::Listing, [](At at) -> Cell { return view_query(*relation(at).local); }},
    {"is_primary", Stage::Listing, [](At at) -> Cell { return is_primary(at); }},
    {"key_letter", Stage::Listing, [](At at) -> Cell { return is_primary(at) ? "p" : "u"; }},
    {"key_type", Stage::Listing, [](At at) -> Cell { return is_primary(at) ? "PRIMARY KEY" : "UNIQUE"; }},

    {"rows", Stage::LookUp, estimated_rows},
    {"width", Stage::LookUp,
     [](At at) -> Cell {
       return is_key(at) ? at.snapshot->key_columns(at.object).size()
                         : at.snapshot->details(relation(at)).columns.size();
     }},
    {"key_columns", Stage::LookUp,
     [](At at) -> Cell { return array_of(at.snapshot->key_columns(at.object), [](size_t i) { return i + 1; }); }},
    {"key_zeros", Stage::LookUp, for_each_key_column<0>},
    {"key_classes", Stage::LookUp, for_each_key_column<10'000>},
    {"index_definition", Stage::LookUp, [](At at) -> Cell { return index_definition(*at.snapshot, at.object, false); }},
});

Cell of_decimal(At at, int value) {
  return at.column->type.id() == TypeId::Decimal && at.column->type != oid_mark() ? Cell(value) : Cell();
}

Cell dimensions(At at) {
  int count = 0;
  for (const Type* type = &at.column->type; type->id() == TypeId::List; type = &type->element()) ++count;
  return count;
}

Cell time_precision(At at) {
  const TypeId type = at.column->type.id();
  return type < TypeId::Date || type > TypeId::Interval ? Cell() : Cell(type == TypeId::Date ? 0 : 6);
}

constexpr auto kOfColumns = std::to_array<Field>({
    {"column", Stage::Row, [](At at) -> Cell { return at.column->name; }},
    {"position", Stage::Row, [](At at) -> Cell { return at.position; }},
    {"column_type", Stage::Row, [](At at) -> Cell { return at.type; }},
    {"modifier", Stage::Row, [](At at) -> Cell { return postgres_type_of(at.column->type).modifier; }},
    {"dimensions", Stage::Row, dimensions},
    {"not_null", Stage::Row, [](At at) -> Cell { return at.column->not_null && !is_key(at); }},
    {"is_nullable", Stage::Row, [](At at) -> Cell { return at.column->not_null ? "NO" : "YES"; }},
    {"standard_type", Stage::Row, [](At at) -> Cell { return standard_name(at.column->type); }},
    {"precision", Stage::Row, [](At at) { return of_decimal(at, at.column->type.precision()); }},
    {"radix", Stage::Row, [](At at) { return of_decimal(at, 10); }},
    {"scale", Stage::Row, [](At at) { return of_decimal(at, at.column->type.scale()); }},
    {"time_precision", Stage::Row, time_precision},
});

const SystemType& type(At at) { return *find_system_type(at.type); }
bool is_array(At at) { return type(at).oid != at.type; }
int length(At at) { return is_array(at) ? -1 : type(at).length; }

Cell routine_to(At at, const std::string& verb) {
  return find_routine(is_array(at) ? "array_" + verb : type(at).routine(verb))->oid;
}

Cell alignment(At at) {
  const int bytes = type(at).length;
  if (bytes == 8 || type(at).name == "interval") return "d";
  return is_array(at) || bytes == 4 || bytes == -1 ? "i" : bytes == 2 ? "s" : "c";
}

Cell element(At at) {
  if (is_array(at)) return type(at).oid;
  return type(at).guise == Guise::Vector ? find_system_type(type(at).name == "oidvector" ? "oid" : "int2")->oid : 0;
}

Cell is_preferred(At at) {
  constexpr auto kNames = std::to_array<std::string_view>({"bool", "text", "oid", "float8", "timestamptz", "interval"});
  return !is_array(at) && std::ranges::count(kNames, type(at).name) > 0;
}

constexpr auto kOfTypes = std::to_array<Field>({
    {"type_oid", Stage::Row, [](At at) -> Cell { return at.type; }},
    {"type_name", Stage::Row, [](At at) -> Cell { return (is_array(at) ? "_" : "") + std::string(type(at).name); }},
    {"column_length", Stage::Row, [](At at) -> Cell { return length(at); }},
    {"is_by_value", Stage::Row, [](At at) -> Cell { return length(at) > 0 && 8 % length(at) == 0; }},
    {"alignment", Stage::Row, alignment},
    {"storage", Stage::Row,
     [](At at) -> Cell { return length(at) != -1                              ? "p"
                                : !is_array(at) && type(at).name == "numeric" ? "m"
                                                                              : "x"; }},
    {"collation", Stage::Row, [](At at) -> Cell { return type(at).collation(); }},
    {"type_kind", Stage::Row,
     [](At at) -> Cell { return type(at).is_pseudo() && (!is_array(at) || type(at).name == "record") ? "p" : "b"; }},
    {"category", Stage::Row, [](At at) -> Cell { return std::string(1, is_array(at) ? 'A' : type(at).category); }},
    {"is_preferred", Stage::Row, is_preferred},
    {"element", Stage::Row, element},
    {"array", Stage::Row, [](At at) -> Cell { return is_array(at) ? 0 : type(at).array_oid; }},
    {"input", Stage::Row, [](At at) { return routine_to(at, "in"); }},
    {"output", Stage::Row, [](At at) { return routine_to(at, "out"); }},
    {"receive", Stage::Row, [](At at) { return routine_to(at, "recv"); }},
    {"send", Stage::Row, [](At at) { return routine_to(at, "send"); }},
});

const Routine& routine(At at) { return routines()[at.position]; }

constexpr auto kOfRoutinesAndSettings = std::to_array<Field>({
    {"routine_oid", Stage::Row, [](At at) -> Cell { return routine(at).oid; }},
    {"routine", Stage::Row, [](At at) -> Cell { return routine(at).name; }},
    {"routine_kind", Stage::Row, [](At at) -> Cell { return routine(at).is_aggregate ? "a" : "f"; }},
    {"is_strict", Stage::Row, [](At at) -> Cell { return routine(at).is_strict; }},
    {"volatility", Stage::Row, [](At at) -> Cell { return routine(at).is_volatile ? "v" : "s"; }},
    {"arity", Stage::Row, [](At at) -> Cell { return routine(at).arguments.size(); }},
    {"result", Stage::Row, [](At at) -> Cell { return routine(at).result; }},
    {"arguments", Stage::Row, [](At at) -> Cell { return array_of(routine(at).arguments, std::identity()); }},

    {"setting_name", Stage::Row, [](At at) -> Cell { return at.setting->name; }},
    {"setting", Stage::Row, [](At at) -> Cell { return at.setting->setting; }},
    {"unit", Stage::Row, [](At at) { return at.setting->unit.empty() ? Cell() : Cell(at.setting->unit); }},
    {"description", Stage::Row, [](At at) -> Cell { return at.setting->description; }},
    {"context", Stage::Row, [](At at) -> Cell { return at.setting->is_fixed ? "internal" : "user"; }},
    {"setting_type", Stage::Row, [](At at) -> Cell { return at.setting->type; }},
});

}  // namespace

const Field& field_named(std::string_view name) {
  using Fields = std::span<const Field>;
  for (const Fields fields : std::array<Fields, 4>{kOfRelations, kOfColumns, kOfTypes, kOfRoutinesAndSettings}) {
    if (const auto found = std::ranges::find(fields, name, &Field::name); found != fields.end()) return *found;
  }
  unreachable("a catalog column of no field");
}

}  // namespace weft::system
