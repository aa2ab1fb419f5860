#pragma once

#include <mutex>
#include <optional>
#include <set>
#include <string_view>

#include "sources/sql/request.hpp"

namespace weft::postgres {

/// The columns in which an array was met that is no list of the declared depth. PostgreSQL does not enforce that depth.
/// Such a column is read as text from then on.
class IrregularArrays {
 public:
  void add(const RemoteTable& table, size_t column) {
    const std::lock_guard lock(mutex_);
    columns_.emplace(table.sql(), column);
  }
  bool contains(const RemoteTable& table, size_t column) const {
    const std::lock_guard lock(mutex_);
    return columns_.contains({table.sql(), column});
  }

 private:
  mutable std::mutex mutex_;
  std::set<std::pair<std::string, size_t>> columns_;
};

/// Decodes `count` rows in the binary format of COPY. Strings point into `bytes`.
Batch decode_rows(const std::shared_ptr<const Array<char>>& bytes, size_t count, const SqlRequest& request,
                  IrregularArrays& irregular);

}  // namespace weft::postgres
