#include "sources/postgres/scan.hpp"

#include <list>
#include <utility>

#include "sources/postgres/tables.hpp"
#include "sources/sql/batch_builder.hpp"

namespace weft::postgres {
namespace {

/// Gathers the messages of a COPY, which has one for each row, into morsels.
class RowGatherer {
 public:
  using Pass = FunctionRef<void(std::shared_ptr<const Array<char>> bytes, size_t rows)>;

  RowGatherer(size_t batch_rows, Pass pass) : batch_rows_(batch_rows), pass_(pass) {}

  void take(std::string_view message) {
    if (message.empty()) {
      if (std::chrono::steady_clock::now() - last_flush_ > kLongestHold) flush();
      return;
    }
    constexpr size_t kHeaderBytes = 19;  // a signature, flags, and the length of an extension that no server sends
    constexpr size_t kMostBytes = 1 << 20;
    if (std::exchange(is_first_, false)) message.remove_prefix(std::min(kHeaderBytes, message.size()));
    if (message.empty() || message == "\xFF\xFF") return;
    bytes_.append(message);
    if (++rows_ == batch_rows_ || bytes_.size() > kMostBytes) flush();
  }

  void flush() {
    if (rows_ == 0) return;
    const auto bytes = std::make_shared<const Array<char>>(std::move(bytes_));
    bytes_ = {};
    bytes_.reserve(bytes->size() + (bytes->size() / 8));
    pass_(bytes, std::exchange(rows_, 0));
    last_flush_ = std::chrono::steady_clock::now();
  }

 private:
  size_t batch_rows_;
  Pass pass_;
  Array<char> bytes_;
  size_t rows_ = 0;
  bool is_first_ = true;
  std::chrono::steady_clock::time_point last_flush_ = std::chrono::steady_clock::now();
};

class RequestRun {
 public:
  RequestRun(Server& server, const SqlRequest& request, IrregularArrays& irregular, const ReadContext& context,
             const ThreadedSource::Deliver& deliver)
      : server_(server), request_(request), irregular_(irregular), context_(context), deliver_(deliver) {}

  void run() {
    server_.with_session({context_.stop, context_.is_awaited, [&] { return has_begun_.load(); }},
                         [&](Session& session) {
                           // It could have changed a setting. Nor is its transaction ever committed.
                           if (request_.is_native()) session.retire();
                           is_worth_splitting(session) ? read_in_ranges(session) : copy(session, "", context_.stop);
                         });
  }

 private:
  static constexpr uint64_t kRangePages = 4096;
  static constexpr const char* kBegin = "BEGIN ISOLATION LEVEL REPEATABLE READ; ";

  const PostgresTable& table() const { return static_cast<const PostgresTable&>(*request_.only_table); }

  /// A server sends from one process, even where it scans with several. Where it could use an index, it decides alone.
  bool is_worth_splitting(const Session& session) const {
    constexpr int kScansAddressRanges = 140'000;
    constexpr double kLeastShare = 0.1;
    return request_.only_table && session.version() >= kScansAddressRanges && context_.threads > 1 &&
           table().pages() >= 2 * kRangePages &&
           context_.expected_rows >= kLeastShare * table().row_count().value_or(0) &&
           std::ranges::all_of(context_.keys, &KeyFilter::is_range);
  }

  void read_in_ranges(Session& lead) {
    const std::string snapshot =
        lead.query(std::string(kBegin) + "SELECT pg_catalog.pg_export_snapshot()", {}, context_.stop)[0][0];
    has_begun_ = true;
    CancelToken stop;  // at the first failure
    const CancelToken::Subscription on_stop(context_.stop, [&] { stop.cancel(context_.stop.reason()); });
    {
      std::list<Thread> helpers;
      try {
        while (helpers.size() + 1 < std::min<uint64_t>(context_.threads, table().pages() / kRangePages))
          helpers.emplace_back(Stack::ForWaiting, [&] { help(snapshot, stop); });
        take_ranges(lead, stop);
      } catch (...) {
        stop.cancel(std::current_exception());
      }
    }
    stop.check();
    lead.query("COMMIT", {}, stop);
  }

  /// One that cannot join in is not missed.
  void help(const std::string& snapshot, CancelToken& stop) {
    bool has_joined = false;
    try {
      server_.with_spare_session(stop, [&](Session& session) {
        session.query(fmt::format("{}SET TRANSACTION SNAPSHOT {}", kBegin, quote(snapshot, '\'')), {}, stop);
        has_joined = true;
        take_ranges(session, stop);
        session.query("COMMIT", {}, stop);
      });
    } catch (...) {
      if (has_joined) stop.cancel(std::current_exception());
    }
  }

  /// The last range has no end, since the table may have grown.
  void take_ranges(Session& session, CancelToken& stop) {
    for (uint64_t page = 0; (page = next_page_.fetch_add(kRangePages)) < table().pages();) {
      std::string range = fmt::format("t1.ctid >= '({},0)'", page);
      if (page + kRangePages < table().pages()) range += fmt::format(" AND t1.ctid < '({},0)'", page + kRangePages);
      copy(session, range, stop);
    }
  }

  void copy(Session& session, const std::string& range, CancelToken& stop) {
    const auto pass = [&](std::shared_ptr<const Array<char>> bytes, size_t count) {
      has_begun_ = true;
      if (context_.on_bytes) context_.on_bytes(bytes->size());
      deliver_([bytes = std::move(bytes), count, &request = request_, &irregular = irregular_] {
        return decode_rows(bytes, count, request, irregular);
      });
    };
    RowGatherer rows(context_.batch_rows, pass);
    session.copy(request_.is_native() ? "BEGIN READ ONLY; " : request_.preamble,
                 request_.text_with(context_.keys, range), stop, [&](std::string_view message) { rows.take(message); });
    rows.flush();
  }

  Server& server_;
  const SqlRequest& request_;
  IrregularArrays& irregular_;
  const ReadContext& context_;
  const ThreadedSource::Deliver& deliver_;
  std::atomic<bool> has_begun_ = false;
  std::atomic<uint64_t> next_page_ = 0;
};

}  // namespace

void read_rows(Server& server, const SqlRequest& request, IrregularArrays& irregular, const ReadContext& context,
               const ThreadedSource::Deliver& deliver) {
  RequestRun(server, request, irregular, context, deliver).run();
}

}  // namespace weft::postgres
