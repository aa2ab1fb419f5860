#pragma once

#include "adbc/connection.hpp"
#include "formats/arrow/stream_reader.hpp"

namespace weft::adbc {

/// A script, or else a table to store rows in. The next execution uses up the rows that are bound.
class Statement {
 public:
  explicit Statement(std::shared_ptr<Connection> connection) : connection_(std::move(connection)) {}

  void set(const std::string& key, const std::string& value);
  std::optional<std::string> get(std::string_view key) const;
  void set_script(std::string script);
  void bind(arrow::StreamReader rows);

  void prepare();
  /// Without `out`, it drops the result. Returns the rows that it stored, or -1 for a query.
  int64_t execute(ArrowArrayStream* out);
  ArrowSchema describe(ArrowSchema (*schema_of)(const Submission&));
  void cancel() { calls_.cancel(); }

 private:
  /// Those of one execution. Its stream adds to them, perhaps on another thread.
  struct Warnings {
    std::mutex mutex;
    std::vector<std::string> lines;
  };

  void submit(FunctionRef<void(Submission&)> action);
  void read_arguments(const CancelToken& cancel);
  int64_t ingest(ArrowArrayStream* out);

  std::shared_ptr<Connection> connection_;
  Canceller calls_;
  std::optional<std::string> script_;
  std::optional<std::string> language_;
  std::optional<std::string> table_;
  StoreMode mode_ = StoreMode::Create;
  std::optional<arrow::StreamReader> bound_;
  std::shared_ptr<const Arguments> arguments_;  // what was bound, once it has been read
  std::shared_ptr<Warnings> warnings_ = std::make_shared<Warnings>();
};

}  // namespace weft::adbc
