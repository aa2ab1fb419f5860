#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace weft {

// As Nettle takes them.
inline const uint8_t* bytes_of(std::string_view text) { return reinterpret_cast<const uint8_t*>(text.data()); }
inline uint8_t* bytes_of(std::string& text) { return reinterpret_cast<uint8_t*>(text.data()); }

enum class Digest : uint8_t { Md5, Sha1, Sha224, Sha256, Sha384, Sha512 };

std::string digest(Digest kind, std::string_view bytes);
inline std::string sha256(std::string_view bytes) { return digest(Digest::Sha256, bytes); }

std::string base64(std::string_view bytes);
/// White space is passed over.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace weft
