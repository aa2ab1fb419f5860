#include "sources/system/types.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "types/postgres_type.hpp"

namespace weft::system {
namespace {

using enum TypeId;

/// The types that Weft describes its columns with, and then those that only the catalog and its clients name.
std::vector<SystemType> all_types() {
  std::vector<SystemType> all;
  for (const PostgresType& each : postgres_types()) {
    const Type type = each.id;
    const char category = type.is_number()                    ? 'N'
                          : type.is_instant() || type == Time ? 'D'
                          : type == Boolean                   ? 'B'
                          : type == Text                      ? 'S'
                          : type == Interval                  ? 'T'
                                                              : 'U';
    all.push_back({each.oid, each.array_oid, each.name, "", each.length, category, type});
  }
  const std::initializer_list<SystemType> others = {
      {18, 1002, "char", "\"char\"", 1, 'Z', Text},
      {19, 1003, "name", "name", 64, 'S', Text},
      {22, 1006, "int2vector", "int2vector", -1, 'A', Type::list(SmallInt), Guise::Vector},
      {24, 1008, "regproc", "regproc", 4, 'N', Integer, Guise::Routine},
      {26, 1028, "oid", "oid", 4, 'N', Integer, Guise::Oid},
      {27, 1010, "tid", "tid", 6, 'U'},
      {28, 1011, "xid", "xid", 4, 'U', Integer},
      {30, 1013, "oidvector", "oidvector", -1, 'A', Type::list(Integer), Guise::Vector},
      {142, 143, "xml", "xml", -1, 'U'},
      {194, 0, "pg_node_tree", "pg_node_tree", -1, 'Z', Text},
      {650, 651, "cidr", "cidr", -1, 'I'},
      {705, 0, "unknown", "unknown", -2, 'X', Text},
      {790, 791, "money", "money", 8, 'N'},
      {869, 1041, "inet", "inet", -1, 'I'},
      {1033, 1034, "aclitem", "aclitem", 12, 'U', Text},
      {1042, 1014, "bpchar", "character", -1, 'S', Text},
      {1266, 1270, "timetz", "time with time zone", 12, 'D'},
      {1560, 1561, "bit", "bit", -1, 'V'},
      {1562, 1563, "varbit", "bit varying", -1, 'V'},
      {2202, 2207, "regprocedure", "regprocedure", 4, 'N', Integer, Guise::Routine},
      {2204, 2209, "regoperator", "regoperator", 4, 'N', Integer},
      {2205, 2210, "regclass", "regclass", 4, 'N', Integer, Guise::Class},
      {2206, 2211, "regtype", "regtype", 4, 'N', Integer, Guise::Type},
      {2249, 2287, "record", "record", -1, 'P'},
      {2275, 1263, "cstring", "cstring", -2, 'P', Text},
      {2276, 0, "any", "\"any\"", 4, 'P'},
      {2277, 0, "anyarray", "anyarray", -1, 'P'},
      {2278, 0, "void", "void", 4, 'P'},
      {2279, 0, "trigger", "trigger", 4, 'P'},
      {2281, 0, "internal", "internal", 8, 'P'},
      {2283, 0, "anyelement", "anyelement", 4, 'P'},
      {4089, 4090, "regnamespace", "regnamespace", 4, 'N', Integer, Guise::Schema},
      {4096, 4097, "regrole", "regrole", 4, 'N', Integer, Guise::Role}};
  all.insert(all.end(), others.begin(), others.end());
  return all;
}

std::string sql_name_of(const SystemType& type) {
  if (type.name == "varchar") return "character varying";
  return type.sql_name.empty() && type.held_as ? standard_name(*type.held_as) : std::string(type.sql_name);
}

/// Without quotes, the schema and the size.
std::string bare_spelling(std::string_view text) {
  std::string name = lower_case(trim(text));
  if (const size_t open = name.find('('), close = name.find(')'); open < close && close != std::string::npos)
    name = std::string(trim(name.substr(0, open))) + name.substr(close + 1);
  std::erase(name, '"');
  return name.starts_with("pg_catalog.") ? name.substr(name.find('.') + 1) : name;
}

}  // namespace

int64_t SystemType::collation() const {
  constexpr int64_t kDefault = 100;
  return category == 'S' ? kDefault : 0;
}

std::string SystemType::routine(std::string_view verb) const {
  const bool is_set_apart = category == 'P' || category == 'D' || category == 'T' || category == 'I' ||
                            category == 'V' || held_as == Numeric || held_as == Uuid || name.starts_with("json");
  return fmt::format("{}{}{}", name, is_set_apart ? "_" : "", verb);
}

std::span<const SystemType> system_types() {
  static const std::vector<SystemType> kAll = all_types();
  return kAll;
}

const SystemType* find_system_type(std::string_view name) {
  const auto found = std::ranges::find(system_types(), name, &SystemType::name);
  return found == system_types().end() ? nullptr : &*found;
}

const SystemType* find_system_type(int64_t oid) {
  const auto found = std::ranges::find_if(
      system_types(), [&](const SystemType& each) { return oid != 0 && (each.oid == oid || each.array_oid == oid); });
  return found == system_types().end() ? nullptr : &*found;
}

std::pair<Type, Guise> named_type(std::string_view name) {
  const bool is_array = take_prefix(name, "_");
  const SystemType* type = find_system_type(name);
  if (!type || !type->held_as) unreachable("a catalog value of no type");
  return {is_array ? Type::list(*type->held_as) : *type->held_as, type->guise};
}

Type result_type(const Type& type, Guise guise, bool marks_oids) {
  if (guise == Guise::Vector) return Text;
  if (type.id() == List) return Type::list(result_type(type.element(), guise, marks_oids));
  if (is_name(guise)) return Text;
  return guise == Guise::Oid && marks_oids && type == Integer ? oid_mark() : type;
}

std::optional<std::string> format_type(int64_t oid, std::optional<int64_t> modifier) {
  constexpr int64_t kLengthBytes = 4;
  constexpr int64_t kPrecisionUnit = 0x10000;
  const SystemType* type = find_system_type(oid);
  if (!type) return oid == 0 ? std::optional("-") : std::nullopt;
  std::string name = sql_name_of(*type);
  const int64_t size = std::max<int64_t>(modifier.value_or(-1), -1) - kLengthBytes;
  if (type->name == "numeric" && size >= 0)
    name += fmt::format("({},{})", size / kPrecisionUnit, size % kPrecisionUnit);
  if (name.starts_with("character") && size >= 0) name += fmt::format("({})", size);
  if (name.starts_with("time") && modifier >= 0) name.insert(name.find(' '), fmt::format("({})", modifier.value_or(0)));
  if (type->name == "bpchar" && modifier && size < 0) name = type->name;
  return oid == type->oid ? name : name + "[]";
}

std::optional<int64_t> parse_type(std::string_view text) {
  constexpr auto kAliases = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"int", "int4"}, {"decimal", "numeric"}, {"dec", "numeric"}, {"float", "float8"}, {"char", "bpchar"}});
  std::string name = bare_spelling(text);
  const bool is_array = name.starts_with('_') || name.ends_with(']');
  name = trim(name.substr(0, name.find('[')).substr(name.starts_with('_') ? 1 : 0));
  for (const auto& [alias, meant] : kAliases) {
    if (name == alias && text.find_first_of("\"_") == std::string_view::npos) name = meant;
  }
  for (const SystemType& type : system_types()) {
    if ((type.name == name || sql_name_of(type) == name) && (!is_array || type.array_oid != 0))
      return is_array ? type.array_oid : type.oid;
  }
  return std::nullopt;
}

std::string standard_name(const Type& type, Guise guise) {
  for (const SystemType& each : guise == Guise::None ? std::span<const SystemType>() : system_types()) {
    if (each.guise == guise && each.held_as == type) return std::string(each.name);
  }
  switch (type.id()) {
    case Decimal: return type == oid_mark() ? "oid" : "numeric";
    case Time: return "time without time zone";
    case Timestamp: return "timestamp without time zone";
    case TimestampTz: return "timestamp with time zone";
    case Struct: return "record";
    case List: return standard_name(type.element(), guise) + (type.element().id() == List ? "" : "[]");
    default: return type.name();
  }
}

}  // namespace weft::system
