#include "sources/system/functions.hpp"

#include <cmath>
#include <thread>

#include "sources/system/names.hpp"
#include "sources/system/routines.hpp"
#include "types/scalar_text.hpp"

namespace weft::system {
namespace {

using In = const Call&;

const Identity& identity(In call) { return call.snapshot.session().identity(); }
Cell user(In call) { return identity(call).user; }
Cell database(In call) { return identity(call).database; }
/// For what Weft keeps none of, such as comments, and for what it does not know, such as the bytes of a table.
Cell nothing(In /*call*/) { return {}; }
Cell no(In /*call*/) { return false; }
Object object(In call) { return call.snapshot.object_at(call.number(0)); }

Cell current_schema(In call) {
  const std::vector<const Namespace*> schemas = schemas_in_path(call.snapshot);
  return schemas.empty() ? Cell() : Cell(schemas[0]->name);
}

Cell current_schemas(In call) {
  std::vector<const Namespace*> schemas = schemas_in_path(call.snapshot);
  const Namespace* implicit = call.snapshot.find_schema(kPostgresSchema);
  if (call.flag(0) && std::ranges::count(schemas, implicit) == 0) schemas.insert(schemas.begin(), implicit);
  return array_of(schemas, [](const Namespace* schema) { return schema->name; });
}

Cell names_of(In call) {
  const std::string list = call.text(0);
  const std::string_view oids = std::string_view(list).substr(1, list.size() - 2);
  return array_of(oids.empty() ? std::vector<std::string_view>() : split(oids, ","), [&](std::string_view text) {
    int64_t oid = 0;
    if (parse_integer(text, oid) != Fault::None) return Cell();
    return Cell(name_of(call.snapshot, static_cast<Guise>(call.number(1)), oid));
  });
}

Cell current_setting(In call) {
  try {
    return call.snapshot.session().setting(call.text(0)).text;
  } catch (const Error& failure) {
    if (!call.flag(1) || failure.kind() != ErrorKind::InvalidValue) throw;
    return {};
  }
}

Cell set_config(In call) {
  if (call.text(0).empty()) throw Error(ErrorKind::InvalidValue, "set_config needs the name of a setting");
  try {
    call.snapshot.session().change(call.text(0), call.args[1].text, call.flag(2));
  } catch (const Error& failure) {
    throw failure.kind() == ErrorKind::Usage ? Error(ErrorKind::InvalidValue, failure.message()) : failure;
  }
  return current_setting(call);
}

/// The last argument lists the privileges, of which one is enough.
Cell may(In call) {
  constexpr auto kGranted =
      std::to_array<std::string_view>({"select", "usage", "connect", "execute", "temp", "temporary", "member"});
  const std::string wanted = lower_case(call.text(call.args.size() - 1));
  return std::ranges::any_of(split(wanted, ","),
                             [&](std::string_view each) { return std::ranges::count(kGranted, trim(each)) > 0; });
}

/// `After` arguments follow the one that names the table.
template <size_t After>
Cell may_read(In call) {
  const int64_t oid = oid_of(call.snapshot, Guise::Class, call.text(call.args.size() - 1 - After));
  return call.snapshot.object_at(oid).relation ? may(call) : Cell();
}

Cell may_use_schema(In call) {
  const std::string schema = call.text(call.args.size() - 2);
  if (!call.snapshot.find_schema(schema)) oid_of(call.snapshot, Guise::Schema, schema);
  return may(call);
}

template <Guise Kind>
Cell find(In call) {
  const std::optional<int64_t> oid = find_oid(call.snapshot, Kind, call.text(0));
  return oid ? Cell(*oid) : Cell();
}

Cell index_def(In call) {
  const std::vector<std::string> names = key_names(call.snapshot, object(call));
  const int64_t column = call.number(1);
  if (names.empty()) return {};
  if (column == 0) return index_definition(call.snapshot, object(call), call.flag(2));
  return column > 0 && column <= std::ssize(names) ? names[static_cast<size_t>(column - 1)] : "";
}

Cell constraint_def(In call) {
  const std::vector<std::string> names = key_names(call.snapshot, object(call));
  if (names.empty()) return {};
  return fmt::format("{} ({})", object(call).key == 1 ? "PRIMARY KEY" : "UNIQUE", join(names, ", "));
}

Cell view_def(In call) {
  const Relation* view = call.snapshot.object_at(oid_of(call.snapshot, Guise::Class, call.text(0))).relation;
  return view && view->is_view() ? Cell(view_query(*view->local)) : Cell();
}

Cell arguments_of(In call) {
  const Routine* routine = find_routine(call.number(0));
  const auto spell = [&](int64_t type) { return name_of(call.snapshot, Guise::Type, type); };
  return routine ? Cell(join(routine->arguments, ", ", spell)) : Cell();
}

Cell result_of(In call) {
  const Routine* routine = find_routine(call.number(0));
  return routine ? Cell(name_of(call.snapshot, Guise::Type, routine->result)) : Cell();
}

Cell type_spelling(In call) {
  return format_type(call.number(0), call.args[1].text ? std::optional(call.number(1)) : std::nullopt).value_or("???");
}

/// A unit is kept up to ten times the next.
Cell size_pretty(In call) {
  constexpr auto kUnits = std::to_array<std::string_view>({"bytes", "kB", "MB", "GB", "TB", "PB"});
  constexpr double kStep = 1024;
  double size = std::stod(call.text(0));
  size_t unit = 0;
  for (; unit + 1 < kUnits.size() && std::abs(std::round(size)) >= 10 * kStep; ++unit) size /= kStep;
  return unit == 0 ? call.text(0) + " bytes" : fmt::format("{:.0f} {}", std::round(size), kUnits[unit]);
}

Cell sleep_for(In call) {
  using Seconds = std::chrono::duration<double>;
  constexpr Seconds kNap(0.01);
  const auto start = std::chrono::steady_clock::now();
  const Seconds length(std::stod(call.text(0)));
  for (Seconds left = length; left.count() > 0; left = length - (std::chrono::steady_clock::now() - start)) {
    call.snapshot.cancel().check();
    std::this_thread::sleep_for(std::min(left, kNap));
  }
  return "";
}

constexpr int kUtf8 = 6;

constexpr auto kFunctions = std::to_array<CatalogFunction>({
    {"$oid_of", "ti", "oid",
     [](In call) -> Cell { return oid_of(call.snapshot, static_cast<Guise>(call.number(1)), call.text(0)); }, true},
    {"$name_of", "ii", "text",
     [](In call) -> Cell { return name_of(call.snapshot, static_cast<Guise>(call.number(1)), call.number(0)); }},
    {"$names_of", "ai", "_text", names_of},
    {"to_regclass", "t", "regclass", find<Guise::Class>},
    {"to_regtype", "t", "regtype", find<Guise::Type>},
    {"to_regproc", "t", "regproc", find<Guise::Routine>},
    {"to_regnamespace", "t", "regnamespace", find<Guise::Schema>},
    {"to_regrole", "t", "regrole", find<Guise::Role>},

    {"current_user", "", "name", user},
    {"current_role", "", "name", user},
    {"session_user", "", "name", user},
    {"user", "", "name", user},
    {"current_database", "", "name", database},
    {"current_catalog", "", "name", database},
    {"current_schema", "", "name", current_schema},
    {"current_schemas", "b", "_name", current_schemas},
    {"current_setting", "t|b", "text", current_setting, true},
    {"set_config", "TTB", "text", set_config, true, true},
    {"pg_backend_pid", "", "int4", [](In call) -> Cell { return identity(call).process_id; }},
    {"pg_client_encoding", "", "name",
     [](In call) -> Cell { return call.snapshot.session().setting("client_encoding").text; }},
    {"getdatabaseencoding", "", "name", [](In) -> Cell { return "UTF8"; }},
    {"pg_encoding_to_char", "i", "name",
     [](In call) -> Cell { return call.number(0) == kUtf8 ? "UTF8"
                                  : call.number(0) == 0   ? "SQL_ASCII"
                                                          : ""; }},
    {"pg_char_to_encoding", "t", "int4",
     [](In call) -> Cell { return upper_case(call.text(0)) == "UTF8" ? kUtf8 : -1; }},
    {"inet_server_addr", "", "text", nothing},
    {"inet_server_port", "", "int4", nothing},
    {"pg_sleep", "n", "text", sleep_for, false, true},
    {"pg_advisory_unlock_all", "", "text", [](In) -> Cell { return ""; }},
    {"pg_my_temp_schema", "", "oid", [](In) -> Cell { return 0; }},
    {"pg_is_other_temp_schema", "i", "bool", no},
    {"pg_is_in_recovery", "", "bool", no},
    {"pg_relation_is_publishable", "a", "bool", no},
    {"row_security_active", "a", "bool", no},

    {"has_table_privilege", "aa|t", "bool", may_read<1>, true},
    {"has_any_column_privilege", "aa|t", "bool", may_read<1>, true},
    {"has_column_privilege", "aaa|t", "bool", may_read<2>, true},
    {"has_schema_privilege", "aa|t", "bool", may_use_schema, true},
    {"has_database_privilege", "aa|t", "bool", may},
    {"has_function_privilege", "aa|t", "bool", may},
    {"has_sequence_privilege", "aa|t", "bool", may},
    {"has_tablespace_privilege", "aa|t", "bool", may},
    {"has_type_privilege", "aa|t", "bool", may},
    {"pg_has_role", "aa|t", "bool", may},

    {"pg_table_is_visible", "i", "bool",
     [](In call) { return object(call).relation ? Cell(is_visible(call.snapshot, *object(call).relation)) : Cell(); }},
    {"pg_type_is_visible", "i", "bool", [](In call) { return find_system_type(call.number(0)) ? Cell(true) : Cell(); }},
    {"pg_function_is_visible", "i", "bool", [](In call) { return find_routine(call.number(0)) ? Cell(true) : Cell(); }},
    {"pg_collation_is_visible", "i", "bool", [](In) -> Cell { return true; }},
    {"pg_opclass_is_visible", "i", "bool", [](In) -> Cell { return true; }},
    {"pg_conversion_is_visible", "i", "bool", nothing},
    {"pg_operator_is_visible", "i", "bool", nothing},
    {"pg_opfamily_is_visible", "i", "bool", nothing},
    {"pg_statistics_obj_is_visible", "i", "bool", nothing},
    {"pg_ts_config_is_visible", "i", "bool", nothing},
    {"pg_ts_dict_is_visible", "i", "bool", nothing},
    {"pg_ts_parser_is_visible", "i", "bool", nothing},
    {"pg_ts_template_is_visible", "i", "bool", nothing},

    {"format_type", "iI", "text", type_spelling},
    {"pg_get_userbyid", "i", "name",
     [](In call) { return call.number(0) == kUserOid ? user(call) : Cell("unknown (OID=" + call.text(0) + ')'); }},
    {"pg_get_expr", "ti|b", "text", [](In call) { return call.args[0]; }},
    {"pg_get_indexdef", "i|ib", "text", index_def},
    {"pg_get_constraintdef", "i|b", "text", constraint_def},
    {"pg_get_viewdef", "a|a", "text", view_def, true},
    {"pg_get_function_arguments", "i", "text", arguments_of},
    {"pg_get_function_identity_arguments", "i", "text", arguments_of},
    {"pg_get_function_result", "i", "text", result_of},
    {"pg_get_function_sqlbody", "i", "text", nothing},
    {"pg_get_functiondef", "i", "text", nothing},
    {"pg_get_partkeydef", "i", "text", nothing},
    {"pg_get_partition_constraintdef", "i", "text", nothing},
    {"pg_get_ruledef", "i|b", "text", nothing},
    {"pg_get_serial_sequence", "tt", "text", nothing},
    {"pg_get_statisticsobjdef", "i", "text", nothing},
    {"pg_get_statisticsobjdef_columns", "i", "text", nothing},
    {"pg_get_triggerdef", "i|b", "text", nothing},
    {"pg_tablespace_location", "i", "text", [](In) -> Cell { return ""; }},
    {"obj_description", "i|t", "text", nothing},
    {"col_description", "ii", "text", nothing},
    {"shobj_description", "it", "text", nothing},

    {"pg_size_pretty", "n", "text", size_pretty},
    {"pg_database_size", "a", "int8", nothing},
    {"pg_indexes_size", "a", "int8", nothing},
    {"pg_relation_size", "a|t", "int8", nothing},
    {"pg_table_size", "a", "int8", nothing},
    {"pg_tablespace_size", "a", "int8", nothing},
    {"pg_total_relation_size", "a", "int8", nothing},
    {"pg_stat_get_numscans", "i", "int8", nothing},
});

}  // namespace

std::vector<Type> CatalogFunction::param_types() const {
  constexpr std::string_view kLetters = "bitna";
  constexpr std::array kTypes = {TypeId::Boolean, TypeId::BigInt, TypeId::Text, TypeId::Numeric, TypeId::Unknown};
  std::vector<Type> types;
  for (const char letter : params) {
    if (letter != '|') types.emplace_back(kTypes[kLetters.find(to_lower(letter))]);
  }
  return types;
}

Type CatalogFunction::result_type() const { return named_type(result).first; }

Guise CatalogFunction::result_guise() const { return named_type(result).second; }

bool CatalogFunction::takes(size_t count) const {
  return count >= std::min(params.find('|'), params.size()) && count <= param_types().size();
}

Cell CatalogFunction::operator()(const Call& call) const {
  for (size_t i = 0; i < call.args.size(); ++i) {
    if (!call.args[i].text && params[i] == to_lower(params[i])) return {};
  }
  return compute(call);
}

std::vector<std::string> catalog_function_names() {
  std::vector<std::string> names;
  for (const CatalogFunction& function : kFunctions) {
    if (is_letter(function.name[0])) names.emplace_back(function.name);
  }
  return names;
}

const CatalogFunction* find_catalog_function(std::string_view name) {
  const auto* found = std::ranges::find(kFunctions, name, &CatalogFunction::name);
  return found == kFunctions.end() ? nullptr : found;
}

}  // namespace weft::system
