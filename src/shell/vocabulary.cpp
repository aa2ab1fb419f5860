#include "shell/vocabulary.hpp"

#include "frontend/algebra/operations.hpp"
#include "frontend/algebra/vocabulary.hpp"
#include "frontend/sparql/vocabulary.hpp"
#include "functions/registry.hpp"

namespace weft::shell {
namespace {

constexpr auto kKeywords = std::to_array<Keywords>({
    {"COPY CREATE DESCRIBE DROP EXPLAIN INSERT RESET SELECT SET SHOW TABLE VALUES WITH",
     "ALL ANY ARRAY CASE CAST CUBE CURRENT_DATE CURRENT_TIMESTAMP DISTINCT EXISTS FALSE INTERVAL NOT NULL PARTITION "
     "ROLLUP SELECT TRUE VALUES",
     "AND AS BETWEEN CROSS EXCEPT FETCH FILTER FROM FULL GROUP HAVING ILIKE IN INNER INTERSECT IS JOIN LEFT LIKE LIMIT "
     "NATURAL NOT OFFSET ON OR ORDER OVER RIGHT SELECT SIMILAR TO UNION USING VALUES WHERE WINDOW",
     "ASC DESC NULLS"},
    {"ASK BASE CONSTRUCT DESCRIBE PREFIX SELECT",
     "AS ASC ASK BASE BIND BY CONSTRUCT DESC DESCRIBE DISTINCT EXISTS FILTER FROM GRAPH GROUP HAVING IN LIMIT MINUS "
     "NAMED NOT OFFSET OPTIONAL ORDER PREFIX REDUCED SELECT SEPARATOR SERVICE SILENT UNDEF UNION VALUES WHERE"},
    {"CONNECTION DEF IMPORT QUERY RELATE SOURCE",
     "ALL ANY CUBE DISTINCT EMPTY EXISTS FALSE GROUP LIMIT NOT NULL ORDER PROJECT RENAME ROLLUP SELECT SORT TRUE UNIT "
     "UNNEST",
     "AND ANTI BETWEEN BY COMPOSE CROSS DIV EXCEPT FJOIN FROM IN INTERSECT IS JOIN LIKE LJOIN OFFSET OR OUNION RJOIN "
     "SEMI SYMDIFF UNION USEMI USING",
     "ASC DESC FIRST LAST NULLS"},
});

// What the binder makes of its own, or knows under another name.
constexpr std::string_view kSqlForms = "age coalesce extract greatest least now nullif pg_typeof";
constexpr std::string_view kTableFunctions =
    "generate_series generate_subscripts json_array_elements json_array_elements_text json_each json_each_text "
    "json_object_keys jsonb_array_elements jsonb_array_elements_text jsonb_each jsonb_each_text jsonb_object_keys "
    "query read_csv read_json read_parquet read_xlsx regexp_matches regexp_split_to_table sparql string_to_table "
    "unnest";

}  // namespace

const Keywords& keywords_of(Language language) { return kKeywords[static_cast<size_t>(language)]; }

std::string_view sql_keywords_after(const Lexeme& keyword) {
  constexpr auto kFollowers = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"create", "INDEX TABLE TEMPORARY VIEW"},
      {"cross inner outer", "JOIN"},
      {"drop", "INDEX TABLE VIEW"},
      {"except intersect union", "ALL SELECT"},
      {"explain", "ANALYZE SELECT WITH"},
      {"full left right", "JOIN OUTER"},
      {"group order partition", "BY"},
      {"insert", "INTO"},
      {"is", "DISTINCT FALSE NOT NULL TRUE"},
      {"nulls", "FIRST LAST"},
      {"show", "ALL TABLES"},
      {"with", "RECURSIVE"},
  });
  const auto* found = std::ranges::find_if(kFollowers, [&](const auto& each) { return keyword.is_among(each.first); });
  return found == kFollowers.end() ? "" : found->second;
}

bool is_reserved(std::string_view word, Language language) {
  if (language == Language::Sql) {
    try {
      const std::string query = fmt::format("SELECT 1 FROM t AS {}", word);
      const sql::Script parsed(query);
      return false;
    } catch (const Error&) {
      return true;
    }
  }
  const Keywords& keywords = keywords_of(language);
  const Lexeme lexeme{Lexeme::Kind::Word, word};
  return lexeme.is_among(keywords.for_operand) || lexeme.is_among(keywords.after_operand);
}

bool is_plain_name(std::string_view name, Language language) {
  const std::vector<Lexeme> parts = lexemes_of(name, language);
  return parts.size() == 1 && parts[0].kind == Lexeme::Kind::Word && parts[0].text == name && !is_digit(name[0]) &&
         !is_reserved(name, language);
}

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

}  // namespace weft::shell
