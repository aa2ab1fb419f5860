#pragma once

#include "sources/trino/client.hpp"

namespace weft::trino {

/// A path is `table`, `schema.table` or `catalog.schema.table`, whose first two parts may also be one name with a dot.
std::vector<TablePtr> load_tables(Source& source, const Client& client, std::span<const TablePath> paths,
                                  CancelToken& cancel);
TablePtr describe_query(Source& source, const Client& client, const std::string& query, CancelToken& cancel);
std::vector<std::string> list_tables(const Client& client, CancelToken& cancel);

}  // namespace weft::trino
