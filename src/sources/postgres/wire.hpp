#pragma once

#include <mutex>
#include <optional>
#include <set>
#include <string_view>

#include "sources/sql/render.hpp"

namespace weft::postgres {

/// The type for a PostgreSQL type whose binary format Weft reads.
std::optional<Type> type_for(int64_t oid, int64_t modifier);

/// The columns, as `"schema"."table"."column"`, in which an array was met that is no list of the declared depth.
/// PostgreSQL does not enforce that depth. Such a column is read as text from then on.
class IrregularArrays {
 public:
  void add(std::string column) {
    const std::lock_guard lock(mutex_);
    columns_.insert(std::move(column));
  }
  bool contains(const std::string& column) const {
    const std::lock_guard lock(mutex_);
    return columns_.contains(column);
  }

 private:
  mutable std::mutex mutex_;
  std::set<std::string> columns_;
};

/// Decodes `count` rows in the binary format of COPY. Strings point into `bytes`.
Batch decode_rows(const std::shared_ptr<const Array<char>>& bytes, size_t count, const SqlRequest& request,
                  IrregularArrays& irregular);

}  // namespace weft::postgres
