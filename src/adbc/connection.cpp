#include "adbc/connection.hpp"

#include "engine/setting.hpp"

namespace weft::adbc {
namespace {

constexpr std::string_view kAutocommit = "adbc.connection.autocommit";
constexpr std::string_view kCatalog = "adbc.connection.catalog";
constexpr std::string_view kSchema = "adbc.connection.db_schema";

}  // namespace

void require_own_place(std::string_view name, std::string_view own) {
  if (name.empty() || name == own) return;
  throw error(ErrorKind::Unsupported, R"(tables are kept in "{}", not in "{}")", own, abbreviate(name))
      .hint("Weft only reads its sources");
}

void Connection::set(const std::string& key, const std::string& value) {
  const std::lock_guard lock(mutex_);
  if (key == kCatalog || key == kSchema)
    return require_own_place(value, key == kCatalog ? kCatalogName : kOwnSchemaName);
  if (key != kAutocommit) return options_.set(key, value, engine_.get());
  const bool wanted = Setting(key, value).flag();
  if (std::exchange(commits_itself_, wanted) != wanted && engine_) start_transaction();
}

std::optional<std::string> Connection::get(std::string_view key) {
  const std::lock_guard lock(mutex_);
  if (key == kAutocommit) return commits_itself_ ? "true" : "false";
  if (key == kCatalog || key == kSchema) return std::string(key == kCatalog ? kCatalogName : kOwnSchemaName);
  return options_.get(key);
}

void Connection::open(Database& database) {
  const std::lock_guard lock(mutex_);
  if (engine_) throw Refusal(Status::InvalidState, "the connection is initialized already");
  std::unique_ptr<Engine> engine = database.connect();
  options_.apply(*engine);
  engine_ = std::move(engine);
  start_transaction();
}

void Connection::require_open() const {
  if (!engine_) throw Refusal(Status::InvalidState, "the connection is not initialized");
}

void Connection::start_transaction() { start_ = commits_itself_ ? std::nullopt : std::optional(local().mark()); }

void Connection::end_transaction(bool commits) {
  const std::lock_guard lock(mutex_);
  require_open();
  if (!start_) throw Refusal(Status::InvalidState, "there is no transaction, since autocommit is on");
  if (!commits) {
    on_large_stack([&] {
      MemoryBudget::install(&session_of(*engine_).budget());
      local().restore(*start_);
    });
  }
  start_transaction();
}

void Connection::use(FunctionRef<void(Submission&)> action, Canceller* statement) {
  Submission submission{.cancel = calls_.start()};
  if (statement) statement->adopt(submission.cancel);
  const std::lock_guard lock(mutex_);
  require_open();
  submission.session = {shared_from_this(), &session_of(*engine_)};
  action(submission);
}

}  // namespace weft::adbc
