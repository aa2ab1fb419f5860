#include "sources/mongodb/connection.hpp"

#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <system_error>
#include <utility>

#include "base/detached.hpp"
#include "base/error.hpp"
#include "io/file.hpp"
#include "sources/mongodb/checked_stream.hpp"
#include "sources/mongodb/libmongoc.hpp"
#include "sources/mongodb/to_bson.hpp"

namespace weft::mongodb {
namespace {

const Libmongoc& lib() { return Libmongoc::get(); }

/// A failure as libmongoc reports it, on its way to the thread that waits.
struct Failure : std::exception {
  bson_error_t cause{};
};

std::string_view bytes_of(const bson_t& bson) {
  return {reinterpret_cast<const char*>(lib().bson_get_data(&bson)), bson.len};
}

/// Null for a bad URL, of which libmongoc's own message may quote a part.
Owned<mongoc_uri_t> parse(const std::string& url) {
  bson_error_t ignored;
  return {lib().mongoc_uri_new_with_error(url.c_str(), &ignored), lib().mongoc_uri_destroy};
}

struct SignalAtEnd {
  const Descriptor& event;

  ~SignalAtEnd() { eventfd_write(event.number(), 1); }
};

bool keep_as_any(const Documents& documents, std::vector<std::string>& all) {
  for (const std::string_view document : documents.split()) all.push_back(to_any(document));
  return true;
}

}  // namespace

/// All that blocks, the destructor included.
class Session::Client {
 public:
  /// Gives the session's id.
  Json connect(const std::string& url) {
    const Owned<mongoc_uri_t> uri = parse(url);
    // Weft keeps its own time, where libmongoc would give up on a computation after five minutes.
    if (lib().mongoc_uri_get_option_as_int32(uri.get(), MONGOC_URI_SOCKETTIMEOUTMS, 0) == 0)
      lib().mongoc_uri_set_option_as_int32(uri.get(), MONGOC_URI_SOCKETTIMEOUTMS, INT32_MAX);
    Failure failure;
    client_.reset(lib().mongoc_client_new_from_uri_with_error(uri.get(), &failure.cause));
    if (!client_) throw failure;
    check_replies(*client_, *uri);
    lib().mongoc_client_set_error_api(client_.get(), MONGOC_ERROR_API_VERSION_2);
    command("admin", R"({"ping":1})");
    session_.reset(lib().mongoc_client_start_session(client_.get(), nullptr, &failure.cause));
    if (!session_) throw failure;
    const OwnedText id(
        lib().bson_as_relaxed_extended_json(lib().mongoc_client_session_get_lsid(session_.get()), nullptr),
        lib().bson_free);
    return id.get();
  }

  std::string command(const std::string& database, const Json& command) {
    Failure failure;
    bson_t reply;
    const bool is_done =
        lib().mongoc_client_read_command_with_opts(client_.get(), database.c_str(), to_bson(command).get(), nullptr,
                                                   in_session("{}").get(), &reply, &failure.cause);
    const OwnedBson owner(&reply, lib().bson_destroy);
    if (!is_done) throw failure;
    return std::string(bytes_of(reply));
  }

  void list_collections(const std::string& name, const Json& options) {
    const Owned<mongoc_database_t> database(lib().mongoc_client_get_database(client_.get(), name.c_str()),
                                            lib().mongoc_database_destroy);
    cursor_.reset(lib().mongoc_database_find_collections_with_opts(database.get(), in_session(options).get()));
  }

  void aggregate(const Aggregation& request) {
    const Owned<mongoc_collection_t> collection(
        lib().mongoc_client_get_collection(client_.get(), request.database.c_str(), request.collection.c_str()),
        lib().mongoc_collection_destroy);
    const Json options = fmt::format(R"({{"allowDiskUse":true,"batchSize":{}{}}})", request.first_rows,
                                     request.is_view ? "" : R"(,"collation":{"locale":"simple"})");
    cursor_.reset(lib().mongoc_collection_aggregate(collection.get(), MONGOC_QUERY_NONE,
                                                    to_bson(object("pipeline", request.pipeline)).get(),
                                                    in_session(options).get(), nullptr));
  }

  /// The next documents, and whether there may be more.
  std::pair<Documents, bool> fetch(size_t rows) {
    constexpr size_t kMostBytes = 2 << 20;
    lib().mongoc_cursor_set_batch_size(cursor_.get(), static_cast<uint32_t>(rows));
    Documents documents;
    for (const bson_t* next = nullptr; rows > 0 && documents.bytes.size() < kMostBytes; --rows) {
      if (!lib().mongoc_cursor_next(cursor_.get(), &next)) {
        if (Failure failure; lib().mongoc_cursor_error(cursor_.get(), &failure.cause)) throw failure;
        close_cursor();
        break;
      }
      documents.bytes += bytes_of(*next);
    }
    return {std::move(documents), cursor_ != nullptr};
  }

  void close_cursor() { cursor_.reset(); }

 private:
  OwnedBson in_session(const Json& options) const {
    OwnedBson bson = to_bson(options);
    if (Failure failure; session_ && !lib().mongoc_client_session_append(session_.get(), bson.get(), &failure.cause))
      throw failure;
    return bson;
  }

  Owned<mongoc_client_t> client_{nullptr, lib().mongoc_client_destroy};
  Owned<mongoc_client_session_t> session_{nullptr, lib().mongoc_client_session_destroy};
  Owned<mongoc_cursor_t> cursor_{nullptr, lib().mongoc_cursor_destroy};
};

template <class Work>
auto Session::await(Work work, std::string_view request, CancelToken& cancel) {
  cancel.check();
  const auto done = std::make_shared<Descriptor>(opened(eventfd(0, EFD_CLOEXEC)));
  auto result = detached([client = client_, work = std::move(work), done]() mutable {
    const SignalAtEnd signal{*done};
    return work(*std::exchange(client, nullptr));
  });
  is_running_ = true;
  while (!wait(done->number(), POLLIN, cancel)) continue;
  is_running_ = false;
  try {
    return result.get();
  } catch (const Failure& failure) {
    const bson_error_t& cause = failure.cause;
    if (!is_connected_) throw refused(cause.message);
    if (cause.domain == MONGOC_ERROR_STREAM || cause.domain == MONGOC_ERROR_SERVER_SELECTION) throw lost(cause.message);
    throw failed(cause.message, "", request);
  }
}

Session::Session(std::string source, std::string url, CancelToken& cancel, bool is_errand)
    : Connection(std::move(source)), url_(std::move(url)), client_(std::make_shared<Client>()) {
  const Owned<mongoc_uri_t> uri = parse(url_);
  if (!uri) {
    throw error(ErrorKind::Usage, "the address of source \"{}\" is not a valid MongoDB URL", this->source())
        .hint("check its options, and write a % in the password as %25");
  }
  if (const char* database = lib().mongoc_uri_get_database(uri.get())) database_ = database;
  if (const int32_t millis = lib().mongoc_uri_get_option_as_int32(uri.get(), MONGOC_URI_CONNECTTIMEOUTMS, 0);
      millis > 0)
    set_patience(std::chrono::milliseconds(millis));
  if (is_errand) set_patience(2 * kErrandTime);
  id_ = await([url = url_](Client& client) { return client.connect(url); }, "", cancel);
  is_connected_ = true;
}

Session::~Session() {
  try {
    detached([client = std::move(client_), url = url_, id = is_running_ ? id_ : ""]() mutable {
      if (!id.empty()) {
        Client errand;
        errand.connect(url);
        errand.command("admin", call("killSessions", {id}));
      }
      client.reset();
    }).wait_for(kCancelTime);
  } catch (const std::system_error&) {
    // With no thread to spare, the server is left to notice that the connection has closed.
  }
}

/// A reply that is on its way looks like silence from here. So only a server that greets nobody counts.
bool Session::has_stopped_working(CancelToken& cancel) {
  const Session errand(source(), url_, cancel, true);
  return false;
}

std::string Session::command(const std::string& database, const Json& command, CancelToken& cancel) {
  return to_any(await([=](Client& client) { return client.command(database, command); }, command, cancel));
}

std::vector<std::string> Session::collections(const std::string& database, const Json& options, CancelToken& cancel) {
  constexpr std::string_view kRequest = "listCollections";
  await([=](Client& client) { client.list_collections(database, options); }, kRequest, cancel);
  std::vector<std::string> all;
  read_cursor(Aggregation().first_rows, kRequest, cancel,
              [&](const Documents& some) { return keep_as_any(some, all); });
  return all;
}

std::vector<std::string> Session::all_of(const Aggregation& aggregation, CancelToken& cancel) {
  std::vector<std::string> all;
  stream(aggregation, cancel, [&](const Documents& some) { return keep_as_any(some, all); });
  return all;
}

void Session::stream(const Aggregation& aggregation, CancelToken& cancel, FunctionRef<bool(Documents)> take) {
  await([=](Client& client) { client.aggregate(aggregation); }, aggregation.pipeline, cancel);
  read_cursor(aggregation.first_rows, aggregation.pipeline, cancel, take);
}

/// Replies grow, so that a reader who stops early has been sent little, and one who goes on makes few round trips.
void Session::read_cursor(size_t rows, std::string_view request, CancelToken& cancel,
                          FunctionRef<bool(Documents)> take) {
  constexpr size_t kMostRows = 32'768;
  for (;; rows = std::min(4 * rows, kMostRows)) {
    auto [documents, may_have_more] = await([=](Client& client) { return client.fetch(rows); }, request, cancel);
    const bool wants_more = take(std::move(documents));
    if (!may_have_more) return;
    if (!wants_more) return await([](Client& client) { client.close_cursor(); }, request, cancel);
  }
}

}  // namespace weft::mongodb
