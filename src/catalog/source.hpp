#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/arena.hpp"
#include "base/cancel.hpp"
#include "catalog/identifier.hpp"
#include "catalog/row_source.hpp"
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
};

struct TableColumn {
  std::string name;
  Type type;
  bool not_null = false;
  bool in_primary_key = false;
  std::string warning;  // for a query that reads the column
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
  virtual ColumnStatistics statistics(size_t column) const = 0;
  /// Whether a scan may find a value that does not fit its column. It then throws `GuessedType`,
  /// and the source has the right types for the next lookup.
  virtual bool has_guessed_types() const { return false; }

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
  bool is_remote = true;  // false for a file, which Weft reads itself
};

struct Translation {
  const Request* request = nullptr;  // null if the source declines
  ColumnSet columns;                 // those asked for, and those that `recheck` reads
  ExprList recheck;                  // conjuncts that the source leaves to Weft
  std::vector<Refusal> refusals;
};

/// A database, a service or a set of files.
class Source {
 public:
  explicit Source(std::string name) : name_(std::move(name)) {}
  virtual ~Source() = default;

  const std::string& name() const { return name_; }

  /// `path` is `table` or `schema.table`. Null if there is no such table. Reads nothing about other tables.
  virtual std::shared_ptr<const Table> find_table(std::span<const Identifier> path, CancelToken& cancel) = 0;
  /// For suggestions.
  virtual std::vector<std::string> table_names(CancelToken& cancel) = 0;

  /// Offers a subtree that reads only this source. A bare `Scan` must be accepted. This does no I/O, and it is
  /// the only check of what a source can do, so the check and the request cannot disagree.
  virtual Translation translate(const Plan& fragment, const ColumnSet& needed, Arena& arena) = 0;

  /// Starts on the request without waiting. Batches have the translation's `columns`.
  virtual std::unique_ptr<RowSource> open(const Request& request, const ReadContext& context) = 0;

 private:
  std::string name_;
};

}  // namespace weft
