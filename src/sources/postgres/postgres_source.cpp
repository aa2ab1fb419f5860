#include "sources/postgres/postgres_source.hpp"

#include <chrono>

#include "catalog/threaded_source.hpp"
#include "sources/postgres/tables.hpp"
#include "sources/postgres/wire.hpp"
#include "vector/value_text.hpp"

namespace weft::postgres {
namespace {

std::optional<std::string> literal(const Column& values, size_t row) {
  const Type& type = values.type();
  if (type.is_nested() || type.is_json()) return std::nullopt;
  std::string text;
  format_value(values, row, text);
  if (text.find('\0') != std::string::npos) return std::nullopt;
  if (type.is_exact()) return values.number(row).is_finite() ? text : quote(text, '\'') + "::numeric";
  return type == TypeId::Text ? quote(text, '\'') : fmt::format("{}::{}", quote(text, '\''), type.name());
}

/// A database in another encoding fails on a character that it does not have.
std::optional<std::string> ascii_literal(const Column& values, size_t row) {
  return values.type() == TypeId::Text && !is_ascii(values.text(row)) ? std::nullopt : literal(values, row);
}

/// Gathers the messages of a COPY, which has one for each row, into morsels.
class RowGatherer {
 public:
  RowGatherer(const SqlRequest& request, IrregularArrays& irregular, size_t batch_rows,
              const ThreadedSource::Deliver& deliver)
      : request_(request), irregular_(irregular), batch_rows_(batch_rows), deliver_(deliver) {}

  void take(std::string_view message) {
    // Rows that come slowly are passed on without waiting for a full batch.
    constexpr auto kLongestHold = std::chrono::milliseconds(50);
    if (message.empty()) {
      if (std::chrono::steady_clock::now() - last_flush_ > kLongestHold) flush();
      return;
    }
    constexpr size_t kHeaderBytes = 19;  // a signature, flags, and the length of an extension that no server sends
    constexpr size_t kMostBytes = 1 << 20;
    if (std::exchange(is_first_, false)) message.remove_prefix(std::min(kHeaderBytes, message.size()));
    if (message.empty() || message == "\xFF\xFF") return;
    bytes_.append(message);
    if (++rows_ == batch_rows_ || bytes_.size() > kMostBytes) flush();
  }

  void flush() {
    if (rows_ == 0) return;
    const auto bytes = std::make_shared<const Array<char>>(std::move(bytes_));
    bytes_ = {};
    bytes_.reserve(bytes->size() + (bytes->size() / 8));
    deliver_([bytes, rows = std::exchange(rows_, 0), &request = request_, &irregular = irregular_] {
      return decode_rows(bytes, rows, request, irregular);
    });
    last_flush_ = std::chrono::steady_clock::now();
  }

 private:
  const SqlRequest& request_;
  IrregularArrays& irregular_;
  size_t batch_rows_;
  const ThreadedSource::Deliver& deliver_;
  Array<char> bytes_;
  size_t rows_ = 0;
  bool is_first_ = true;
  std::chrono::steady_clock::time_point last_flush_ = std::chrono::steady_clock::now();
};

class PostgresSource final : public Source {
 public:
  PostgresSource(std::string name, std::string url) : Source(name), pool_(std::move(name), std::move(url)) {}

  std::shared_ptr<const Table> find_table(std::span<const Identifier> path, CancelToken& cancel) override {
    std::shared_ptr<const Table> table;
    pool_.with_connection(cancel, [&](Connection& connection) {
      table = load_table(*this, connection, path, irregular_, cancel);
      dialect_.literal = connection.stores_utf8() ? literal : ascii_literal;
      dialect_.has_exact_like = connection.stores_utf8();
    });
    return table;
  }

  std::vector<std::string> table_names(CancelToken& cancel) override {
    std::vector<std::string> names;
    pool_.with_connection(cancel, [&](Connection& connection) { names = list_tables(connection, cancel); });
    return names;
  }

  Translation translate(const Plan& fragment, const ColumnSet& needed, Arena& arena) override {
    return translate_to_sql(fragment, needed, dialect_, arena);
  }

  std::unique_ptr<RowSource> open(const Request& request, const ReadContext& context) override {
    return std::make_unique<ThreadedSource>(context, [this, &request, context](const ThreadedSource::Deliver& deliver) {
      RowGatherer rows(static_cast<const SqlRequest&>(request), irregular_, context.batch_rows, deliver);
      pool_.with_connection(context.stop, [&](Connection& connection) {
        connection.copy(request.text, context.stop, [&](std::string_view message) {
          if (context.on_bytes) context.on_bytes(message.size());
          rows.take(message);
        });
      });
      rows.flush();
    });
  }

 private:
  Pool pool_;
  IrregularArrays irregular_;
  Dialect dialect_{.enforces_types = true, .most_terms = 3000};
};

}  // namespace

std::unique_ptr<Source> make_source(std::string name, std::string url) {
  return std::make_unique<PostgresSource>(std::move(name), std::move(url));
}

}  // namespace weft::postgres
