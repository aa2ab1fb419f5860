#pragma once

#include <deque>

#include "sources/sqlite/database.hpp"
#include "sources/sqlite/dialect.hpp"

namespace weft::sqlite {

/// The columns that `weft_read(value, number)` knows. It checks a stored value against its column's type, and encodes
/// it.
class KnownColumns {
 public:
  struct Entry {
    Type type;
    std::string description;  // for a message

    bool operator==(const Entry&) const = default;
  };

  size_t number_of(const Entry& entry);
  const Entry& operator[](size_t number) const { return entries_.at(number); }

 private:
  std::deque<Entry> entries_;
};

/// Stores a value of a table, or throws if it does not fit.
void read_stored(sqlite3_value* value, Column& column, size_t row, FunctionRef<std::string()> describe_column);

/// Lets a connection call Weft as a request needs to.
void add_callbacks(Database& database, const KnownColumns& columns, const SqliteDialect& dialect);

}  // namespace weft::sqlite
