#pragma once

#include <optional>
#include <string_view>

#include "sources/sql/render.hpp"

namespace weft::postgres {

/// The type for a PostgreSQL type whose binary format Weft reads.
std::optional<Type> type_for(int64_t oid, int64_t modifier);

/// Decodes `count` rows in the binary format of COPY. Strings point into `bytes`.
Batch decode_rows(const std::shared_ptr<const Array<char>>& bytes, size_t count, const SqlRequest& request);

}  // namespace weft::postgres
