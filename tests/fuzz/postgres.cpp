// Any bytes from a client are messages or get an error. The first byte picks the stage of the connection.

#include "common/fuzzing.hpp"
#include "formats/postgres/binary_values.hpp"
#include "formats/postgres/parameters.hpp"
#include "formats/postgres/replies.hpp"
#include "formats/postgres/scram.hpp"
#include "types/postgres_type.hpp"
#include "vector/value_text.hpp"

namespace weft::postgres {
namespace {

std::string_view take_body(ByteReader& in) { return in.take(body_size(in.take(sizeof(int32_t)), 1 << 20)); }

/// What is accepted must go out in both formats, and come back from the binary one as it was.
void check_value(std::optional<std::string_view> bytes, bool is_binary, uint32_t oid) {
  const ColumnPtr value = parameter_value(bytes, is_binary, oid);
  std::string out;
  put_rows({{value}, 1}, {}, ReplyType::DataRow, out);
  out.clear();
  put_binary_field(*value, 0, out);
  if (value->is_null(0) || value->type() == TypeId::Unknown) return;
  std::string before;
  std::string after;
  format_value(*value, 0, before);
  format_value(*parameter_value(std::string_view(out).substr(sizeof(int32_t)), true, oid), 0, after);
  const bool is_empty_array =
      value->type().id() == TypeId::List && before.find_first_not_of("{},") == std::string::npos;
  if (before != after && !is_empty_array) std::abort();
}

void converse(ByteReader& in) {
  std::vector<uint32_t> types;
  while (in.size() > 0) {
    const Message::Type type = Message::type_of(in.take(1)[0]);
    const Message message = Message::of(type, take_body(in));
    if (type == Message::Type::Parse) types = message.parameter_types;
    types.resize(std::max(types.size(), message.values.size()));
    for (size_t i = 0; i < message.values.size(); ++i)
      check_value(message.values[i], message.value_formats.is_binary(i), types[i]);
  }
}

void log_in(ByteReader& in, bool has_tls) {
  static const ScramVerifier kVerifier("password");
  ScramExchange exchange(kVerifier, has_tls ? "digest" : "");
  const SaslStart start = SaslStart::of(take_body(in));
  const std::string challenge = exchange.challenge(start.mechanism, start.data);
  // No input could guess the nonce, which stands between the binding and the proof.
  std::string last(in.take_string());
  (last += challenge.substr(0, challenge.find(','))) += in.take(in.size());
  if (exchange.verdict(last)) std::abort();
}

void read(ByteReader in) {
  const auto stage = in.take<uint8_t>();
  if (stage == 0) {
    Opening::of(take_body(in));
  } else if (stage <= 2) {
    log_in(in, stage == 2);
  } else if (stage == 3) {
    converse(in);
  } else {
    const PostgresType& type = postgres_types()[(stage / 4) % postgres_types().size()];
    check_value(in.take(in.size()), (stage & 1U) != 0, (stage & 2U) != 0 ? type.array_oid : type.oid);
  }
}

}  // namespace
}  // namespace weft::postgres

void weft::fuzz::run(std::string_view input) {
  using namespace weft::postgres;
  try {
    read(ByteReader(input));
  } catch (const Unreadable&) {
    return;  // the client has more to send
  } catch (const Violation&) {
    return;
  }
}
