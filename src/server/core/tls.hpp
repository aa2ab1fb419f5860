#pragma once

#include <openssl/types.h>

#include "server/core/options.hpp"

namespace weft::server {

/// Loads the certificate and its key, and allows TLS 1.2 and later.
void configure_tls(SSL_CTX& context, const Options& options);

}  // namespace weft::server
