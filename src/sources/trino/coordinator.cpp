#include "sources/trino/coordinator.hpp"

#include "sources/sql/batch_builder.hpp"
#include "sources/trino/dialect.hpp"
#include "sources/trino/values.hpp"

namespace weft::trino {
namespace {

void add_row(const JsonNode& fields, std::span<const TrinoColumn> sent, const SqlRequest& request,
             BatchBuilder& batches) {
  if (sent.size() < request.outputs.size()) throw request.too_few_fields();
  JsonNode::Iterator field = fields.begin();
  for (size_t i = 0; i < request.outputs.size(); ++i, ++field) {
    if (field == fields.end()) throw request.too_few_fields();
    Column& column = batches.columns()[i];
    if (decode(*field, sent[i], column, batches.row()) == Fault::None) continue;
    throw error(ErrorKind::BadData, "{} is {}, which Weft cannot read as {}", request.describe(request.outputs[i]),
                abbreviate((*field).written), column.type().name());
  }
  batches.end_row(fields.written.size());
}

}  // namespace

void Coordinator::begin_statement(const SourceLimits& limits) {
  client_.set_limits(limits);
  computes_numerics_ = true;
}

Translation Coordinator::translate(const Plan& fragment, const ColumnSet& needed, ExprFactory& make,
                                   const Relay& relay) const {
  const Translation translation =
      translate_to_sql(fragment, needed, std::make_shared<TrinoDialect>(computes_numerics_), make, relay);
  if (!translation.request || fragment.kind == PlanKind::Scan ||
      translation.request->text.size() <= TrinoDialect::kLongestRequest)
    return translation;
  return {.refusals = {{nullptr, "the request would be too long"}}, .obstacle = &fragment};
}

std::unique_ptr<RowSource> Coordinator::open(const SqlRequest& request, const ReadContext& context,
                                             std::vector<std::string> session, Retreat retreat) {
  return std::make_unique<ThreadedSource>(
      context, [this, &request, context, session = std::move(session),
                retreat = std::move(retreat)](const ThreadedSource::Deliver& deliver) {
        // The batches count the bytes.
        const ReadContext reading{.stop = context.stop, .is_awaited = context.is_awaited};
        BatchBuilder batches(request, context, deliver);
        const auto add_page = [&](std::span<const TrinoColumn> sent, const JsonNode* rows) {
          if (!rows) return;
          for (const JsonNode& row : *rows) add_row(row, sent, request, batches);
          batches.flush();
        };
        const std::string sql = request.text_with(context.keys);
        if (const std::optional<Failure> failure = client_.attempt(sql, session, {context.stop, &reading}, add_page))
          throw failed(*failure, request, sql, context, retreat);
      });
}

Error Coordinator::failed(const Failure& failure, const SqlRequest& request, const std::string& sql,
                          const ReadContext& context, const Retreat& retreat) {
  const Error cause = client_.failed(failure, sql);
  const bool is_beyond_trino =
      cause.kind() == ErrorKind::Overflow && static_cast<const TrinoDialect&>(*request.dialect).has_computed_numerics();
  if (is_beyond_trino) computes_numerics_ = false;
  if (!is_beyond_trino && !(retreat && retreat(failure))) return request.placed(cause);
  if (context.warn) context.warn(cause.message() + "; so Weft takes that work on itself");
  return Error(ErrorKind::StartOver, cause.message())
      .hint("Weft would have taken that work on itself, had no row been output yet");
}

}  // namespace weft::trino
