#include "functions/vectorize.hpp"

namespace weft::vectorize_detail {

const bool* propagate_nulls(Invocation& call) {
  for (const Vector& arg : call.args) {
    const bool* nulls = arg.column().nulls();
    for (size_t row = 0; nulls && row < call.out.size(); ++row) {
      if (nulls[row & arg.mask()]) call.out.set_null(row);
    }
  }
  return call.out.nulls();
}

}  // namespace weft::vectorize_detail
