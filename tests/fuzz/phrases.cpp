// The small languages: values, patterns, paths, addresses, headers and what is typed in the shell. The first byte picks
// one. Zero bytes part the rest into the texts that it takes.

#include "base/passwords.hpp"
#include "common/fuzzing.hpp"
#include "frontend/algebra/jdbc.hpp"
#include "functions/regex.hpp"
#include "server/http/failure.hpp"
#include "server/http/fields.hpp"
#include "server/http/media.hpp"
#include "shell/pieces.hpp"
#include "shell/secrets.hpp"
#include "sources/mysql/address.hpp"
#include "sources/trino/address.hpp"
#include "sources/web/reply_headers.hpp"
#include "sources/web_api/json_path.hpp"
#include "sources/web_api/uri_template.hpp"
#include "types/date_pattern.hpp"
#include "types/document_path.hpp"
#include "types/iri.hpp"
#include "types/iso_text.hpp"
#include "types/number_pattern.hpp"
#include "types/term.hpp"
#include "vector/value_text.hpp"

namespace weft::fuzz {
namespace {

using Text = const std::string&;

/// What is printed must read back as itself.
void value(Text text, Text /*unused*/) {
  using enum TypeId;
  static const std::vector<Type> kTypes = {
      Boolean, BigInt,    Type::decimal(20, 4), Numeric,  Real, Double, Bytes, Date,
      Time,    Timestamp, TimestampTz,          Interval, Uuid, Json,   Jsonb, Type::list(Type::list(TypeId::Text))};
  for (const Type& type : kTypes) {
    Column column(type, 2);
    if (parse_value(text, column, 0) != Fault::None) continue;
    std::string first;
    std::string second;
    format_value(column, 0, first);
    if (parse_value(first, column, 1) != Fault::None) std::abort();
    format_value(column, 1, second);
    if (first != second && type.id() != List) std::abort();
    format_json(column, 0, first);
  }
}

void standard_value(Text text, Text /*unused*/) {
  std::string out;
  if (const auto timestamp = parse_iso_timestamp(text)) format_iso_timestamp(*timestamp, out);
  if (const auto duration = parse_iso_duration(text)) format_iso_duration(*duration, out);
  if (const auto time = parse_iso_time(text)) format_iso_time(*time, out);
  for (const XsdType& type : xsd_types()) spelled(typed_term(text, type.iri));
}

void date_pattern(Text text, Text subject) {
  const DatePattern pattern = compile_date_pattern(text);
  WrittenInstant written;
  int64_t timestamp = 0;
  std::string out;
  if (parse_instant(pattern, subject, written) == Fault::None && written.to_timestamp(true, timestamp) == Fault::None)
    format_timestamp(pattern, timestamp, true, out);
  if (const auto span = parse_iso_duration(subject)) static_cast<void>(format_interval(pattern, *span, out));
}

void number_pattern(Text text, Text subject) {
  const std::optional<NumberPattern> pattern = NumberPattern::compile(text);
  if (!pattern) return;
  Numeric number;
  std::string out;
  if (pattern->parse(subject, number) == Fault::None) static_cast<void>(pattern->format(number, out));
  pattern->format(std::strtod(subject.c_str(), nullptr), 15, out);
}

void regular_expression(Text text, Text subject) {
  std::string similar;
  static_cast<void>(translate_similar(text, "#", similar));
  const Regex& regex = Regex::compiled(text, "");
  if (regex.fault() != Fault::None) return;
  for (RegexSearch search(regex, subject, regex.groups()); search.next();) printable(search.match());
}

void path(Text text, Text document) {
  if (const std::optional<DocumentPath> steps = parse_document_path(text)) describe(*steps);
  const graph::JsonPath query(text);
  if (const JsonNode* root = JsonParser::local().parse(document)) query.select(*root);
}

void uri_template(Text text, Text value) {
  const graph::UriTemplate form(text);
  graph::UriTemplate::Values values;
  for (const std::string& variable : form.variables()) values[variable] = value;
  form.expand(values);
}

void address(Text text, Text other) {
  resolve_iri(other, text);
  without_passwords(text);
  secrets_in_query(text);
  shown_address(with_parameter(text, {other, other}));
  if (text.starts_with("mysql://")) mysql::Address::parse("source", text);
  if (text.starts_with("trino://")) trino::Address::parse("source", text);
  algebra::address_for_jdbc(text, other, other);
}

void reply_header(Text header, Text body) {
  const HttpReply reply{.url = "http://api.example/a/b", .headers = {{"link", header}, {"content-type", header}}};
  next_link(reply);
  Array<char> converted;
  as_utf8(reply, body, converted);
}

void request_fields(Text accept, Text body) {
  try {
    server::http::Fields fields;
    body.starts_with('{') ? fields.add_json(body) : fields.add_form(body);
    server::http::negotiate(accept, server::http::all_media());
  } catch (const server::http::Rejection&) {
    return;
  }
}

void typing(Text text, Text /*unused*/) {
  shell::without_secrets(text);
  for (const Language language : {Language::Sql, Language::Sparql, Language::Algebra}) {
    if (shell::first_piece(text, language).end > text.size()) std::abort();
    for (const shell::Lexeme& lexeme : shell::lexemes_of(text, language)) {
      if (lexeme.kind == shell::Lexeme::Kind::String || lexeme.is_name()) lexeme.unquoted();
    }
  }
}

}  // namespace

// The readers are in the order of their seeds in seeds.py.
void run(std::string_view input) {
  constexpr auto kReaders = std::to_array({value, standard_value, date_pattern, number_pattern, regular_expression,
                                           path, uri_template, address, reply_header, request_fields, typing});
  const auto read = take_choice(input, kReaders);
  // Queries and files are checked for this before any of their text gets here. Headers and typing are not.
  if (read != reply_header && read != request_fields && read != typing && find_invalid_utf8(input) != std::string::npos)
    return;
  const std::string first(take_part(input));
  read(first, std::string(take_part(input)));
}

}  // namespace weft::fuzz
