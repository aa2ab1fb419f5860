#pragma once

#include "formats/arrow/slots.hpp"

namespace weft::arrow {

/// Writes a value of the layout's plain type, which has no parts, for each slot.
void import_scalars(const Layout& layout, const Slots& slots, Column& out);

}  // namespace weft::arrow
