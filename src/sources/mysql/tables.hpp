#pragma once

#include <map>

#include "sources/mysql/connection.hpp"
#include "sources/sql/server_source.hpp"

namespace weft::mysql {

using Server = ServerSource<Session>;

/// Some rows of a table, for estimates. The server has histograms only if it was told to keep them.
struct Sample {
  std::chrono::steady_clock::time_point taken;
  std::vector<ColumnPtr> columns;
};

/// By the statement that took them.
using Samples = std::map<std::string, Sample>;

/// Asks the server about all the tables at once. Without a schema, the address's database comes first, and else any
/// will do. A table takes its sample when it is first asked for statistics, under the same token.
std::vector<TablePtr> load_tables(Server& server, Session& session, std::span<const TablePath> paths, Samples& samples,
                                  CancelToken& cancel);

TablePtr describe_query(Source& source, Session& session, const std::string& query, CancelToken& cancel);

std::vector<std::string> list_tables(Session& session, CancelToken& cancel);

}  // namespace weft::mysql
