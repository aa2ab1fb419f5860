#include "server/postgres/portal.hpp"

#include "formats/postgres/replies.hpp"
#include "server/postgres/writers.hpp"

namespace weft::postgres {
namespace {

using Turn = server::Turns::Turn;

/// The cursor ends if the client cancels the statement that waits for it.
CancelToken::Subscription tie(Cursor& cursor, CancelToken& cancel) {
  return {cancel, [&cursor, &cancel] { cursor.cancel().cancel(cancel.reason()); }};
}

}  // namespace

std::optional<Schema> Portal::describe(Client& client, CancelToken& cancel) {
  return schema_ ? schema_ : statement_->described = statement_->describe(client, &values_, cancel);
}

uint64_t Portal::run(Client& client, Heading heading, CancelToken& cancel) {
  const bool describes = heading != Heading::None;
  std::optional<Schema> columns;
  std::optional<CopyOut> copy;
  const auto answer = [&] {
    if (std::exchange(heading, Heading::None) == Heading::Always && !columns)
      Reply(ReplyType::NoData, client.out()).bytes("");
  };
  Receiver receiver{{.warn = client.warn()}};
  if (!describes) receiver.expects = [&](const Schema& schema) { return statement_->is_as_described(schema); };
  receiver.make_writer = [&](const Command& command, const Schema& schema) {
    check_sendable(schema, {});
    if (command.copy) return copy.emplace(command.copy->style.format, schema.size()).make_writer();
    return make_row_writer(columns.emplace(schema), formats_, describes);
  };
  Outcome outcome;
  client.session.parameters() = values_;
  client.service.run(client.caller, statement_->control.text, cancel, [&](Turn& turn) {
    receiver.write = [&](std::string_view bytes) {
      answer();
      copy ? copy->put(bytes, client.out()) : void(client.out() += bytes);
      turn.send([&] { client.flush_if_full(cancel); });
    };
    outcome = client.session.run(statement_->script(), statement_->index, receiver, cancel);
    return outcome.rows;
  });
  answer();
  if (copy) copy->finish(client.out());
  if (describes) statement_->described = columns;
  return outcome.rows + outcome.stored_rows;
}

const Schema& Portal::open(Client& client, bool may_differ, CancelToken& cancel) {
  if (schema_) return *schema_;
  Receiver checks;
  if (!may_differ) checks.expects = [told = *statement_](const Schema& schema) { return told.is_as_described(schema); };
  // A cursor has settings of its own, where the change would be lost.
  if (statement_->control.calls_set_config) {
    gather(client, checks, cancel);
    return schema_.value();
  }
  client.session.parameters() = values_;
  const auto query = [&client, statement = statement_, checks](Session& fork, Receiver receiver, CancelToken& own) {
    receiver.expects = checks.expects;
    client.service.run(client.caller, statement->control.text, own, [&](Turn& turn) {
      receiver.take_rows = [&turn, take = receiver.take_rows](const Batch& rows) { turn.send([&] { take(rows); }); };
      return fork.run(statement->script(), statement->index, receiver, own).rows;
    });
  };
  cursor_ = std::make_unique<Cursor>(client.session, query, client.warn());
  const CancelToken::Subscription tied = tie(*cursor_, cancel);
  return schema_.emplace(cursor_->schema());
}

void Portal::gather(Client& client, const Receiver& checks, CancelToken& cancel) {
  Receiver receiver = checks;
  receiver.warn = client.warn();
  receiver.begin_rows = [&](const Schema& schema) { schema_ = schema; };
  receiver.take_rows = [&](const Batch& rows) { rows_.push_back(rows); };
  client.session.parameters() = values_;
  client.service.run(client.caller, statement_->control.text, cancel, [&](Turn&) {
    return client.session.run(statement_->script(), statement_->index, receiver, cancel).rows;
  });
  if (!schema_) schema_.emplace();
}

bool Portal::has_more(CancelToken& cancel) {
  cancel.check();
  if (!rows_.empty() && sent_ == rows_.front().size) {
    rows_.pop_front();
    sent_ = 0;
  }
  if (!rows_.empty() || !cursor_) return !rows_.empty();
  if (const CancelToken::Subscription tied = tie(*cursor_, cancel); std::optional<Batch> batch = cursor_->next())
    rows_.push_back(std::move(*batch));
  if (rows_.empty()) cursor_.reset();
  return !rows_.empty();
}

uint64_t Portal::fetch(Client& client, std::optional<uint64_t> most, const Formats* formats, CancelToken& cancel) {
  if (formats) check_sendable(schema_.value(), *formats);
  uint64_t count = 0;
  while (count != most && has_more(cancel)) {
    const size_t size = std::min<uint64_t>(rows_.front().size - sent_, most.value_or(UINT64_MAX) - count);
    std::string encoded;  // apart, so that a failure leaves no part of a message
    if (formats) put_rows(rows_.front().slice(sent_, size), *formats, ReplyType::DataRow, encoded);
    client.out() += encoded;
    sent_ += size;
    count += size;
    client.flush_if_full(cancel);
  }
  return count;
}

}  // namespace weft::postgres
