#include "base/hash.hpp"

#include <xxhash.h>

namespace weft {

uint64_t hash_bytes(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace weft
