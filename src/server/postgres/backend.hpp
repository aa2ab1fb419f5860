#pragma once

#include "server/postgres/portal.hpp"
#include "server/postgres/shelf.hpp"
#include "server/postgres/transaction.hpp"

namespace weft::postgres {

/// Carries out a client's statements, however they came, and keeps what they leave: the transaction, prepared
/// statements and portals. SQL's PREPARE and DECLARE share their names with those of the protocol.
class Backend {
 public:
  explicit Backend(Client& client);

  Shelf<Statement>& statements() { return statements_; }
  Shelf<Portal>& portals() { return portals_; }
  Transaction::Status status() const { return transaction_.status(); }
  size_t running_cursors() const { return portals_.count_if(std::mem_fn(&Portal::is_running)); }

  /// Throws if the transaction has failed. Until the next, an error's place is in this statement.
  void enter(const std::shared_ptr<Statement>& statement);
  /// The columns that it will give. Without a portal, it learns the types of its parameters too.
  std::optional<Schema> describe(Statement& statement, Portal* portal, CancelToken& cancel);
  /// Sends all that answers it. `most_rows` is 0 for no limit.
  void execute(Portal& portal, Heading heading, uint32_t most_rows, CancelToken& cancel);

  /// Ends a transaction that is no block.
  void finish();
  void fail(const Error& failure, std::string_view text);

 private:
  void execute_in_engine(Portal& portal, Heading heading, uint32_t most_rows, CancelToken& cancel);
  const Schema& open(Portal& portal, bool may_differ, CancelToken& cancel);
  void fetch(const Portal& portal, Heading heading, CancelToken& cancel);
  Portal portal_for_execute(const Portal& portal, CancelToken& cancel);
  /// For a statement that gives no rows. Returns its tag.
  std::string steer(const Portal& portal, CancelToken& cancel);
  void declare(const Portal& portal, CancelToken& cancel);
  void prepare(const sql::Control& control);
  void end_transaction(bool commits);
  void set_modes(const sql::Control& control, std::string_view prefix);
  void complete(const sql::Control& control, uint64_t rows);

  Client& client_;
  SessionSettings first_settings_;
  LocalSource::Mark first_objects_;
  Transaction transaction_;
  Shelf<Statement> statements_{{"prepared statement", "26000", "42P05"}};
  Shelf<Portal> portals_{{"cursor", "34000", "42P03"}};
  std::shared_ptr<Statement> current_;
};

}  // namespace weft::postgres
