#include "frontend/sql/script.hpp"

#include "frontend/sql/binder.hpp"

namespace weft::sql {

Script::Script(std::string_view text) : syntax_(std::make_unique<Syntax>(text)) {}

Script::~Script() = default;

size_t Script::size() const { return syntax_->statements().size(); }

Query Script::bind(size_t statement, const Catalog& catalog, PlanFactory& make, CancelToken& cancel) const {
  const PgQuery__RawStmt& raw = *syntax_->statements()[statement];
  const Span start = syntax_->span(raw.stmt_location);
  try {
    if (raw.stmt->node_case != PG_QUERY__NODE__NODE_SELECT_STMT) {
      throw unsupported(upper_case(syntax_->text_of(start)), start).hint("Weft runs queries: SELECT, VALUES and WITH");
    }
    return Binder(*syntax_, catalog, make, cancel).bind_statement(*raw.stmt->select_stmt);
  } catch (const Error& failure) {
    throw failure.at(start);
  }
}

}  // namespace weft::sql
