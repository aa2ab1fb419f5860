#pragma once

#include <functional>

#include "formats/arrow/shape.hpp"

namespace weft::arrow {

/// Gives a released array at the end. It is destroyed as soon as it has done so, or has thrown.
using NextArray = std::function<Owned<ArrowArray>()>;

ArrowArrayStream make_stream(Shape shape, NextArray next);
/// Of one batch.
ArrowArrayStream make_stream(Shape shape, Owned<ArrowArray> batch);

/// How a stream of Weft's own ended.
struct StreamFailure {
  Error error;
  std::string report;
  std::shared_ptr<void> companion;  // anything that is to last as long as the stream
};

/// Null unless it is such a stream, and has failed.
StreamFailure* failure_of(const ArrowArrayStream& stream);

/// The exception that is being handled, of whatever type, for a caller that cannot take exceptions.
Error current_error();

}  // namespace weft::arrow
