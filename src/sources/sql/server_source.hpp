#pragma once

#include "catalog/threaded_source.hpp"
#include "sources/sql/pool.hpp"
#include "sources/sql/translate.hpp"

namespace weft {

/// A database server, whose connections are `Session`s.
template <class Session>
class ServerSource : public SqlSource {
 public:
  /// A session is made from the source's name, the `address` and a token.
  template <class Address>
  ServerSource(std::string name, const SourceProfile& profile, Address address)
      : SqlSource(std::move(name), profile), pool_([this, address = std::move(address)](CancelToken& cancel) {
          return std::make_unique<Session>(this->name(), address, cancel);
        }) {}

  ServerSource& operator=(const ServerSource&) = delete;
  ~ServerSource() override = default;

  void set_limits(const SourceLimits& limits) final { pool_.set_limits(limits); }
  bool is_busy() const final { return pool_.is_busy(); }

  std::vector<TablePtr> find_tables(std::span<const TablePath> paths, CancelToken& cancel) final {
    return inquire(cancel, [&](Session& session) { return tables_at(paths, session, cancel); });
  }

  std::vector<std::string> table_names(CancelToken& cancel) final {
    return inquire(cancel, [&](Session& session) { return all_names(session, cancel); });
  }

  TablePtr native_query(const std::string& text, CancelToken& cancel) final {
    return inquire(cancel, [&](Session& session) { return result_of(text, session, cancel); });
  }

  Translation translate(const Plan& fragment, const ColumnSet& needed, ExprFactory& make) final {
    return translate_to_sql(fragment, needed, dialect_, make);
  }

  std::unique_ptr<RowSource> open(const Request& request, const ReadContext& context) final {
    const auto& sql = static_cast<const SqlRequest&>(request);
    return std::make_unique<ThreadedSource>(context, [this, &sql, context](const ThreadedSource::Deliver& deliver) {
      try {
        run(sql, context, deliver);
      } catch (const Error& failure) {
        throw sql.placed(failure);
      }
    });
  }

  void with_session(const Pool::Claim& claim, FunctionRef<void(Session&)> use) {
    pool_.lend(claim, [&](Connection& connection) { use(static_cast<Session&>(connection)); });
  }

  void with_spare_session(CancelToken& cancel, FunctionRef<void(Session&)> use) {
    pool_.lend_spare(cancel, [&](Connection& connection) { use(static_cast<Session&>(connection)); });
  }

 protected:
  ServerSource(const ServerSource&) = default;

  /// Each table comes from such a question, so the dialect is known before anything is translated.
  template <class Ask>
  auto inquire(CancelToken& cancel, Ask ask) {
    std::invoke_result_t<Ask, Session&> answer;
    with_session({cancel}, [&](Session& session) {
      dialect_ = dialect_of(session);
      answer = ask(session);
    });
    return answer;
  }

 private:
  virtual std::shared_ptr<Dialect> dialect_of(const Session& session) const = 0;
  virtual std::vector<TablePtr> tables_at(std::span<const TablePath> paths, Session& session, CancelToken& cancel) = 0;
  virtual std::vector<std::string> all_names(Session& session, CancelToken& cancel) = 0;
  virtual TablePtr result_of(const std::string& query, Session& session, CancelToken& cancel) = 0;
  /// Runs a request to its end, on a thread of its own.
  virtual void run(const SqlRequest& request, const ReadContext& context, const ThreadedSource::Deliver& deliver) = 0;

  Pool pool_;
  std::shared_ptr<Dialect> dialect_;
};

}  // namespace weft
