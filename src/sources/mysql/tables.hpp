#pragma once

#include "sources/mysql/connection.hpp"
#include "sources/sql/recent.hpp"
#include "sources/sql/server_source.hpp"

namespace weft::mysql {

using Server = ServerSource<Session>;

/// Some rows of each table, for estimates, by the statement that took them. The server has histograms only if it was
/// told to keep them.
using Samples = Recent<std::vector<ColumnPtr>>;

/// Asks the server about all the tables at once. Without a schema, the address's database comes first, and else any
/// will do. A table takes its sample when it is first asked for statistics, under the same token.
std::vector<TablePtr> load_tables(Server& server, Session& session, std::span<const TablePath> paths, Samples& samples,
                                  CancelToken& cancel);

TablePtr describe_query(Source& source, Session& session, const std::string& query, CancelToken& cancel);

std::vector<std::string> list_tables(Session& session, CancelToken& cancel);

}  // namespace weft::mysql
