#include "sources/system/routines.hpp"

#include <algorithm>

#include "functions/registry.hpp"
#include "sources/system/functions.hpp"
#include "sources/system/types.hpp"
#include "types/postgres_type.hpp"

namespace weft::system {
namespace {

constexpr int64_t kFirstOid = 5000;

int64_t oid_named(std::string_view type) { return find_system_type(type)->oid; }

int64_t oid_for(const Type& type) {
  if (type == kAnyType) return oid_named("anyelement");
  return type.id() == TypeId::List && type.fields().empty() ? oid_named("anyarray") : postgres_type_of(type).oid;
}

Routine routine_for(std::string_view name, const Type& result, std::span<const Type> params) {
  Routine routine{std::string(name), oid_for(result)};
  for (const Type& param : params) routine.arguments.push_back(oid_for(param));
  return routine;
}

std::vector<Routine> all_routines() {
  std::vector<Routine> all;
  const auto add_conversions = [&](int64_t oid, auto name_for) {
    all.push_back({name_for("in"), oid, {oid_named("cstring")}});
    all.push_back({name_for("out"), oid_named("cstring"), {oid}});
    all.push_back({name_for("recv"), oid, {oid_named("internal")}});
    all.push_back({name_for("send"), oid_named("bytea"), {oid}});
  };
  add_conversions(oid_named("anyarray"), [](const std::string& verb) { return "array_" + verb; });
  for (const SystemType& type : system_types())
    add_conversions(type.oid, [&](std::string_view verb) { return type.routine(verb); });

  const FunctionRegistry& registry = FunctionRegistry::builtin();
  for (const std::string& name : registry.names()) {
    const ScalarFunction* scalar = registry.find_scalar(name);
    Routine& routine = all.emplace_back(scalar ? routine_for(name, scalar->result, scalar->params)
                                               : routine_for(name, kAnyType, std::array{Type(kAnyType)}));
    routine.is_aggregate = !scalar;
    routine.is_strict = scalar && scalar->nulls == Nulls::Propagate;
    routine.is_volatile = scalar && scalar->is_volatile;
  }
  for (const std::string& name : catalog_function_names()) {
    const CatalogFunction& function = *find_catalog_function(name);
    all.emplace_back(routine_for(name, function.result_type(), function.param_types())).is_volatile =
        function.is_volatile;
  }
  std::ranges::stable_sort(all, {}, &Routine::name);
  for (int64_t oid = kFirstOid; Routine & routine : all) routine.oid = oid++;
  return all;
}

}  // namespace

std::span<const Routine> routines() {
  static const std::vector<Routine> kAll = all_routines();
  return kAll;
}

const Routine* find_routine(std::string_view name) {
  const auto found = std::ranges::lower_bound(routines(), name, {}, &Routine::name);
  return found != routines().end() && found->name == name ? &*found : nullptr;
}

const Routine* find_routine(int64_t oid) {
  const bool exists = oid >= kFirstOid && oid - kFirstOid < std::ssize(routines());
  return exists ? &routines()[static_cast<size_t>(oid - kFirstOid)] : nullptr;
}

}  // namespace weft::system
