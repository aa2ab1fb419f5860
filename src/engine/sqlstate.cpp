#include "engine/sqlstate.hpp"

#include "base/error.hpp"

namespace weft {

std::string_view sqlstate_of(const Error& failure) {
  const auto says = [&](std::string_view words) { return failure.message().find(words) != std::string::npos; };
  switch (failure.kind()) {
    case ErrorKind::Syntax: return "42601";
    case ErrorKind::Unsupported: return "0A000";
    case ErrorKind::UnknownTable: return "42P01";
    case ErrorKind::UnknownColumn: return "42703";
    case ErrorKind::UnknownFunction: return "42883";
    case ErrorKind::UnknownType: return "42704";
    case ErrorKind::AmbiguousName: return "42702";
    case ErrorKind::TypeMismatch:
      return says("cannot cast") ? "42846" : says("there is no function") || says("the operator ") ? "42883" : "42804";
    case ErrorKind::InvalidQuery: return says("GROUP BY") ? "42803" : "42000";
    case ErrorKind::Usage:
    case ErrorKind::InvalidValue:
      return says("there is no setting") ? "42704" : says("is not a valid") ? "22P02" : "22023";
    case ErrorKind::Overflow: return "22003";
    case ErrorKind::DivisionByZero: return "22012";
    case ErrorKind::TooManyRows: return "21000";
    case ErrorKind::LimitExceeded: return "54000";
    case ErrorKind::OutOfMemory: return "53200";
    case ErrorKind::File: return "58030";
    case ErrorKind::BadData:
    case ErrorKind::GuessedType: return "22000";
    // Those of foreign data wrappers. A client would take class 08 to mean that its own connection has broken.
    case ErrorKind::Connection: return "HV00N";
    case ErrorKind::Source:
    case ErrorKind::StartOver: return "HV000";
    case ErrorKind::Cancelled:
    case ErrorKind::Timeout: return "57014";
    case ErrorKind::OutputClosed: return "08006";
    case ErrorKind::AlreadyExists: return "42P07";
    case ErrorKind::Constraint: return says("cannot be NULL") ? "23502" : says("is too long") ? "22001" : "23505";
    case ErrorKind::Environment: return "F0000";
    case ErrorKind::Assertion: return "P0004";
    case ErrorKind::Forbidden: return "42501";
  }
  unreachable("error kind");
}

}  // namespace weft
