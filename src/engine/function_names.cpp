#include "engine/function_names.hpp"

#include "frontend/algebra/operations.hpp"
#include "frontend/algebra/vocabulary.hpp"
#include "frontend/sparql/vocabulary.hpp"
#include "functions/registry.hpp"
#include "sources/system/functions.hpp"

namespace weft {
namespace {

// What the binder makes of its own, or knows under another name.
constexpr std::string_view kSqlForms = "age coalesce extract greatest least now nullif pg_typeof";
constexpr std::string_view kTableFunctions =
    "algebra generate_series generate_subscripts json_array_elements json_array_elements_text json_each json_each_text "
    "json_object_keys jsonb_array_elements jsonb_array_elements_text jsonb_each jsonb_each_text jsonb_object_keys "
    "query read_csv read_gedcom read_json read_log read_parquet read_xlsx regexp_matches regexp_split_to_table sparql "
    "string_to_table unnest";

}  // namespace

std::map<std::string, std::string_view> functions_of(Session& session, Language language) {
  std::map<std::string, std::string_view> kinds;
  const auto add = [&](const auto& names, std::string_view kind) {
    for (const auto& name : names) kinds.emplace(name, kind);
  };
  switch (language) {
    case Language::Sql: {
      const FunctionRegistry& registry = FunctionRegistry::builtin();
      for (const std::string& name : registry.names())
        kinds[name] = registry.find_aggregate(name) ? "aggregate" : "scalar";
      add(system::catalog_function_names(), "scalar");
      add(split(kSqlForms, " "), "scalar");
      add(kWindowFunctions, "window");
      add(split(kTableFunctions, " "), "table");
      break;
    }
    case Language::Sparql:
      add(sparql::aggregate_names(), "aggregate");
      add(sparql::function_names(), "scalar");
      break;
    case Language::Algebra:
      add(session.algebra().library().names(algebra::Library::Sort::Function, nullptr), "defined");
      add(algebra::aggregate_names(), "aggregate");
      add(algebra::Operations::function_names(), "scalar");
      break;
  }
  return kinds;
}

}  // namespace weft
