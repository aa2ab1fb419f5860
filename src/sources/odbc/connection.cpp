#include "sources/odbc/connection.hpp"

#include "base/detached.hpp"

namespace weft::odbc {
namespace {

/// A driver may quote what it could not understand.
std::string without_password(std::string message, std::string_view connection_string) {
  for (const std::string_view part : split(connection_string, ";")) {
    const auto [name, secret] = cut_at(part, '=');
    const std::string key = lower_case(trim(name));
    if (key == "pwd" || key == "password") message = replaced(message, secret, "***");
  }
  return message;
}

}  // namespace

template <class Work>
auto Session::call(CancelToken& cancel, Work work) {
  auto result =
      detached([driver = driver_, work = std::move(work)]() mutable { return work(*std::exchange(driver, nullptr)); });
  wait_for([&](auto longest) { return result.wait_for(longest) == std::future_status::ready; }, cancel);
  try {
    return result.get();
  } catch (const Diagnosis& diagnosis) {
    throw failure(diagnosis);
  }
}

Session::Session(std::string source, std::string connection_string, CancelToken& cancel)
    : Connection(std::move(source)),
      connection_string_(std::move(connection_string)),
      driver_(std::make_shared<Driver>()) {
  name_quote_ = call(cancel, [address = connection_string_](Driver& driver) { return driver.connect(address); });
  is_connected_ = true;
}

/// Whichever thread has the driver last closes it.
Session::~Session() {
  try {
    detached([driver = std::move(driver_)]() mutable {
      std::exchange(driver, nullptr)->cancel();
    }).wait_for(kCancelTime);
  } catch (const std::system_error&) {
    return;  // no thread could be started
  }
}

Error Session::failure(const Diagnosis& diagnosis) {
  const std::string message = without_password(diagnosis.message, connection_string_);
  if (!is_connected_) return refused(message);
  const bool is_lost = diagnosis.state.starts_with("08") || diagnosis.state.starts_with("57P");
  return is_lost ? lost(message) : failed(message, diagnosis.state, request_);
}

std::vector<ResultField> Session::prepare(const std::string& sql, CancelToken& cancel) {
  request_ = sql;
  return call(cancel, [sql](Driver& driver) { return driver.prepare(sql); });
}

std::vector<ResultField> Session::execute(const std::string& sql, bool may_write, CancelToken& cancel) {
  request_ = sql;
  return call(cancel, [sql, may_write](Driver& driver) { return driver.execute(sql, may_write); });
}

void Session::list_tables(const std::optional<std::string>& pattern, CancelToken& cancel) {
  request_ = "the list of tables";
  call(cancel, [pattern](Driver& driver) { return driver.list_tables(pattern); });
}

RowBlock Session::fetch(const std::vector<Reading>& readings, CancelToken& cancel) {
  return call(cancel, [readings](Driver& driver) { return driver.fetch(readings, kBatchRows); });
}

}  // namespace weft::odbc
