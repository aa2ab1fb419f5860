#include "frontend/sql/script.hpp"

#include "frontend/sql/binder.hpp"

namespace weft::sql {

Script::Script(std::string_view text) : syntax_(std::make_unique<Syntax>(text)) {}

Script::~Script() = default;

size_t Script::size() const { return syntax_->statements().size(); }

Command Script::bind(size_t statement, Catalog& catalog, const Parameters& parameters, PlanFactory& make,
                     CancelToken& cancel) const {
  const PgQuery__RawStmt& raw = *syntax_->statements()[statement];
  const Span start = syntax_->span(raw.stmt_location);
  try {
    Binder::Statement shared{catalog, parameters, make, cancel};
    Command command = Binder(*syntax_, shared).bind_statement(raw);
    command.span = start;
    return command;
  } catch (const Error& failure) {
    throw failure.at(start);
  }
}

}  // namespace weft::sql
