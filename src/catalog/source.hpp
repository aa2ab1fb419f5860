#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/cancel.hpp"
#include "catalog/identifier.hpp"
#include "catalog/row_source.hpp"
#include "io/s3_settings.hpp"
#include "logical/expr_factory.hpp"
#include "logical/plan.hpp"

namespace weft {

class Source;

/// A column's commonest values, NULL first, and after them bounds that cut the other rows into equal parts.
struct Histogram {
  ColumnPtr values;
  std::vector<double> frequencies;  // of the commonest
};

/// What is known without reading the table. Any part may be missing.
struct ColumnStatistics {
  std::optional<double> distinct;
  std::optional<double> null_fraction;
  ColumnPtr sample;  // the same rows for every column of a table
  std::optional<Histogram> histogram;
  /// If it is set: the share of the rows that pass a test of this column alone, where the source has counted them.
  std::function<std::optional<double>(const Expr& test)> share_passing;
};

struct TableColumn {
  std::string name;
  Type type;
  bool not_null = false;
  bool in_primary_key = false;
  std::string warning;      // for a query that reads the column
  bool is_indexed = false;  // the source finds a value without reading the whole table
};

class Table {
 public:
  Table(Source& source, std::string name) : source_(source), name_(std::move(name)) {}
  virtual ~Table() = default;

  Source& source() const { return source_; }
  const std::string& name() const { return name_; }
  const std::vector<TableColumn>& columns() const { return columns_; }

  /// For any query that reads the table.
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// Sets of columns on which no two rows agree, as Weft reads and compares them. Rewrites rely on this.
  const std::vector<std::vector<size_t>>& keys() const { return keys_; }
  /// Tells the table from any other, in a later run too.
  virtual std::string identity() const = 0;

  virtual std::optional<double> row_count() const = 0;
  /// For the choices that must be made without a count.
  virtual double guessed_rows() const { return 10'000; }
  virtual ColumnStatistics statistics(size_t column) const = 0;
  /// Whether a scan may find a value that does not fit its column. It then throws `GuessedType`,
  /// and the source has the right types for the next lookup.
  virtual bool has_guessed_types() const { return false; }

  /// Whether it is read without a schema, and so accepts any name.
  virtual bool is_open() const { return false; }
  /// The column of an open table that holds each whole record as ANY, if it has one. `*` leaves it out.
  virtual std::optional<size_t> document_column() const { return std::nullopt; }
  /// False for a table whose records or files may have names, at any depth, that its columns lack.
  virtual bool lists_all_columns() const { return true; }
  /// For such a table: the same with a column for each key, and no guessed type. This may read all of it.
  virtual std::shared_ptr<const Table> with_all_columns(CancelToken& /*cancel*/) const { return nullptr; }
  /// Whether a scan can give a part of a struct or of an ANY without the rest.
  virtual bool reads_paths() const { return false; }
  /// Whether a key of its documents is found only in its own letter case.
  virtual bool has_exact_keys() const { return false; }

 protected:
  void add_column(TableColumn column) { columns_.push_back(std::move(column)); }

  /// Ignores a key with a column that can be NULL, as a unique index lets NULL repeat.
  void add_key(std::vector<size_t> key) {
    if (std::ranges::all_of(key, [&](size_t column) { return columns_[column].not_null; }))
      keys_.push_back(std::move(key));
  }
  void clear_keys() { keys_.clear(); }
  void warn(std::string warning) { warnings_.push_back(std::move(warning)); }

 private:
  Source& source_;
  std::string name_;
  std::vector<TableColumn> columns_;
  std::vector<std::vector<size_t>> keys_;
  std::vector<std::string> warnings_;
};

/// Work that a source has agreed to do. A source extends this with what it needs to do it.
struct Request {
  Source* source = nullptr;
  std::string text;
  bool is_remote = true;       // false for a file, which Weft reads itself
  std::vector<SortKey> order;  // in which the rows come
  ColumnSet key_columns;       // of the scans within, for which a `KeyFilter` is of use
  bool needs_keys = false;     // it may give nothing without them
};

struct Translation {
  const Request* request = nullptr;  // null if the source declines
  ColumnSet columns;                 // those asked for, and those that `recheck` reads
  ExprList recheck;                  // conjuncts of a filter at the top that the source leaves to Weft
  std::vector<Refusal> refusals;
  const Plan* obstacle = nullptr;  // what it declined for, by default the top. It would decline all above that too
};

/// What it takes to get rows from a source. Costs count rows that Weft could have handled in the time.
struct SourceProfile {
  double request_cost = 0;  // none for a source that is offered nothing but scans
  double scan_cost = 0;     // for each row that it reads
  double row_cost = 0;      // for each row that it sends
  size_t most_keys = 0;     // in one `KeyFilter`
  bool joins = false;
  bool hashes_joins = false;     // without an index, it need not compare each row with each
  bool splits_scans = false;     // it has a use for `ReadContext::expected_rows`
  bool is_embedded = false;      // it works on one of Weft's own threads, and more slowly than Weft
  bool counts_requests = false;  // it may send none, or several, for one `Request`
};

/// What the settings allow a source.
struct SourceLimits {
  size_t threads = 1;  // for work that is done before a query runs
  size_t connections = 4;
  size_t requests_per_host = 8;
  std::chrono::duration<double> silence = std::chrono::minutes(15);
  std::string user_agent = "Weft";
  std::optional<std::chrono::duration<double>> cache_time;  // for which a complete HTTP reply is used again
  size_t reply_bytes = 256 << 20;                           // the most in a reply that has to be read whole
  bool is_offline = false;                                  // no member of a federation is contacted
  S3Settings s3;
};

/// How a source was attached, which tells a cluster where it has the same data.
struct Attachment {
  std::string address;                 // it may hold a password
  std::optional<std::string> catalog;  // if the cluster does not know it by its own name; empty if by none
};

using TablePath = std::span<const Identifier>;
using TablePtr = std::shared_ptr<const Table>;

/// A database, a service or a set of files.
class Source {
 public:
  explicit Source(std::string name, const SourceProfile& profile = {}) : name_(std::move(name)), profile_(profile) {}
  virtual ~Source() = default;

  const std::string& name() const { return name_; }
  const SourceProfile& profile() const { return profile_; }
  const Attachment& attachment() const { return attachment_; }
  void set_attachment(Attachment attachment) { attachment_ = std::move(attachment); }
  /// What another session uses in its place, and which shares its connections and what it has learned. It does not
  /// outlive this one. Null for a source that several sessions can use at once, as long as none sets its limits.
  virtual std::unique_ptr<Source> twin() { return nullptr; }
  bool is_common() { return !twin(); }
  /// It is called before each statement.
  virtual void set_limits(const SourceLimits& /*limits*/) {}
  /// Whether Weft is waiting for it, or reading from it. Any thread may ask.
  virtual bool is_busy() const { return false; }

  /// A path is `table` or `schema.table`. Null where there is no such table. Reads nothing about other tables.
  virtual std::vector<TablePtr> find_tables(std::span<const TablePath> paths, CancelToken& cancel) = 0;
  TablePtr find_table(TablePath path, CancelToken& cancel) { return find_tables({&path, 1}, cancel)[0]; }
  /// The same, where the statistics of columns are of no use.
  virtual std::vector<TablePtr> find_tables_briefly(std::span<const TablePath> paths, CancelToken& cancel) {
    return find_tables(paths, cancel);
  }
  /// For suggestions.
  virtual std::vector<std::string> table_names(CancelToken& cancel) = 0;
  /// The result of a query in the source's own language. Null if it has none.
  virtual TablePtr native_query(const std::string& /*text*/, CancelToken& /*cancel*/) { return nullptr; }

  /// For one of its tables whose types are inferred from text: the same, with these columns as they are written.
  virtual TablePtr with_text_columns(const Table& /*table*/, std::span<const size_t> /*columns*/,
                                     CancelToken& /*cancel*/) {
    return nullptr;
  }

  /// Offers a subtree that reads only this source. A bare `Scan` must be accepted. This does no I/O, and it is
  /// the only check of what a source can do, so the check and the request cannot disagree.
  virtual Translation translate(const Plan& fragment, const ColumnSet& needed, ExprFactory& make) = 0;
  /// A request's text with a placeholder for each of these filters, which have no values yet.
  virtual std::string describe(const Request& request, std::span<const KeyFilter> /*keys*/) const {
    return request.text;
  }

  /// Starts on the request without waiting. Batches have the translation's `columns`.
  virtual std::unique_ptr<RowSource> open(const Request& request, const ReadContext& context) = 0;

 private:
  std::string name_;
  SourceProfile profile_;
  Attachment attachment_;
};

/// A source that gains nothing by looking up several tables together.
class NearbySource : public Source {
 public:
  using Source::Source;

  std::vector<TablePtr> find_tables(std::span<const TablePath> paths, CancelToken& cancel) final {
    std::vector<TablePtr> tables;
    for (const TablePath path : paths) tables.push_back(look_up(path, cancel));
    return tables;
  }

 private:
  virtual TablePtr look_up(TablePath path, CancelToken& cancel) = 0;
};

}  // namespace weft
