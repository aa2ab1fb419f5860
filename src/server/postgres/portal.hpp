#pragma once

#include "engine/cursor.hpp"
#include "server/postgres/statement.hpp"

namespace weft::postgres {

/// What precedes a result.
enum class Heading : uint8_t {
  None,
  IfRows,  // its description, as in a simple query
  Always,  // that, or word that there are no rows
};

/// A statement with its values. One for the engine either runs to its end at once, with all threads writing its
/// rows, or is opened and then read in parts.
class Portal {
 public:
  Portal(std::shared_ptr<Statement> statement, Parameters values, Formats formats)
      : statement_(std::move(statement)), values_(std::move(values)), formats_(std::move(formats)) {}

  const std::shared_ptr<Statement>& statement() const { return statement_; }
  const Parameters& values() const { return values_; }
  const Formats& formats() const { return formats_; }
  bool is_open() const { return schema_.has_value(); }
  bool is_running() const { return cursor_ != nullptr; }

  /// Its columns, if it gives rows.
  std::optional<Schema> describe(Client& client, CancelToken& cancel);
  /// Returns the number of rows that it sent or stored.
  uint64_t run(Client& client, Heading heading, CancelToken& cancel);

  /// Starts a query, and waits for its columns. With `may_differ`, they need not be as they were last described.
  const Schema& open(Client& client, bool may_differ, CancelToken& cancel);
  /// Sends the next rows, or without `formats` passes over them. Returns their number.
  uint64_t fetch(Client& client, std::optional<uint64_t> most, const Formats* formats, CancelToken& cancel);

  bool has_run = false;
  bool is_held = false;           // beyond its transaction, if that commits
  bool is_committed = false;      // as it has
  std::unique_ptr<Portal> inner;  // what an EXECUTE runs

 private:
  void gather(Client& client, const Receiver& checks, CancelToken& cancel);
  bool has_more(CancelToken& cancel);

  std::shared_ptr<Statement> statement_;
  Parameters values_;
  Formats formats_;
  std::optional<Schema> schema_;
  std::unique_ptr<Cursor> cursor_;
  std::deque<Batch> rows_;  // that have been taken from the cursor, and not yet sent
  size_t sent_ = 0;         // of the first of them
};

}  // namespace weft::postgres
