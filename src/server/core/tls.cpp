#include "server/core/tls.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <array>

#include "base/error.hpp"
#include "base/text.hpp"

namespace weft::server {

void configure_tls(SSL_CTX& context, const Options& options) {
  const auto check = [](int status, std::string_view what, const std::string& path) {
    if (status == 1) return;
    std::array<char, 256> reason{};
    ERR_error_string_n(ERR_get_error(), reason.data(), reason.size());
    ERR_clear_error();
    const std::string_view text = reason.data();
    throw error(ErrorKind::Usage, "cannot use {} as the TLS {}: {}", printable(path), what,
                text.substr(text.rfind(':') + 1));
  };
  SSL_CTX_set_min_proto_version(&context, TLS1_2_VERSION);
  SSL_CTX_set_options(&context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_COMPRESSION);
  // Otherwise OpenSSL would ask the terminal for the passphrase of an encrypted key.
  SSL_CTX_set_default_passwd_cb(&context, [](char*, int, int, void*) { return 0; });
  check(SSL_CTX_use_certificate_chain_file(&context, options.certificate_file.c_str()), "certificate",
        options.certificate_file);
  check(SSL_CTX_use_PrivateKey_file(&context, options.key_file.c_str(), SSL_FILETYPE_PEM), "key", options.key_file);
  check(SSL_CTX_check_private_key(&context), "key", options.key_file);
}

}  // namespace weft::server
