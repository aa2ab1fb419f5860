// The types that Arrow lacks travel as plainer ones, and a field's metadata tells which they stand for.
#pragma once

#include <map>

#include "formats/arrow/numeric_form.hpp"
#include "vector/column.hpp"

namespace weft::arrow {

using Metadata = std::map<std::string, std::string>;

inline constexpr const char* kExtensionName = "ARROW:extension:name";

/// The type that stands in for it, or else itself.
Type plain_type(const Type& type, NumericForm numeric);
Metadata metadata_of(const Type& type, NumericForm numeric);
/// These rows in the plain type.
Column to_plain(const Column& values, Rows rows, const Type& plain);

/// The type that a field stands for, or else its own.
Type meant_type(const Type& plain, const Metadata& metadata);
/// Throws for a value that the type does not have.
Column from_plain(const Column& values, const Type& meant);

}  // namespace weft::arrow
