#pragma once

#include "sources/postgres/connection.hpp"
#include "sources/sql/remote_table.hpp"

namespace weft::postgres {

/// Asks the server's catalog about one table. Without a schema, the search path decides, and else any schema will do.
std::shared_ptr<const Table> load_table(Source& source, Connection& connection, std::span<const Identifier> path,
                                        CancelToken& cancel);

std::vector<std::string> list_tables(Connection& connection, CancelToken& cancel);

}  // namespace weft::postgres
