#pragma once

#include <array>
#include <string_view>

namespace weft {

/// Of the formats that can be asked for by name, in the order of `ResultFormat`.
inline constexpr auto kFormatNames =
    std::to_array<std::string_view>({"table", "csv", "tsv", "json", "ndjson", "markdown", "dot", "sparql-json",
                                     "sparql-xml", "turtle", "ntriples", "parquet"});

}  // namespace weft
