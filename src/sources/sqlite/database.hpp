#pragma once

#include <sqlite3.h>

#include <memory>
#include <string>
#include <vector>

#include "base/cancel.hpp"
#include "base/function_ref.hpp"
#include "weft/error.hpp"

namespace weft::sqlite {

/// A read-only connection, for one thread. A statement ends soon after the token is cancelled.
class Database {
 public:
  /// `source` is the name for messages.
  Database(std::string source, std::string path, CancelToken& cancel);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database() = default;

  void for_each_row(const std::string& sql, FunctionRef<void(sqlite3_stmt*)> visit) const;
  /// NULL reads as empty text.
  std::vector<std::vector<std::string>> query(const std::string& sql) const;

 private:
  Error failure() const;

  std::string source_;
  std::string path_;
  CancelToken& cancel_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

}  // namespace weft::sqlite
