#pragma once

#include "adbc/abi.hpp"
#include "base/error.hpp"
#include "base/function_ref.hpp"

namespace weft::adbc {

/// A misuse of the interface, for which the specification sets the status.
class Refusal : public Error {
 public:
  Refusal(Status status, std::string message) : Error(ErrorKind::Usage, std::move(message)), status_(status) {}
  Status status() const { return status_; }

 private:
  Status status_;
};

/// Turns what the action throws into a status, and into an error unless `out` is null.
AdbcStatusCode guarded(AdbcError* out, FunctionRef<void()> action) noexcept;

/// Why one of the driver's streams has failed, or null. It belongs to the stream.
const AdbcError* error_of_stream(ArrowArrayStream* stream, AdbcStatusCode* status) noexcept;

}  // namespace weft::adbc
