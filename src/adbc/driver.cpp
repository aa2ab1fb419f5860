// The functions that a driver manager calls. No exception leaves them.

#include "adbc/info.hpp"
#include "adbc/objects.hpp"
#include "adbc/statement.hpp"
#include "types/scalar_text.hpp"

namespace weft::adbc {
namespace {

using Text = const char*;

template <class T>
T& required(T* pointer) {
  if (!pointer) throw Refusal(Status::InvalidArgument, "a pointer that the call needs is null");
  return *pointer;
}

std::string text_of(Text text) { return &required(text); }

std::optional<std::string> optional_text(Text text) { return text ? std::optional<std::string>(text) : std::nullopt; }

/// A handle points to a `shared_ptr`, so that what depends on its object can outlast it.
template <class Object, class Handle>
const std::shared_ptr<Object>& held(Handle* handle) {
  if (!required(handle).private_data) throw Refusal(Status::InvalidState, "the handle is released, or was never made");
  return *static_cast<std::shared_ptr<Object>*>(handle->private_data);
}

Database& of(AdbcDatabase* handle) { return *held<Database>(handle); }
Connection& of(AdbcConnection* handle) { return *held<Connection>(handle); }
Statement& of(AdbcStatement* handle) { return *held<Statement>(handle); }

template <class Action, class Call = decltype(&Action::operator())>
struct Entry;

template <class Action, class... Parameters>
struct Entry<Action, void (Action::*)(Parameters...) const> {
  static AdbcStatusCode call(Parameters... arguments, AdbcError* error) {
    return guarded(error, [&] { Action()(arguments...); });
  }
};

/// Makes a function of the driver from a lambda that takes all but the place for the error, and that throws.
template <class Action>
auto entry(Action /*action*/) {
  return &Entry<Action>::call;
}

template <class... Parameters>
void leave_out(AdbcStatusCode (*&function)(Parameters...)) {
  function = [](Parameters... arguments) {
    return guarded(std::get<AdbcError*>(std::tuple(arguments...)), [] {
      throw Error(ErrorKind::Unsupported, "Weft has no partitions, statistics, Substrait plans or binary options");
    });
  };
}

/// What the three kinds of handle have in common. Every option is a text, which may spell a number.
template <class Handle, class Object>
struct Common {
  static void create(Handle* handle, auto... arguments) {
    required(handle).private_data = new std::shared_ptr<Object>(std::make_shared<Object>(arguments...));
  }

  static std::string value_of(Handle* handle, Text key) {
    std::optional<std::string> value = of(handle).get(text_of(key));
    if (!value) throw Refusal(Status::NotFound, fmt::format("the option \"{}\" has no value", abbreviate(key)));
    return std::move(*value);
  }

  static void require_number(Fault fault, Text key) {
    if (fault != Fault::None)
      throw Refusal(Status::NotFound, fmt::format("the option \"{}\" is no such number", abbreviate(key)));
  }

  static auto release() {
    return entry([](Handle* handle) {
      delete &held<Object>(handle);
      handle->private_data = nullptr;
    });
  }

  static auto set() {
    return entry([](Handle* handle, Text key, Text value) { of(handle).set(text_of(key), value ? value : ""); });
  }

  template <class Number>
  static auto set_number() {
    return entry(
        [](Handle* handle, Text key, Number value) { of(handle).set(text_of(key), fmt::format("{}", value)); });
  }

  /// If the room is too little, it only tells how much it needs.
  template <class Byte>
  static auto get() {
    return entry([](Handle* handle, Text key, Byte* out, size_t* room) {
      const std::string value = value_of(handle, key);
      const size_t size = value.size() + (std::is_same_v<Byte, char> ? 1 : 0);
      if (std::exchange(required(room), size) >= size && size > 0) std::memcpy(&required(out), value.c_str(), size);
    });
  }

  static auto get_integer() {
    return entry([](Handle* handle, Text key, int64_t* out) {
      require_number(parse_integer(value_of(handle, key), required(out)), key);
    });
  }

  static auto get_double() {
    return entry([](Handle* handle, Text key, double* out) {
      require_number(parse_float(value_of(handle, key), required(out)), key);
    });
  }
};

void fill_for_databases(AdbcDriver& driver) {
  using Own = Common<AdbcDatabase, Database>;
  driver.DatabaseNew = entry([](AdbcDatabase* handle) { Own::create(handle); });
  driver.DatabaseInit = entry([](AdbcDatabase* handle) { of(handle).open(); });
  driver.DatabaseRelease = Own::release();
  driver.DatabaseSetOption = Own::set();
  driver.DatabaseSetOptionInt = Own::set_number<int64_t>();
  driver.DatabaseSetOptionDouble = Own::set_number<double>();
  driver.DatabaseGetOption = Own::get<char>();
  driver.DatabaseGetOptionBytes = Own::get<uint8_t>();
  driver.DatabaseGetOptionInt = Own::get_integer();
  driver.DatabaseGetOptionDouble = Own::get_double();
  leave_out(driver.DatabaseSetOptionBytes);
}

void fill_for_metadata(AdbcDriver& driver) {
  driver.ConnectionGetInfo =
      entry([](AdbcConnection* handle, const uint32_t* codes, size_t count, ArrowArrayStream* out) {
        of(handle).require_open();
        required(out) = driver_info(codes ? std::optional(std::span(codes, count)) : std::nullopt);
      });
  driver.ConnectionGetTableTypes = entry([](AdbcConnection* handle, ArrowArrayStream* out) {
    of(handle).require_open();
    required(out) = table_types();
  });
  driver.ConnectionGetObjects = entry([](AdbcConnection* handle, int depth, Text catalog, Text schema, Text table,
                                         Text* types, Text column, ArrowArrayStream* out) {
    if (depth < 0 || depth > 3) throw Refusal(Status::InvalidArgument, "a depth is from 0 to 3");
    ObjectFilter filter{static_cast<Depth>(depth), optional_text(catalog), optional_text(schema), optional_text(table),
                        optional_text(column)};
    if (types) filter.types.emplace();
    for (; types && *types; ++types) filter.types->emplace_back(*types);
    of(handle).use([&](Submission& on) { required(out) = list_objects(on, filter); });
  });
  driver.ConnectionGetTableSchema =
      entry([](AdbcConnection* handle, Text catalog, Text schema, Text table, ArrowSchema* out) {
        of(handle).use([&](Submission& on) {
          required(out) = table_schema(on, catalog ? catalog : "", schema ? schema : "", text_of(table));
        });
      });
  leave_out(driver.ConnectionGetStatistics);
  leave_out(driver.ConnectionGetStatisticNames);
}

void fill_for_connections(AdbcDriver& driver) {
  using Own = Common<AdbcConnection, Connection>;
  driver.ConnectionNew = entry([](AdbcConnection* handle) { Own::create(handle); });
  driver.ConnectionInit = entry([](AdbcConnection* handle, AdbcDatabase* database) { of(handle).open(of(database)); });
  driver.ConnectionRelease = Own::release();
  driver.ConnectionCommit = entry([](AdbcConnection* handle) { of(handle).end_transaction(true); });
  driver.ConnectionRollback = entry([](AdbcConnection* handle) { of(handle).end_transaction(false); });
  driver.ConnectionCancel = entry([](AdbcConnection* handle) { of(handle).cancel(); });
  driver.ConnectionSetOption = Own::set();
  driver.ConnectionSetOptionInt = Own::set_number<int64_t>();
  driver.ConnectionSetOptionDouble = Own::set_number<double>();
  driver.ConnectionGetOption = Own::get<char>();
  driver.ConnectionGetOptionBytes = Own::get<uint8_t>();
  driver.ConnectionGetOptionInt = Own::get_integer();
  driver.ConnectionGetOptionDouble = Own::get_double();
  leave_out(driver.ConnectionSetOptionBytes);
  leave_out(driver.ConnectionReadPartition);
}

void fill_for_statements(AdbcDriver& driver) {
  using Own = Common<AdbcStatement, Statement>;
  driver.StatementNew = entry([](AdbcConnection* connection, AdbcStatement* handle) {
    of(connection).require_open();
    Own::create(handle, held<Connection>(connection));
  });
  driver.StatementRelease = Own::release();
  driver.StatementSetSqlQuery = entry([](AdbcStatement* handle, Text query) { of(handle).set_script(text_of(query)); });
  driver.StatementBind = entry([](AdbcStatement* handle, ArrowArray* values, ArrowSchema* schema) {
    auto batch = arrow::Owned<ArrowArray>::take(values);
    const auto columns = arrow::Owned<ArrowSchema>::take(schema);
    of(handle).bind({*columns, std::move(batch)});
  });
  driver.StatementBindStream = entry([](AdbcStatement* handle, ArrowArrayStream* stream) {
    arrow::StreamReader rows(arrow::Owned<ArrowArrayStream>::take(stream));
    of(handle).bind(std::move(rows));
  });
  driver.StatementPrepare = entry([](AdbcStatement* handle) { of(handle).prepare(); });
  driver.StatementExecuteQuery = entry([](AdbcStatement* handle, ArrowArrayStream* out, int64_t* rows) {
    const int64_t stored = of(handle).execute(out);
    if (rows) *rows = stored;
  });
  driver.StatementExecuteSchema =
      entry([](AdbcStatement* handle, ArrowSchema* out) { required(out) = of(handle).describe(result_schema); });
  driver.StatementGetParameterSchema =
      entry([](AdbcStatement* handle, ArrowSchema* out) { required(out) = of(handle).describe(parameter_schema); });
  driver.StatementCancel = entry([](AdbcStatement* handle) { of(handle).cancel(); });
  driver.StatementSetOption = Own::set();
  driver.StatementSetOptionInt = Own::set_number<int64_t>();
  driver.StatementSetOptionDouble = Own::set_number<double>();
  driver.StatementGetOption = Own::get<char>();
  driver.StatementGetOptionBytes = Own::get<uint8_t>();
  driver.StatementGetOptionInt = Own::get_integer();
  driver.StatementGetOptionDouble = Own::get_double();
  leave_out(driver.StatementSetOptionBytes);
  leave_out(driver.StatementExecutePartitions);
  leave_out(driver.StatementSetSubstraitPlan);
}

void initialize(int version, void* out) {
  if (version != kFirstVersion && version != kVersion)
    throw error(ErrorKind::Unsupported, "the driver has the versions 1.0.0 and 1.1.0 of ADBC, and not {}", version);
  AdbcDriver driver{};
  driver.release = entry([](AdbcDriver* own) { required(own).release = nullptr; });
  driver.ErrorGetDetailCount = [](const AdbcError*) { return 0; };
  driver.ErrorGetDetail = [](const AdbcError*, int) { return AdbcErrorDetail{}; };
  driver.ErrorFromArrayStream = error_of_stream;
  fill_for_databases(driver);
  fill_for_connections(driver);
  fill_for_metadata(driver);
  fill_for_statements(driver);
  std::memcpy(&required(static_cast<AdbcDriver*>(out)), &driver,
              version == kVersion ? sizeof driver : offsetof(AdbcDriver, ErrorGetDetailCount));
}

}  // namespace
}  // namespace weft::adbc

// Driver managers derive the first name from that of the library, and fall back on the second.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" AdbcStatusCode AdbcWeftInit(int version, void* driver, AdbcError* error) {
  return weft::adbc::guarded(error, [&] { weft::adbc::initialize(version, driver); });
}

extern "C" AdbcStatusCode AdbcDriverInit(int version, void* driver, AdbcError* error) {
  return AdbcWeftInit(version, driver, error);
}
// NOLINTEND(readability-identifier-naming)
