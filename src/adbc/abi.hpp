// The binary interface of Arrow Database Connectivity 1.1.0, as far as a driver needs it.
#pragma once

#include <cstddef>

#include "weft/arrow.hpp"

// NOLINTBEGIN(readability-identifier-naming): the specification chose the names
#ifndef ADBC
#define ADBC

extern "C" {

using AdbcStatusCode = uint8_t;

struct AdbcDriver;

/// That of a caller of 1.0.0 ends after `release`.
struct AdbcError {
  char* message;
  int32_t vendor_code;
  char sqlstate[5];
  void (*release)(AdbcError*);
  void* private_data;
  AdbcDriver* private_driver;
};

struct AdbcErrorDetail {
  const char* key;
  const uint8_t* value;
  size_t value_length;
};

// In each handle, the first pointer is the driver's and the second the driver manager's.

struct AdbcDatabase {
  void* private_data;
  AdbcDriver* private_driver;
};

struct AdbcConnection {
  void* private_data;
  AdbcDriver* private_driver;
};

struct AdbcStatement {
  void* private_data;
  AdbcDriver* private_driver;
};

struct AdbcPartitions;
}

/// A function that takes these, and then the place for its error.
template <class... Parameters>
using AdbcCall = AdbcStatusCode (*)(Parameters..., AdbcError*);

struct AdbcDriver {
  using Text = const char*;
  using Bytes = const uint8_t*;

  void* private_data;
  void* private_manager;
  AdbcCall<AdbcDriver*> release;

  AdbcCall<AdbcDatabase*> DatabaseInit;
  AdbcCall<AdbcDatabase*> DatabaseNew;
  AdbcCall<AdbcDatabase*, Text, Text> DatabaseSetOption;
  AdbcCall<AdbcDatabase*> DatabaseRelease;

  AdbcCall<AdbcConnection*> ConnectionCommit;
  AdbcCall<AdbcConnection*, const uint32_t*, size_t, ArrowArrayStream*> ConnectionGetInfo;
  AdbcCall<AdbcConnection*, int, Text, Text, Text, Text*, Text, ArrowArrayStream*> ConnectionGetObjects;
  AdbcCall<AdbcConnection*, Text, Text, Text, ArrowSchema*> ConnectionGetTableSchema;
  AdbcCall<AdbcConnection*, ArrowArrayStream*> ConnectionGetTableTypes;
  AdbcCall<AdbcConnection*, AdbcDatabase*> ConnectionInit;
  AdbcCall<AdbcConnection*> ConnectionNew;
  AdbcCall<AdbcConnection*, Text, Text> ConnectionSetOption;
  AdbcCall<AdbcConnection*, Bytes, size_t, ArrowArrayStream*> ConnectionReadPartition;
  AdbcCall<AdbcConnection*> ConnectionRelease;
  AdbcCall<AdbcConnection*> ConnectionRollback;

  AdbcCall<AdbcStatement*, ArrowArray*, ArrowSchema*> StatementBind;
  AdbcCall<AdbcStatement*, ArrowArrayStream*> StatementBindStream;
  AdbcCall<AdbcStatement*, ArrowArrayStream*, int64_t*> StatementExecuteQuery;
  AdbcCall<AdbcStatement*, ArrowSchema*, AdbcPartitions*, int64_t*> StatementExecutePartitions;
  AdbcCall<AdbcStatement*, ArrowSchema*> StatementGetParameterSchema;
  AdbcCall<AdbcConnection*, AdbcStatement*> StatementNew;
  AdbcCall<AdbcStatement*> StatementPrepare;
  AdbcCall<AdbcStatement*> StatementRelease;
  AdbcCall<AdbcStatement*, Text, Text> StatementSetOption;
  AdbcCall<AdbcStatement*, Text> StatementSetSqlQuery;
  AdbcCall<AdbcStatement*, Bytes, size_t> StatementSetSubstraitPlan;

  // That of a caller of 1.0.0 ends here.

  int (*ErrorGetDetailCount)(const AdbcError*);
  AdbcErrorDetail (*ErrorGetDetail)(const AdbcError*, int);
  const AdbcError* (*ErrorFromArrayStream)(ArrowArrayStream*, AdbcStatusCode*);

  AdbcCall<AdbcDatabase*, Text, char*, size_t*> DatabaseGetOption;
  AdbcCall<AdbcDatabase*, Text, uint8_t*, size_t*> DatabaseGetOptionBytes;
  AdbcCall<AdbcDatabase*, Text, double*> DatabaseGetOptionDouble;
  AdbcCall<AdbcDatabase*, Text, int64_t*> DatabaseGetOptionInt;
  AdbcCall<AdbcDatabase*, Text, Bytes, size_t> DatabaseSetOptionBytes;
  AdbcCall<AdbcDatabase*, Text, double> DatabaseSetOptionDouble;
  AdbcCall<AdbcDatabase*, Text, int64_t> DatabaseSetOptionInt;

  AdbcCall<AdbcConnection*> ConnectionCancel;
  AdbcCall<AdbcConnection*, Text, char*, size_t*> ConnectionGetOption;
  AdbcCall<AdbcConnection*, Text, uint8_t*, size_t*> ConnectionGetOptionBytes;
  AdbcCall<AdbcConnection*, Text, double*> ConnectionGetOptionDouble;
  AdbcCall<AdbcConnection*, Text, int64_t*> ConnectionGetOptionInt;
  AdbcCall<AdbcConnection*, Text, Text, Text, char, ArrowArrayStream*> ConnectionGetStatistics;
  AdbcCall<AdbcConnection*, ArrowArrayStream*> ConnectionGetStatisticNames;
  AdbcCall<AdbcConnection*, Text, Bytes, size_t> ConnectionSetOptionBytes;
  AdbcCall<AdbcConnection*, Text, double> ConnectionSetOptionDouble;
  AdbcCall<AdbcConnection*, Text, int64_t> ConnectionSetOptionInt;

  AdbcCall<AdbcStatement*> StatementCancel;
  AdbcCall<AdbcStatement*, ArrowSchema*> StatementExecuteSchema;
  AdbcCall<AdbcStatement*, Text, char*, size_t*> StatementGetOption;
  AdbcCall<AdbcStatement*, Text, uint8_t*, size_t*> StatementGetOptionBytes;
  AdbcCall<AdbcStatement*, Text, double*> StatementGetOptionDouble;
  AdbcCall<AdbcStatement*, Text, int64_t*> StatementGetOptionInt;
  AdbcCall<AdbcStatement*, Text, Bytes, size_t> StatementSetOptionBytes;
  AdbcCall<AdbcStatement*, Text, double> StatementSetOptionDouble;
  AdbcCall<AdbcStatement*, Text, int64_t> StatementSetOptionInt;
};

#endif
// NOLINTEND(readability-identifier-naming)

namespace weft::adbc {

inline constexpr int kFirstVersion = 1'000'000;
inline constexpr int kVersion = 1'001'000;

enum class Status : AdbcStatusCode {
  Ok,
  Unknown,
  NotImplemented,
  NotFound,
  AlreadyExists,
  InvalidArgument,
  InvalidState,
  InvalidData,
  Integrity,
  Internal,
  Io,
  Cancelled,
  Timeout,
  Unauthenticated,
  Unauthorized,
};

}  // namespace weft::adbc
