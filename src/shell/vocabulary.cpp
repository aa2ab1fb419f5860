#include "shell/vocabulary.hpp"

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
     "ALL ANY CLOSURE CLUSTER COVER CUBE DISTINCT DOWNSAMPLE EMPTY EXISTS FALSE FIX FORALL GROUP ITERATE LIMIT NOT "
     "NULL "
     "OPTIMIZE ORDER PATH PIVOT PROJECT RCLOSURE RENAME ROLL ROLLING ROLLUP SAMPLE SELECT SESSIONIZE SHUFFLE SOLVE "
     "SORT TOP TRACE TREE TRUE UNIT UNNEST UNPIVOT WHY WINDOW",
     "AND ANTI ASOF BETWEEN BY COMPOSE CROSS DIV EXCEPT FJOIN FROM GAP HOPS IJOIN IN INTERSECT IS JOIN LATERAL LIKE "
     "LJOIN MAXIMIZE MINIMIZE OFFSET OR OUNION OVER PER RJOIN SEED SEMI SYMDIFF UNION USEMI USING VIA WITHIN",
     "ASC DESC FIRST LAST NULLS"},
});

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

}  // namespace weft::shell
