#pragma once

#include "catalog/threaded_source.hpp"
#include "sources/postgres/connection.hpp"
#include "sources/postgres/wire.hpp"
#include "sources/sql/server_source.hpp"

namespace weft::postgres {

using Server = ServerSource<Session>;

/// Runs a request to its end. Much of a large table is read over several connections, from one snapshot.
void read_rows(Server& server, const SqlRequest& request, IrregularArrays& irregular, const ReadContext& context,
               const ThreadedSource::Deliver& deliver);

}  // namespace weft::postgres
