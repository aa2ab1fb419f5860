#include "server/postgres/conversation.hpp"

#include "base/scoped.hpp"
#include "formats/postgres/parameters.hpp"
#include "formats/postgres/replies.hpp"
#include "server/postgres/backend.hpp"

namespace weft::postgres {
namespace {

using Type = Message::Type;

void start_session(Session& session, const Opening& opening, int32_t process_id) {
  const std::string user = opening.value_of("user");
  const std::string database = opening.value_of("database");
  if (user.empty()) throw Refusal("28000", "the first message names no user");
  session.settings().identify(user, database.empty() ? user : database, process_id);
  for (const auto& [name, value] : opening.parameters) {
    if (name != "user" && name != "database" && !name.starts_with("_pq_.")) session.settings().start_with(name, value);
  }
  // For the values that are read and written here, and not in the engine.
  MemoryBudget::install(&session.budget());
  TimeZone::install(&session.settings().current().time_zone);
}

class Conversation {
 public:
  Conversation(Client& client, Activity& activity) : client_(client), activity_(activity), backend_(client) {}

  void run() {
    for (become_ready(); const std::optional<Message> message = next_message();) {
      if (skips_to_sync_ && message->type != Type::Sync) continue;
      const std::shared_ptr<CancelToken> cancel = activity_.start();
      const CancelToken::Subscription on_closing(closing_, [&] { cancel->cancel(closing_.reason()); });
      is_between_queries_ = false;
      try {
        answer(*message, *cancel);
      } catch (const Error& failure) {
        recover(*message, failure);
      } catch (const std::exception& failure) {
        recover(*message, Refusal("XX000", "{}", failure.what()));
      }
      being_parsed_ = {};
      if (ends_query(*message)) become_ready();
      client_.flush_if_full(closing_);
    }
  }

 private:
  static bool ends_query(const Message& message) {
    return message.type == Type::Query || message.type == Type::Sync || message.type == Type::FunctionCall;
  }

  /// When the server starts to drain, a client that is at work may finish its transaction.
  bool is_at_work() const {
    return !is_between_queries_ || backend_.running_cursors() > 0 ||
           (client_.service.draining().cancelled() && backend_.status() != Transaction::Status::Idle);
  }

  /// Empty if the client leaves.
  std::optional<Message> next_message() {
    server::Socket& socket = client_.socket;
    if (socket.unread().empty()) socket.flush(closing_);
    CancelToken& end = is_at_work() ? closing_ : client_.service.draining();
    end.check();
    socket.await_input(end);
    const Type type = Message::type_of(socket.read(1, closing_)[0]);
    const size_t size = body_size(socket.read(sizeof(int32_t), closing_), client_.service.options().max_message);
    Message message = Message::of(type, socket.read(size, closing_));
    return type == Type::Terminate ? std::nullopt : std::optional(std::move(message));
  }

  void recover(const Message& message, const Error& failure) {
    if (failure.kind() == ErrorKind::OutputClosed) throw;
    closing_.check();
    backend_.fail(failure, being_parsed_);
    skips_to_sync_ = !ends_query(message);
  }

  void become_ready() {
    backend_.finish();
    for (auto& [name, value] : client_.session.settings().reported()) {
      const auto [known, is_new] = reported_.try_emplace(name, value);
      if (is_new || std::exchange(known->second, value) != value)
        Reply(ReplyType::ParameterStatus, client_.out()).string(name).string(value);
    }
    Reply(ReplyType::ReadyForQuery, client_.out()).number(static_cast<char>(backend_.status()));
    client_.session.parameters().clear();
    skips_to_sync_ = false;
    is_between_queries_ = true;
    client_.socket.flush(closing_);
  }

  void acknowledge(ReplyType type) { Reply(type, client_.out()).bytes(""); }

  void answer(const Message& message, CancelToken& cancel) {
    switch (message.type) {
      case Type::Query: return run_script(message.text, cancel);
      case Type::Parse: return parse(message);
      case Type::Bind: return bind(message, cancel);
      case Type::Describe:
        return message.portal ? describe_portal(*message.portal, cancel)
                              : describe_statement(*message.statement, cancel);
      case Type::Execute: {
        const std::shared_ptr<Portal> portal = backend_.portals().at(*message.portal);  // which COMMIT would destroy
        return backend_.execute(*portal, std::exchange(heading_, Heading::None), message.most_rows, cancel);
      }
      case Type::Close:
        message.portal ? backend_.portals().erase(*message.portal) : backend_.statements().erase(*message.statement);
        return acknowledge(ReplyType::CloseComplete);
      case Type::Flush: return client_.socket.flush(closing_);
      case Type::FunctionCall: throw Error(ErrorKind::Unsupported, "calling a function by its OID is not supported");
      // A client may still send these after its COPY FROM has been refused.
      case Type::CopyData:
      case Type::CopyDone:
      case Type::CopyFail:
      case Type::Sync:
      case Type::Terminate: return;
    }
  }

  void run_script(std::string_view text, CancelToken& cancel) {
    backend_.statements().erase("");
    backend_.portals().erase("");
    const auto parsed = std::make_shared<const Parsed>(being_parsed_ = text);
    for (size_t i = 0; i == 0 || i < parsed->script().size(); ++i) {
      being_parsed_ = text;
      Portal portal(std::make_shared<Statement>(parsed, i), {}, {});
      being_parsed_ = {};
      cancel.check();
      backend_.execute(portal, Heading::IfRows, 0, cancel);
      client_.flush_if_full(cancel);
    }
  }

  void parse(const Message& message) {
    if (message.statement->empty()) backend_.statements().erase("");
    const std::shared_ptr<Statement> statement = Statement::of(being_parsed_ = message.text);
    backend_.enter(statement);
    std::vector<uint32_t>& types = statement->declared_types;
    types.resize(std::max(types.size(), message.parameter_types.size()));
    std::ranges::copy(message.parameter_types, types.begin());
    backend_.statements().put(*message.statement, statement, message.text.size() + (types.size() * sizeof types[0]));
    acknowledge(ReplyType::ParseComplete);
  }

  void bind(const Message& message, CancelToken& cancel) {
    const std::shared_ptr<Statement> statement = backend_.statements().at(*message.statement);
    backend_.enter(statement);
    if (message.values.size() != statement->declared_types.size()) {
      throw Refusal("08P01", "{} values are given for a statement with {} parameters", message.values.size(),
                    statement->declared_types.size());
    }
    Parameters values;
    for (size_t i = 0; i < message.values.size(); ++i) {
      // A text needs no type, since it is read as a literal would be.
      const bool is_binary = message.value_formats.is_binary(i) && message.values[i];
      const bool is_inferred = is_binary && statement->declared_types[i] == 0;
      if (is_inferred && statement->inferred_types.empty()) statement->describe(client_, nullptr, cancel);
      try {
        values.push_back(parameter_value(message.values[i], is_binary,
                                         (is_inferred ? statement->inferred_types : statement->declared_types)[i]));
      } catch (const Error& failure) {
        throw error(failure.kind(), "the parameter ${}: {}", i + 1, failure.message());
      }
    }
    backend_.portals().put(*message.portal,
                           std::make_shared<Portal>(statement, std::move(values), message.result_formats),
                           statement->script().text().size());
    acknowledge(ReplyType::BindComplete);
  }

  void describe_statement(std::string_view name, CancelToken& cancel) {
    const std::shared_ptr<Statement> statement = backend_.statements().at(name);
    backend_.enter(statement);
    const std::optional<Schema> columns = backend_.describe(*statement, nullptr, cancel);
    {
      Reply reply(ReplyType::ParameterDescription, client_.out());
      reply.number(static_cast<uint16_t>(statement->inferred_types.size()));
      for (const uint32_t type : statement->inferred_types) reply.number(type);
    }
    columns ? put_row_description(*columns, {}, client_.out()) : acknowledge(ReplyType::NoData);
  }

  /// Nearly always the portal's execution follows, which then gives the description too, and saves binding twice.
  void describe_portal(std::string_view name, CancelToken& cancel) {
    const std::shared_ptr<Portal> portal = backend_.portals().at(name);
    backend_.enter(portal->statement());
    std::string execution(1, static_cast<char>(Type::Execute));
    put(static_cast<uint32_t>(name.size() + 9), execution);
    if (client_.socket.unread().starts_with((execution += name) += '\0')) {
      heading_ = Heading::Always;
      return;
    }
    const std::optional<Schema> columns = backend_.describe(*portal->statement(), portal.get(), cancel);
    columns ? put_row_description(*columns, portal->formats(), client_.out()) : acknowledge(ReplyType::NoData);
  }

  Client& client_;
  Activity& activity_;
  CancelToken& closing_ = client_.service.closing();
  Backend backend_;
  std::map<std::string, std::string> reported_;
  std::string_view being_parsed_;
  Heading heading_ = Heading::None;  // that the next execution owes
  bool skips_to_sync_ = false;
  bool is_between_queries_ = true;
};

}  // namespace

void converse(Client& client, const Opening& opening, CancelKey key, Activity& activity) {
  const AtEnd at_end([] {
    MemoryBudget::install(nullptr);
    TimeZone::install(nullptr);
  });
  start_session(client.session, opening, key.process_id);
  Reply(ReplyType::BackendKeyData, client.out()).number(key.process_id).number(key.secret);
  Conversation(client, activity).run();
}

}  // namespace weft::postgres
