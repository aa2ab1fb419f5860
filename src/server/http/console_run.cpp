// A script's results for the console: one object of JSON on each line, for each thing that happens.
// `src/server/console/api.js` reads them.
#include <algorithm>

#include "base/passwords.hpp"
#include "base/text.hpp"
#include "formats/results/notation.hpp"
#include "server/http/routes.hpp"
#include "types/json.hpp"

namespace weft::server::http {
namespace {

std::string event(std::string_view name, std::string_view json) { return fmt::format("{{\"{}\":{}}}\n", name, json); }

/// Sends the first rows as the text of COPY, in which no number loses a digit, and only counts the others.
class GridWriter final : public ResultWriter {
 public:
  GridWriter(const Command& command, const Schema& schema) {
    const ResultStyle style{ResultFormat::Escaped, false};
    lines_ = command.notation == Notation::Algebra ? make_algebra_writer(style, schema)
                                                   : make_result_writer(style, ResultShape::Rows, schema);
    unsent_ =
        event("columns", '[' + join(schema, ",", [](const Field& field) {
                           return fmt::format(R"({{"name":{},"type":{},"is_number":{}}})", json_string(field.name),
                                              json_string(field.type.name()), field.type.is_number());
                         }) + ']');
  }

  std::string encode(const Batch& batch) const override {
    total_ += batch.size;
    return is_full_ ? "" : lines_->encode(batch);
  }

  std::string append(std::string encoded) override {
    constexpr size_t kMostRows = 50'000;
    constexpr size_t kMostBytes = 32 << 20;
    size_t end = 0;
    while (end < encoded.size() && !is_full_) {
      end = encoded.find('\n', end) + 1;
      is_full_ = ++sent_rows_ == kMostRows || sent_bytes_ + end >= kMostBytes;
    }
    sent_bytes_ += end;
    if (end > 0) unsent_ += event("rows", json_string(encoded.erase(end)));
    return std::exchange(unsent_, {});
  }

  std::string finish() override { return unsent_ + event("total", std::to_string(total_)); }

 private:
  std::unique_ptr<ResultWriter> lines_;
  std::string unsent_;
  size_t sent_rows_ = 0;
  size_t sent_bytes_ = 0;
  std::atomic<bool> is_full_ = false;
  mutable std::atomic<uint64_t> total_ = 0;
};

}  // namespace

/// A browser drops what it has not yet handed over of a body that breaks off, so here a failure is one more event.
/// Only the event `done` says that all is whole.
void run_for_console(Exchange& exchange) {
  QueryRequest query(exchange.request);
  Reply& reply = exchange.reply;
  reply.set_type("application/x-ndjson");
  try {
    exchange.run(query.script(), [&](Session& session, Receiver& receiver) {
      session.settings().override_with("format", "table");
      query.apply_to(session);
      receiver.make_writer = [](const Command& command, const Schema& schema) {
        return std::make_unique<GridWriter>(command, schema);
      };
      receiver.take_plan = [write = receiver.write](const std::string& json) { write(event("plan", trim(json))); };
      receiver.warn = [&](std::string_view text) {
        reply.write(event("warning", json_string(without_passwords(text))));
      };
    });
    reply.write(event("done", "true"));
  } catch (const Rejection& failure) {
    reply.write(failure.json());
  }
}

}  // namespace weft::server::http
