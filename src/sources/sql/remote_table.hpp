#pragma once

#include <string>
#include <vector>

#include "catalog/source.hpp"

namespace weft {

/// How a database spells one of its columns, for each use. An empty spelling says that the database would not give
/// Weft's answer, so that nothing of the kind is sent to it.
struct RemoteColumn {
  std::string value;         // to select, and to test for NULL
  std::string for_equality;  // and for LIKE
  std::string for_order;
};

/// A table in a SQL database.
class RemoteTable : public Table {
 public:
  RemoteTable(Source& source, std::string name, std::string sql_name)
      : Table(source, std::move(name)), sql_name_(std::move(sql_name)) {}

  std::string identity() const final { return source().name() + ':' + sql_name_; }
  const std::string& sql_name() const { return sql_name_; }
  const RemoteColumn& remote(size_t column) const { return remote_[column]; }

 protected:
  void add_remote_column(TableColumn column, RemoteColumn remote) {
    add_column(std::move(column));
    remote_.push_back(std::move(remote));
  }

 private:
  std::string sql_name_;
  std::vector<RemoteColumn> remote_;
};

}  // namespace weft
