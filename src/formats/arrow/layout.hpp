#pragma once

#include "types/type.hpp"
#include "weft/arrow.hpp"

namespace weft::arrow {

/// What is in an array's buffers.
enum class Storage : uint8_t {
  Int8,
  UInt8,
  Int16,
  UInt16,
  Int32,
  UInt32,
  Int64,
  UInt64,
  Int128,
  Int256,
  Nothing,
  Bits,
  Half,
  Float,
  Double,
  Months,
  DaysMillis,
  MonthsDaysNanos,
  FixedBytes,
  Bytes,
  LargeBytes,
  ByteViews,
  FixedList,
  List,
  LargeList,
  ListViews,
  LargeListViews,
  Struct,
  Runs,
};

/// A field of someone else's, and what Weft makes of it.
struct Layout {
  Storage storage = Storage::Nothing;
  Type plain;         // what the buffers are read as
  int64_t nanos = 0;  // in a unit of time
  int64_t width = 0;  // of fixed bytes and lists
  int scale = 0;
  bool has_dictionary = false;  // the buffers then hold positions in its one child
  std::vector<Layout> children;
  Field field;
};

/// That of a batch, whose children are its columns. Throws for a type that Weft has nothing for.
Layout layout_of(const ArrowSchema& schema);

/// Throws unless there are columns, each with a name of its own.
void check_names(const Schema& columns);

}  // namespace weft::arrow
