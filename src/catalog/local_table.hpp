#pragma once

#include <list>
#include <memory>
#include <string>
#include <vector>

#include "catalog/source.hpp"
#include "vector/key_table.hpp"

namespace weft {

/// A table in Weft's own memory. It changes only between queries.
class LocalTable final : public Table {
 public:
  /// A column, and what is done to the values that are stored in it.
  struct Declaration : TableColumn {
    ColumnPtr fallback;          // for a row that gives no value; null stands for NULL
    std::optional<size_t> size;  // the most characters of a text, or the digits of a time's seconds
    bool ignores_padding = false;
  };

  LocalTable(Source& source, std::string name, std::vector<Declaration> declarations);

  std::string identity() const override;
  std::optional<double> row_count() const override { return static_cast<double>(size_); }
  ColumnStatistics statistics(size_t column) const override;

  const Declaration& declaration(size_t column) const { return declarations_[column]; }
  size_t size() const { return size_; }
  Batch read(std::span<const size_t> columns) const;
  /// Adds all the rows, or none.
  void insert(const Batch& rows);

  /// From now on, no two rows without a NULL in these columns may agree on them.
  void add_unique(std::string name, std::vector<size_t> columns);
  void drop_unique(const std::string& name);

  /// As long as the result lives, another session may read the table, which must then not change.
  std::shared_ptr<const void> lend() const { return loan_; }
  bool is_lent() const { return loan_.use_count() > 1; }
  std::shared_ptr<LocalTable> copy(Source& source, size_t most_rows) const;

 private:
  struct Unique {
    std::string name;
    std::vector<size_t> columns;
    KeyTable seen;
  };

  Batch read_all() const;
  void check_values(const Vector& values, const Declaration& column) const;
  /// The keys that the rows would add. Throws if one is taken.
  KeyTable new_keys(const Unique& unique, const Batch& rows) const;

  std::vector<Declaration> declarations_;
  std::vector<std::shared_ptr<Column>> values_;
  size_t size_ = 0;
  uint64_t digest_ = 0;
  std::list<Unique> uniques_;
  std::shared_ptr<const void> loan_ = std::make_shared<bool>();
};

}  // namespace weft
