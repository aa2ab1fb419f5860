#pragma once

#include "formats/postgres/messages.hpp"
#include "frontend/sql/control.hpp"
#include "server/postgres/client.hpp"

namespace weft::postgres {

/// A client's text, parsed.
class Parsed {
 public:
  /// An error that it throws has its place in the text.
  explicit Parsed(std::string_view text) : text_(text), script_(text_) {}

  const sql::Script& script() const { return script_; }

 private:
  std::string text_;
  sql::Script script_;
};

/// One statement of such a text. It is bound anew each time it runs, with its parameters as constants. So each run
/// gets the plan that is best for its values, and sees the tables as they are then.
struct Statement {
  Statement(std::shared_ptr<const Parsed> parsed, size_t index);
  /// For a text that has one statement, or none.
  static std::shared_ptr<Statement> of(std::string_view text);

  const sql::Script& script() const { return parsed->script(); }
  Place place() const { return {script().text(), characters_before}; }
  bool is_empty() const { return index == script().size(); }
  bool is_for_engine() const { return control.kind <= sql::Control::Kind::Other; }

  /// Binds it, with these values or else with none, to learn its columns and what its open parameters stand for.
  std::optional<Schema> describe(Client& client, const Parameters* values, CancelToken& cancel);
  /// Whether a result still has the types that the client was last told.
  bool is_as_described(const Schema& columns) const;

  std::shared_ptr<const Parsed> parsed;
  size_t index;
  sql::Control control;
  size_t characters_before = 0;  // if it is the inner part of a DECLARE

  std::vector<uint32_t> declared_types;  // of the parameters, with 0 for one that is open
  std::vector<uint32_t> inferred_types;  // the same once it has been described, without any 0
  std::vector<std::string> type_names;   // as PREPARE spells them
  std::optional<Schema> described;
};

}  // namespace weft::postgres
