#include "base/digest.hpp"

#include <nettle/base64.h>
#include <nettle/sha2.h>

namespace weft {

std::string sha256(std::string_view bytes) {
  sha256_ctx context{};
  sha256_init(&context);
  sha256_update(&context, bytes.size(), reinterpret_cast<const uint8_t*>(bytes.data()));
  std::string digest(SHA256_DIGEST_SIZE, '\0');
  sha256_digest(&context, digest.size(), reinterpret_cast<uint8_t*>(digest.data()));
  return digest;
}

std::string base64(std::string_view bytes) {
  std::string text(BASE64_ENCODE_RAW_LENGTH(bytes.size()), '\0');
  base64_encode_raw(text.data(), bytes.size(), reinterpret_cast<const uint8_t*>(bytes.data()));
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  base64_decode_ctx state{};
  base64_decode_init(&state);
  size_t size = BASE64_DECODE_LENGTH(text.size());
  std::string bytes(size, '\0');
  if (base64_decode_update(&state, &size, reinterpret_cast<uint8_t*>(bytes.data()), text.size(), text.data()) == 0 ||
      base64_decode_final(&state) == 0)
    return std::nullopt;
  bytes.resize(size);
  return bytes;
}

}  // namespace weft
