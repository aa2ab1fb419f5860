#include "frontend/sql/script.hpp"

#include "base/thread.hpp"
#include "frontend/sql/binder.hpp"

namespace weft::sql {

Script::Script(std::string_view text) : text_(text), syntax_(std::make_unique<Syntax>(text)) {}

Script::~Script() = default;

size_t Script::size() const { return syntax_->statements().size(); }

bool Script::is_query(size_t statement) const { return control(statement).kind == Control::Kind::Query; }

Command Script::bind(size_t statement, const Surroundings& surroundings) const {
  const PgQuery__RawStmt& raw = *syntax_->statements()[statement];
  const Span start = syntax_->span(raw.stmt_location);
  // Each time round, one more open table lists all its columns.
  for (std::set<std::string> completed;;) {
    Binder::Statement shared{surroundings};
    shared.completed = completed;
    try {
      Command command = Binder(*syntax_, shared).bind_statement(raw);
      command.span = start;
      command.held_bytes = shared.held_bytes;
      return command;
    } catch (const AllColumnsNeeded& need) {
      completed.insert(need.table);
    } catch (const Error& failure) {
      if (shared.guessed.empty()) throw failure.at(start);
      completed.merge(shared.guessed);
    }
  }
}

LocalObject view_of(const std::string& name, std::string_view query) {
  LocalObject view{LocalObject::Kind::View, name, nullptr,
                   fmt::format("CREATE VIEW {} AS {}", quote(name, '"'), query)};
  on_large_stack([&] {
    if (Syntax(view.definition).statements().size() != 1) throw Error(ErrorKind::Syntax, "a view is one query");
  });
  return view;
}

}  // namespace weft::sql
