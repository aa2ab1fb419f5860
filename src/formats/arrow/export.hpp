#pragma once

#include "formats/arrow/numeric_form.hpp"
#include "formats/arrow/owned.hpp"
#include "vector/batch.hpp"

// Copies of values, in the types that `shape_of` gives. One that its type cannot hold is an error.
namespace weft::arrow {

Owned<ArrowArray> export_column(const Column& column);
Owned<ArrowArray> export_batch(const Schema& schema, const Batch& batch, NumericForm numeric = NumericForm::Decimal);

}  // namespace weft::arrow
