#include "server/postgres/backend.hpp"

#include "formats/postgres/replies.hpp"

namespace weft::postgres {

using Kind = sql::Control::Kind;

Backend::Backend(Client& client)
    : client_(client),
      first_settings_(client.session.settings()),
      first_objects_(client.session.catalog().local().mark()),
      transaction_(client.session) {}

void Backend::enter(const std::shared_ptr<Statement>& statement) {
  current_ = statement;
  if (!statement->is_empty()) transaction_.enter(statement->control.kind);
}

void Backend::finish() {
  current_.reset();
  if (status() == Transaction::Status::Idle) end_transaction(true);
}

/// `text` is that of a message that was being parsed, if one was.
void Backend::fail(const Error& failure, std::string_view text) {
  const bool is_write =
      text.empty() && current_ && current_->control.writes && failure.kind() == ErrorKind::Unsupported;
  const Place place = text.empty() && current_ ? current_->place() : Place{text};
  is_write ? put_failure(Refusal("25006", failure), "ERROR", place, client_.out())
           : put_failure(failure, "ERROR", place, client_.out());
  client_.service.refuse(client_.caller, place.query, failure);
  status() == Transaction::Status::Idle ? end_transaction(false) : transaction_.fail();
}

void Backend::end_transaction(bool commits) {
  portals_.erase_if([&](Portal& portal) { return !portal.is_held || !(portal.is_committed |= commits); });
  commits ? transaction_.commit() : transaction_.roll_back();
}

std::optional<Schema> Backend::describe(Statement& statement, Portal* portal, CancelToken& cancel) {
  std::optional<Schema> columns =
      portal ? portal->describe(client_, cancel) : statement.described = statement.describe(client_, nullptr, cancel);
  const sql::Control& control = statement.control;
  if (control.kind == Kind::Fetch) return open(*portals_.at(control.name), true, cancel);
  if (control.kind != Kind::Execute) return columns;
  current_ = statements_.at(control.name);
  return current_->described = current_->describe(client_, nullptr, cancel);
}

void Backend::execute(Portal& portal, Heading heading, uint32_t most_rows, CancelToken& cancel) {
  const std::shared_ptr<Statement>& statement = portal.statement();
  enter(statement);
  if (statement->is_for_engine()) return execute_in_engine(portal, heading, most_rows, cancel);
  if (statement->control.kind == Kind::Fetch) return fetch(portal, heading, cancel);
  if (statement->control.kind == Kind::Execute) {
    if (!portal.inner) portal.inner = std::make_unique<Portal>(portal_for_execute(portal, cancel));
    return execute(*portal.inner, heading, most_rows, cancel);
  }
  if (heading == Heading::Always) Reply(ReplyType::NoData, client_.out()).bytes("");
  if (statement->is_empty()) return void(Reply(ReplyType::EmptyQueryResponse, client_.out()));
  const std::string tag = steer(portal, cancel);
  Reply(ReplyType::CommandComplete, client_.out()).string(tag);
}

void Backend::complete(const sql::Control& control, uint64_t rows) {
  Reply(ReplyType::CommandComplete, client_.out())
      .string(control.is_counted ? fmt::format("{} {}", control.tag, rows) : control.tag);
}

void Backend::execute_in_engine(Portal& portal, Heading heading, uint32_t most_rows, CancelToken& cancel) {
  const sql::Control& control = portal.statement()->control;
  const bool has_run = std::exchange(portal.has_run, true);
  if (!portal.is_open() && has_run && control.kind != Kind::Query) throw Refusal("55000", "the portal has run already");
  if (!portal.is_open() && has_run) {
    if (heading != Heading::None)
      put_row_description(portal.describe(client_, cancel).value(), portal.formats(), client_.out());
    return complete(control, 0);
  }
  if (!portal.is_open() && (most_rows == 0 || control.kind != Kind::Query))
    return complete(control, portal.run(client_, heading, cancel));

  const Schema& columns = open(portal, heading != Heading::None, cancel);
  if (heading != Heading::None)
    put_row_description(portal.statement()->described.emplace(columns), portal.formats(), client_.out());
  const uint64_t rows =
      portal.fetch(client_, most_rows > 0 ? std::optional(most_rows) : std::nullopt, &portal.formats(), cancel);
  rows > 0 && rows == most_rows ? void(Reply(ReplyType::PortalSuspended, client_.out())) : complete(control, rows);
}

const Schema& Backend::open(Portal& portal, bool may_differ, CancelToken& cancel) {
  constexpr size_t kMostRunning = 64;  // each has threads, and connections to sources
  if (portal.statement()->control.kind != Kind::Query) throw Refusal("55000", "the portal is not that of a query");
  if (!portal.is_open() && running_cursors() >= kMostRunning)
    throw error(ErrorKind::LimitExceeded, "a client can have {} unfinished cursors", kMostRunning);
  current_ = portal.statement();
  return portal.open(client_, may_differ, cancel);
}

void Backend::fetch(const Portal& portal, Heading heading, CancelToken& cancel) {
  const sql::Control& control = portal.statement()->control;
  Portal& cursor = *portals_.at(control.name);
  const Schema& columns = open(cursor, true, cancel);
  current_ = portal.statement();
  // Only a simple query has no formats of its own.
  const Formats& formats = (heading == Heading::IfRows ? cursor : portal).formats();
  if (heading != Heading::None) put_row_description(columns, formats, client_.out());
  complete(control, cursor.fetch(client_, control.count, &formats, cancel));
}

/// The values are computed by a query of their own. A text without a declared type counts as a literal.
Portal Backend::portal_for_execute(const Portal& portal, CancelToken& cancel) {
  const sql::Control& control = portal.statement()->control;
  const std::shared_ptr<Statement> prepared = statements_.at(control.name);
  if (control.items.size() != prepared->declared_types.size()) {
    throw error(ErrorKind::Syntax, "the prepared statement \"{}\" takes {} values, not {}", abbreviate(control.name),
                prepared->declared_types.size(), control.items.size());
  }
  Parameters values;
  if (control.items.empty()) return {prepared, values, portal.formats()};
  const std::vector<std::string>& types = prepared->type_names;
  size_t next = 0;
  const std::string query =
      "SELECT " + join(control.items, ", ", [&](std::string_view item) {
        return ++next > types.size() ? std::string(item) : fmt::format("CAST({} AS {})", item, types[next - 1]);
      });
  Receiver receiver{{.warn = client_.warn()}};
  receiver.begin_rows = [](const Schema&) {};
  receiver.take_rows = [&](const Batch& row) {
    for (const Vector& value : row.columns) {
      const bool is_literal = values.size() >= types.size() && value.type() == TypeId::Text;
      values.push_back(!is_literal        ? value.flat()
                       : value.is_null(0) ? single_null(TypeId::Unknown)
                                          : single_value(TypeId::Unknown, value.column().text(0)));
    }
  };
  current_.reset();
  client_.session.parameters() = portal.values();
  client_.service.in_turn(cancel,
                          [&](server::Turns::Turn&) { client_.session.run(sql::Script(query), 0, receiver, cancel); });
  if (values.size() != control.items.size() || values[0]->size() != 1)
    throw Error(ErrorKind::InvalidQuery, "each value of EXECUTE must be a single one");
  return {prepared, std::move(values), portal.formats()};
}

}  // namespace weft::postgres
