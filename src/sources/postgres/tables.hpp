#pragma once

#include "sources/postgres/connection.hpp"
#include "sources/postgres/wire.hpp"

namespace weft::postgres {

/// Asks the server's catalog about one table. Without a schema, the search path decides, and else any schema will do.
std::shared_ptr<const Table> load_table(Source& source, Connection& connection, std::span<const Identifier> path,
                                        const IrregularArrays& irregular, CancelToken& cancel);

std::vector<std::string> list_tables(Connection& connection, CancelToken& cancel);

}  // namespace weft::postgres
