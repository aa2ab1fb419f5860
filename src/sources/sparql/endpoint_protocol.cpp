#include <algorithm>
#include <deque>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/rdf/solutions.hpp"
#include "sources/sparql/endpoint.hpp"
#include "types/scalar_text.hpp"

namespace weft::graph {
namespace {

using Solutions = std::deque<std::vector<std::string>>;

HttpRequest request_for(const std::string& url, const SelectQuery& query, bool prefers_json) {
  constexpr size_t kLongestGet = 2000;
  // Virtuoso writes XML twice as fast as JSON.
  const std::string accept = prefers_json ? "application/sparql-results+json, application/sparql-results+xml;q=0.9"
                                          : "application/sparql-results+xml, application/sparql-results+json;q=0.9";
  std::string form = "query=" + percent_encoded(query.text());
  HttpRequest request = url.size() + form.size() < kLongestGet ? HttpRequest{with_parameters(url, form), accept}
                                                               : HttpRequest{url, accept, std::move(form)};
  request.lasting_refusal = "Query timed out";  // Fuseki's, with status 503
  return request;
}

/// The cap that the server says it has reached, if that is less than was asked for.
std::optional<size_t> cap_reached(const HttpReply& reply, const SelectQuery& query) {
  int64_t cap = 0;
  if (parse_integer(reply.header("x-sparql-maxrows"), cap) != Fault::None || cap < 1) return std::nullopt;
  return static_cast<uint64_t>(cap) < query.range.count ? std::optional(static_cast<size_t>(cap)) : std::nullopt;
}

/// Whether someone might have chosen this number as a cap.
bool is_round(size_t rows) { return rows > 0 && (rows % 1000 == 0 || rows % (1U << 16U) == 0); }

std::string as_label(std::string_view text) {
  std::string label;
  for (const char c : text)
    label += is_letter(c) || is_digit(c) ? std::string(1, c) : fmt::format("_{:02x}", static_cast<unsigned char>(c));
  return label;
}

}  // namespace

class Endpoint::ReplyReader final : private rdf::SolutionSink {
 public:
  ReplyReader(const Endpoint& endpoint, const SelectQuery& query, const Receiver& receiver)
      : endpoint_(endpoint), variables_(query.variables), receiver_(receiver), terms_(variables_.size()) {}

  size_t rows() const { return rows_; }
  bool is_xml() const { return is_xml_; }

  void feed(const HttpReply& reply, std::string_view bytes) {
    if (!reader_) {
      const std::string type = lower_case(reply.header("content-type"));
      const bool is_json = type.find("json") != std::string::npos;
      if (!is_json && (type.find("xml") == std::string::npos || type.find("html") != std::string::npos))
        throw endpoint_.client().wrong_content(reply, "a SPARQL result");
      is_xml_ = !is_json;
      reader_ = is_json ? rdf::read_json_solutions(*this) : rdf::read_xml_solutions(*this);
    }
    tail_.erase(0, tail_.size() - std::min(tail_.size(), kKeptBytes));
    tail_ += bytes;
    reader_->feed(bytes);
  }

  /// Blazegraph and Fuseki append their complaint to the rows that they have sent.
  bool was_broken_off() const {
    return std::ranges::any_of(std::array{"SPARQL-QUERY: queryStr=", "Query cancelled due to timeout"},
                               [&](const char* words) { return tail_.find(words) != std::string::npos; });
  }

  void finish() {
    if (!reader_) throw Error(ErrorKind::BadData, "its reply is empty");
    reader_->finish();
  }

 private:
  static constexpr size_t kKeptBytes = 256;

  void bind(std::string_view variable, std::string term) override {
    const auto found = std::ranges::find(variables_, variable);
    if (found != variables_.end())
      terms_[static_cast<size_t>(found - variables_.begin())] =
          Term(term).is_blank() ? scoped(Term(term).text()) : std::move(term);
  }

  /// Virtuoso's labels are its keys for the nodes, and so the same in each reply.
  std::string scoped(std::string_view label) {
    if (take_prefix(label, "nodeID://")) return blank_term(endpoint_.blank_scope() + as_label(label));
    if (receiver_.on_blank) receiver_.on_blank(receiver_.is_split);
    return blank_term(scope_ + as_label(label));
  }

  void end_row() override {
    receiver_.on_solution(terms_);
    for (std::string& term : terms_) term.clear();
    ++rows_;
  }

  const Endpoint& endpoint_;
  const std::vector<std::string>& variables_;
  const Receiver& receiver_;
  std::string scope_ = rdf::new_blank_scope();
  std::vector<std::string> terms_;
  std::unique_ptr<rdf::SolutionReader> reader_;
  std::string tail_;  // the last bytes, and a few before them
  size_t rows_ = 0;
  bool is_xml_ = false;
};

Endpoint::Outcome Endpoint::ask(const SelectQuery& query, const Errand& errand, const Receiver& receiver,
                                bool is_page) {
  const auto check_whole = [&](const HttpReply& reply) {
    if (reply.status == 206 || !reply.header("x-sql-state").empty())
      throw client().failure(ErrorKind::Source,
                             "it gave only part of the answer: " + abbreviate(reply.header("x-sql-message"), 200));
  };
  ReplyReader reader(*this, query, receiver);
  const bool prefers_json = prefers_json_;
  try {
    const auto is_read = [&](const HttpReply& head) { return is_page || !cap_reached(head, query); };
    const auto on_body = [&](const HttpReply& head, std::string_view bytes) {
      check_whole(head);
      if (is_read(head)) reader.feed(head, bytes);
    };
    const auto on_end = [&](const HttpReply& head) {
      if (is_read(head)) reader.finish();
    };
    const HttpReply reply = fetch(request_for(address().url, query, prefers_json), errand, on_body, on_end);
    return {reply, reader.rows()};
  } catch (const Error& fault) {
    if (fault.kind() == ErrorKind::BadData && reader.was_broken_off())
      throw client().failure(ErrorKind::Source, "it broke off its answer, most likely because its time ran out");
    // XML cannot hold control characters, and a server may write them all the same.
    if (fault.kind() != ErrorKind::BadData || !reader.is_xml() || prefers_json) throw;
    prefers_json_ = true;
    throw Error(ErrorKind::StartOver, fault.message());
  }
}

size_t Endpoint::count(const SelectQuery& counting, const Errand& errand) {
  int64_t rows = -1;
  const auto take = [&](Solution solution) {
    if (!solution[0].empty()) parse_integer(Term(solution[0]).text(), rows);
  };
  if (const HttpReply reply = ask(counting, errand, {take}, true).reply; !reply.is_ok()) throw client().refusal(reply);
  if (rows < 0) throw client().failure(ErrorKind::BadData, "its COUNT is no number");
  return static_cast<size_t>(rows);
}

HttpReply Endpoint::try_select(const SelectQuery& query, const Errand& errand, const Receiver& receiver) {
  // Where a cap is known, rows wait until it is clear that they are all.
  const size_t known_cap = most_rows_ < query.range.count ? most_rows_.load() : SIZE_MAX;
  Solutions held;
  const auto hold = [&](Solution solution) { held.emplace_back(solution.begin(), solution.end()); };
  const auto [reply, rows] = ask(
      query, errand, known_cap == SIZE_MAX ? receiver : Receiver{hold, receiver.on_blank, receiver.is_split}, false);
  if (!reply.is_ok()) return reply;
  if (const std::optional<size_t> cap = cap_reached(reply, query)) {
    most_rows_ = *cap;
    sorts_in_subquery_ = true;  // since the header is Virtuoso's
    select_in_pages(query, count(query.counted(), errand), errand, receiver);
    return reply;
  }
  // Some servers cut without a sign.
  size_t total = rows;
  if (rows >= known_cap) {
    total = count(query.counted(), errand);
  } else if (is_round(rows) && rows < query.range.count && !options().needs_bindings) {
    succeeds(errand, [&, &total = total] { total = count(query.counted(), errand); });
  }
  if (total <= rows) {
    for (const std::vector<std::string>& solution : held) receiver.on_solution(solution);
    return reply;
  }
  most_rows_ = rows;
  if (known_cap == SIZE_MAX)
    throw client()
        .failure(ErrorKind::StartOver, fmt::format("it cut its answer at {} rows", rows))
        .hint(fmt::format("add #max-rows={} to its address", rows));
  select_in_pages(query, total, errand, receiver);
  return reply;
}

void Endpoint::select(const SelectQuery& query, const Errand& errand, const Receiver& receiver) {
  if (const HttpReply reply = try_select(query, errand, receiver); !reply.is_ok()) refuse(reply, receiver);
}

void Endpoint::refuse(const HttpReply& reply, const Receiver& receiver) const {
  if (receiver.on_refusal) receiver.on_refusal(reply);
  throw client().refusal(reply);
}

void Endpoint::select_in_pages(const SelectQuery& query, size_t total, const Errand& errand, Receiver receiver) {
  const size_t size = most_rows_;
  const size_t pages = (total + size - 1) / size;
  const bool in_subquery = sorts_in_subquery_;
  if (!query.verbatim.empty()) {
    throw client()
        .failure(ErrorKind::Source, fmt::format("it cut its answer at {} rows", size))
        .hint("the query goes to it unchanged; within SERVICE, the pattern would be fetched in pages");
  }
  const auto fetch_page = [&](size_t number, const Errand& own, Solutions& rows) {
    const RowRange range{number * size, std::min(size, total - (number * size))};
    const auto hold = [&](Solution solution) { rows.emplace_back(solution.begin(), solution.end()); };
    const HttpReply reply = ask(query.page(range, in_subquery), own, {hold, receiver.on_blank, pages > 1}, true).reply;
    if (!reply.is_ok()) {
      sorts_in_subquery_ = true;
      throw in_subquery ? client().refusal(reply) : Error(ErrorKind::StartOver, client().refusal(reply).message());
    }
    if (rows.size() != range.count)
      throw client().failure(
          ErrorKind::Source,
          fmt::format("it cut its answer of {} rows at {}, and its pages do not add up to the whole", total, size));
  };
  for (size_t first = 0; first < pages; first += width()) {
    std::vector<Solutions> wave(std::min(width(), pages - first));
    in_parallel(wave.size(), width(), errand,
                [&](size_t i, const Errand& own) { fetch_page(first + i, own, wave[i]); });
    for (const Solutions& page : wave) {
      for (const std::vector<std::string>& solution : page) receiver.on_solution(solution);
    }
  }
}

}  // namespace weft::graph
