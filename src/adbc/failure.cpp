#include "adbc/failure.hpp"

#include "base/passwords.hpp"
#include "base/text.hpp"
#include "engine/sqlstate.hpp"
#include "formats/arrow/stream.hpp"

namespace weft::adbc {
namespace {

Status status_of(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::Unsupported: return Status::NotImplemented;
    case ErrorKind::UnknownTable:
    case ErrorKind::UnknownColumn:
    case ErrorKind::UnknownFunction:
    case ErrorKind::UnknownType: return Status::NotFound;
    case ErrorKind::AlreadyExists: return Status::AlreadyExists;
    case ErrorKind::Syntax:
    case ErrorKind::AmbiguousName:
    case ErrorKind::TypeMismatch:
    case ErrorKind::InvalidQuery:
    case ErrorKind::Usage:
    case ErrorKind::Environment: return Status::InvalidArgument;
    case ErrorKind::InvalidValue:
    case ErrorKind::Overflow:
    case ErrorKind::DivisionByZero:
    case ErrorKind::TooManyRows:
    case ErrorKind::BadData:
    case ErrorKind::GuessedType:
    case ErrorKind::Assertion: return Status::InvalidData;
    case ErrorKind::Constraint: return Status::Integrity;
    case ErrorKind::File:
    case ErrorKind::Connection:
    case ErrorKind::Source: return Status::Io;
    case ErrorKind::Cancelled: return Status::Cancelled;
    case ErrorKind::Timeout: return Status::Timeout;
    case ErrorKind::Forbidden: return Status::Unauthorized;
    default: return Status::Unknown;
  }
}

void release_error(AdbcError* error) {
  std::free(std::exchange(error->message, nullptr));
  error->release = nullptr;
}

AdbcStatusCode report(const Error& failure, Status status, AdbcError* out) {
  if (out) {
    if (out->release) out->release(out);
    out->message = strdup(without_passwords(failure.what()).c_str());
    sqlstate_of(failure).copy(out->sqlstate, sizeof out->sqlstate);
    out->release = release_error;
  }
  return static_cast<AdbcStatusCode>(status);
}

}  // namespace

AdbcStatusCode guarded(AdbcError* out, FunctionRef<void()> action) noexcept {
  try {
    action();
    return static_cast<AdbcStatusCode>(Status::Ok);
  } catch (const Refusal& refusal) {
    return report(refusal, refusal.status(), out);
  } catch (...) {
    const Error failure = arrow::current_error();
    return report(failure, status_of(failure.kind()), out);
  }
}

const AdbcError* error_of_stream(ArrowArrayStream* stream, AdbcStatusCode* status) noexcept {
  arrow::StreamFailure* failure = stream ? arrow::failure_of(*stream) : nullptr;
  if (!failure) return nullptr;
  if (!failure->companion) {
    auto error = std::make_shared<AdbcError>(AdbcError{.message = failure->report.data()});
    sqlstate_of(failure->error).copy(error->sqlstate, sizeof error->sqlstate);
    failure->companion = std::move(error);
  }
  if (status) *status = static_cast<AdbcStatusCode>(status_of(failure->error.kind()));
  return static_cast<const AdbcError*>(failure->companion.get());
}

}  // namespace weft::adbc
