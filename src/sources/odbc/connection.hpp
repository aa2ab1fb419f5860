#pragma once

#include "sources/odbc/driver.hpp"
#include "sources/sql/connection.hpp"

namespace weft::odbc {

/// Makes each call to a driver on a thread that can be left behind, so that every wait has an end.
class Session final : public Connection {
 public:
  Session(std::string source, std::string connection_string, CancelToken& cancel);
  ~Session() override;

  std::string quoted(std::string_view name) const { return quote(name, name_quote_); }

  // As those of `Driver`.
  std::vector<ResultField> prepare(const std::string& sql, CancelToken& cancel);
  std::vector<ResultField> execute(const std::string& sql, bool may_write, CancelToken& cancel);
  void list_tables(const std::optional<std::string>& pattern, CancelToken& cancel);
  RowBlock fetch(const std::vector<Reading>& readings, CancelToken& cancel);

 private:
  /// `work` must own all that it uses.
  template <class Work>
  auto call(CancelToken& cancel, Work work);
  Error failure(const Diagnosis& diagnosis);

  std::string connection_string_;
  std::string request_;  // for messages
  std::shared_ptr<Driver> driver_;
  char name_quote_ = '"';
};

}  // namespace weft::odbc
