#include "formats/arrow/stream.hpp"

#include <cerrno>

#include "base/passwords.hpp"
#include "base/text.hpp"

namespace weft::arrow {
namespace {

struct State {
  Shape shape;
  NextArray next;
  std::optional<StreamFailure> failure;
};

State& state_of(const ArrowArrayStream& stream) { return *static_cast<State*>(stream.private_data); }

int errno_of(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::Cancelled: return ECANCELED;
    case ErrorKind::Timeout: return ETIMEDOUT;
    case ErrorKind::OutOfMemory: return ENOMEM;
    case ErrorKind::File:
    case ErrorKind::Connection:
    case ErrorKind::Source: return EIO;
    default: return EINVAL;
  }
}

/// Called while an exception is handled.
int fail(State& state) {
  const Error failure = current_error();
  state.failure = {failure, without_passwords(failure.what())};
  state.next = nullptr;
  return errno_of(failure.kind());
}

int get_schema(ArrowArrayStream* stream, ArrowSchema* out) try {
  *out = export_shape(state_of(*stream).shape).give();
  return 0;
} catch (...) {
  return fail(state_of(*stream));
}

int get_next(ArrowArrayStream* stream, ArrowArray* out) try {
  State& state = state_of(*stream);
  *out = state.next ? state.next().give() : ArrowArray{};
  if (!out->release) state.next = nullptr;
  // One that has failed must never seem to have ended.
  return state.failure ? errno_of(state.failure->error.kind()) : 0;
} catch (...) {
  return fail(state_of(*stream));
}

const char* get_last_error(ArrowArrayStream* stream) {
  const State& state = state_of(*stream);
  return state.failure ? state.failure->report.c_str() : nullptr;
}

}  // namespace

ArrowArrayStream make_stream(Shape shape, NextArray next) {
  return {get_schema, get_next, get_last_error, release_private_data<State>,
          new State{std::move(shape), std::move(next)}};
}

ArrowArrayStream make_stream(Shape shape, Owned<ArrowArray> batch) {
  return make_stream(std::move(shape),
                     [held = std::make_shared<Owned<ArrowArray>>(std::move(batch))] { return std::move(*held); });
}

StreamFailure* failure_of(const ArrowArrayStream& stream) {
  if (!stream.release || stream.get_next != get_next) return nullptr;
  std::optional<StreamFailure>& failure = state_of(stream).failure;
  return failure ? &*failure : nullptr;
}

Error current_error() {
  try {
    throw;
  } catch (const Error& failure) {
    return failure;
  } catch (const std::bad_alloc&) {
    return {ErrorKind::OutOfMemory, "the machine has no more memory"};
  } catch (const std::exception& failure) {
    return {ErrorKind::Source, abbreviate(failure.what(), 1000)};
  } catch (...) {
    return {ErrorKind::Source, "an exception of unknown type was thrown"};
  }
}

}  // namespace weft::arrow
