#pragma once

#include "sources/mongodb/libmongoc.hpp"

namespace weft::mongodb {

/// libmongoc trusts the lengths within a reply, and crashes if they are damaged. This has a client end the connection
/// instead. It is needless under TLS. It also leaves out a client of several servers, which would then have to greet
/// them one after the other.
void check_replies(mongoc_client_t& client, const mongoc_uri_t& uri);

}  // namespace weft::mongodb
