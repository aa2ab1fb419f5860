#pragma once

#include <string>
#include <vector>

#include "catalog/source.hpp"

namespace weft {

/// Which comparisons a database makes as Weft does. Each includes those before it.
enum class Agreement : uint8_t { None, Equality, Order };

/// How a database treats one of its columns. In the patterns, `{}` stands for the column.
struct RemoteColumn {
  std::string name;  // quoted
  std::string selected = "{}";
  /// What Weft reads from the column, as a value to compute with. Empty if the database has no such thing.
  std::string value = "{}";
  Agreement exact = Agreement::Order;  // of `value`, before the dialect gives it a collation
  /// How far comparing the bare column finds at least the rows that Weft would. That is what can use an index.
  Agreement superset = Agreement::None;
  std::string collation;    // two bare columns can be compared only if they have the same
  bool only_ascii = false;  // comparing it bare with any other text could fail
  bool is_long = false;     // a value can have more than 1,000 characters
};

/// A table in a SQL database, or the result of a native query.
class RemoteTable : public Table {
 public:
  enum class Kind : uint8_t {
    Table,
    Subquery,   // a native query in brackets, from which only columns are picked
    Statement,  // a native query that is sent as it is
  };

  RemoteTable(Source& source, std::string name, std::string sql, Kind kind = Kind::Table)
      : Table(source, std::move(name)), sql_(std::move(sql)), kind_(kind) {}

  std::string identity() const final { return source().name() + ':' + sql_; }
  /// What stands for it in FROM.
  const std::string& sql() const { return sql_; }
  Kind kind() const { return kind_; }
  const RemoteColumn& remote(size_t column) const { return remote_[column]; }

  std::optional<double> row_count() const override { return std::nullopt; }
  ColumnStatistics statistics(size_t /*column*/) const override { return {}; }

  void add_remote_column(TableColumn column, RemoteColumn remote) {
    add_column(std::move(column));
    remote_.push_back(std::move(remote));
  }

 protected:
  /// For a column with values that Weft refuses: comparing it bare would pass over them.
  void distrust(size_t column) { remote_[column].superset = Agreement::None; }

 private:
  std::string sql_;
  Kind kind_;
  std::vector<RemoteColumn> remote_;
};

inline Error not_a_query(const Source& source) {
  return error(ErrorKind::InvalidQuery, "the text for source \"{}\" is not a query", source.name())
      .hint("Weft only reads its sources");
}

/// `prepare` has the source read a statement within brackets, where only a query can stand.
inline void check_is_query(const Source& source, FunctionRef<void()> prepare) {
  try {
    prepare();
  } catch (const Error& failure) {
    throw failure.kind() == ErrorKind::Source ? not_a_query(source) : failure;
  }
}

/// A native query without the semicolon that may end it.
inline std::string without_semicolon(std::string_view query) {
  return std::string(query.substr(0, query.find_last_not_of("; \t\r\n") + 1));
}

}  // namespace weft
