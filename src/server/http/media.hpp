#pragma once

#include <span>

#include "formats/results/result_writer.hpp"

namespace weft::server::http {

struct Medium {
  std::string_view type;
  std::string_view format_name;

  ResultFormat format() const { return parse_result_format(format_name); }
};

/// Every format, by the type that it is sent as. JSON is first.
std::span<const Medium> all_media();
/// Those of the SPARQL protocol for such a result, with the best first.
std::span<const Medium> sparql_media(ResultShape shape);
std::string_view type_of(ResultFormat format);

/// The offer that an Accept header likes best, and of equals the first. Throws a `Rejection` if it takes none.
const Medium& negotiate(std::string_view accept, std::span<const Medium> offers);

}  // namespace weft::server::http
