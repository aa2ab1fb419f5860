#pragma once

#include "formats/postgres/messages.hpp"
#include "server/postgres/client.hpp"

namespace weft::postgres {

/// What a request to cancel must name.
struct CancelKey {
  int32_t process_id;
  int32_t secret;
};

/// Answers the messages of a client that has been let in, until it leaves. What it throws ends the connection.
void converse(Client& client, const Opening& opening, CancelKey key, Activity& activity);

}  // namespace weft::postgres
