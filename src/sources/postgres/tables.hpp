#pragma once

#include "sources/postgres/relations.hpp"
#include "sources/postgres/wire.hpp"

namespace weft::postgres {

class PostgresTable : public RemoteTable {
 public:
  using RemoteTable::RemoteTable;

  /// Of a plain table, whose rows can be read by their addresses. Otherwise 0.
  uint64_t pages() const { return pages_; }
  bool has_guessed_types() const final {
    return std::ranges::any_of(columns(), [](const TableColumn& column) { return column.type.is_nested(); });
  }

 protected:
  uint64_t pages_ = 0;
};

/// Asks the server's catalog about all the tables at once. Without a schema, the search path decides, and else any
/// schema will do. Without `known` it leaves out the statistics of columns, and takes the server a third of the time.
std::vector<TablePtr> load_tables(Source& source, Session& session, std::span<const TablePath> paths,
                                  KnownTables* known, const IrregularArrays& irregular, CancelToken& cancel);

TablePtr describe_query(Source& source, Session& session, const std::string& query, const IrregularArrays& irregular,
                        CancelToken& cancel);

}  // namespace weft::postgres
