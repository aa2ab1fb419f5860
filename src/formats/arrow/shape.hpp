#pragma once

#include "formats/arrow/owned.hpp"
#include "formats/arrow/stand_in.hpp"

namespace weft::arrow {

/// A field as Arrow describes it.
struct Shape {
  std::string name;
  std::string format;
  std::vector<Shape> children;
  bool is_nullable = true;
  Metadata metadata;
};

Shape shape_of(const Field& field, NumericForm numeric = NumericForm::Decimal);
/// That of a batch.
Shape shape_of(const Schema& schema, NumericForm numeric = NumericForm::Decimal);

Owned<ArrowSchema> export_shape(const Shape& shape);

}  // namespace weft::arrow
