#include "base/digest.hpp"

#include <nettle/base64.h>
#include <nettle/nettle-meta.h>
#include <nettle/sha2.h>

#include <array>

namespace weft {

std::string digest(Digest kind, std::string_view bytes) {
  constexpr std::array kHashes = {&nettle_md5,    &nettle_sha1,   &nettle_sha224,
                                  &nettle_sha256, &nettle_sha384, &nettle_sha512};
  const nettle_hash& hash = *kHashes[static_cast<size_t>(kind)];
  sha512_ctx state{};  // the largest
  std::string result(hash.digest_size, '\0');
  hash.init(&state);
  hash.update(&state, bytes.size(), bytes_of(bytes));
  hash.digest(&state, result.size(), bytes_of(result));
  return result;
}

std::string base64(std::string_view bytes) {
  std::string text(BASE64_ENCODE_RAW_LENGTH(bytes.size()), '\0');
  base64_encode_raw(text.data(), bytes.size(), bytes_of(bytes));
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  base64_decode_ctx state{};
  base64_decode_init(&state);
  size_t size = BASE64_DECODE_LENGTH(text.size());
  std::string bytes(size, '\0');
  if (base64_decode_update(&state, &size, bytes_of(bytes), text.size(), text.data()) == 0 ||
      base64_decode_final(&state) == 0)
    return std::nullopt;
  bytes.resize(size);
  return bytes;
}

}  // namespace weft
