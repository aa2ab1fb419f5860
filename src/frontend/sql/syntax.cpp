#include "frontend/sql/syntax.hpp"

#include <algorithm>
#include <cstring>

#include "frontend/sql/foreign.hpp"

namespace weft::sql {
namespace {

bool starts_query(const Token& token) {
  constexpr std::array<int, 5> kKinds = {PG_QUERY__TOKEN__SELECT, PG_QUERY__TOKEN__WITH, PG_QUERY__TOKEN__VALUES,
                                         PG_QUERY__TOKEN__TABLE, '('};
  return std::ranges::count(kKinds, token.kind) > 0;
}

constexpr size_t kLongestParsedName = 63;
/// Starts the stand-in for a long name. No query has it, since it is not UTF-8 and queries are.
constexpr std::string_view kStandIn = "\xF8";

void check_text(std::string_view text) {
  if (text.size() > Syntax::kMaxBytes) {
    throw error(ErrorKind::LimitExceeded, "the query is longer than {} MiB", Syntax::kMaxBytes >> 20U);
  }
  const size_t bad = find_non_text(text);
  if (bad != std::string_view::npos) {
    throw error(ErrorKind::Syntax, "the query is not text in the UTF-8 encoding").at({static_cast<uint32_t>(bad), 1});
  }
}

std::string unquoted_name(std::string_view written) {
  std::string name;
  const bool quoted = written[0] == '"';
  for (size_t i = quoted ? 1 : 0; i < written.size() - (quoted ? 1 : 0); ++i) {
    name += quoted ? written[i] : to_lower(written[i]);
    if (written[i] == '"') ++i;
  }
  return name;
}

}  // namespace

Syntax::Syntax(std::string_view text) : text_(text) {
  check_text(text);
  Tokens scanned = scan(text);
  tokens_ = std::move(scanned.list);
  depth_ = scanned.depth;
  refuse_backticks(tokens_, text);
  if (tokens_.size() > kManyTokens) set_aside_ = Allocation(tokens_.size() * kBytesPerToken);  // never touched
  tree_ = parse(acceptable_text());
}

/// Puts a short name in place of each file and each long name, and a keyword in place of DESCRIBE.
/// Every token stays where it was.
std::string Syntax::acceptable_text() {
  std::string text(text_);
  const auto replace = [&](Span span, std::string stand_in) {
    stand_in.resize(span.length, ' ');
    text.replace(span.offset, span.length, stand_in);
  };
  for (const Token& token : tokens_) {
    if (token.names_file) replace(token.span, " f");
    if (token.describes)
      replace(token.span, &token != &tokens_.back() && starts_query(*(&token + 1)) ? "EXPLAIN" : "TABLE");
    if (token.kind == PG_QUERY__TOKEN__IDENT && token.span.length > kLongestParsedName) {
      replace(token.span, fmt::format("\"{}{}\"", kStandIn, long_names_.size()));
      long_names_.push_back(unquoted_name(text_of(token.span)));
    }
  }
  return text;
}

Syntax::Tree Syntax::parse(const std::string& text) const {
  PgQueryProtobufParseResult result = pg_query_parse_protobuf(text.c_str());
  const auto release = [](PgQueryProtobufParseResult* parsed) { pg_query_free_protobuf_parse_result(*parsed); };
  const std::unique_ptr<PgQueryProtobufParseResult, decltype(release)> owner(&result);
  if (result.error) {
    const Error failure = syntax_error(*result.error, text);
    const Span token = span(static_cast<int32_t>(failure.span().offset));
    const size_t seen = std::min(token_at(static_cast<int32_t>(failure.span().offset)) + 1, tokens_.size());
    const std::string hint(failure.message().starts_with("LIMIT #,#")
                               ? "write LIMIT count OFFSET start"
                               : hint_for_syntax(std::span(tokens_).first(seen), text_));
    if (!failure.message().starts_with("syntax error at or near") || token.length == 0) throw failure.hint(hint);
    throw error(ErrorKind::Syntax, "syntax error at or near \"{}\"", abbreviate(text_of(token))).at(token).hint(hint);
  }
  const auto* bytes = reinterpret_cast<const uint8_t*>(result.parse_tree.data);
  Tree tree(pg_query__parse_result__unpack(nullptr, result.parse_tree.len, bytes));
  if (!tree) throw std::bad_alloc();
  return tree;
}

size_t Syntax::token_at(int32_t location) const {
  const auto end_of = [](const Token& token) { return int64_t{token.span.offset} + token.span.length; };
  return static_cast<size_t>(std::ranges::upper_bound(tokens_, location, {}, end_of) - tokens_.begin());
}

std::string_view Syntax::text_of(const PgQuery__RawStmt& statement) const {
  const size_t end =
      statement.stmt_len > 0 ? static_cast<size_t>(statement.stmt_location + statement.stmt_len) : text_.size();
  return trim(text_.substr(0, end).substr(span(statement.stmt_location).offset));
}

std::span<const Token> Syntax::tokens_of(const PgQuery__RawStmt& statement) const {
  const size_t end = statement.stmt_len > 0 ? token_at(statement.stmt_location + statement.stmt_len) : tokens_.size();
  return std::span(tokens_).first(end).subspan(token_at(statement.stmt_location));
}

std::string Syntax::keywords_of(const PgQuery__RawStmt& statement) const {
  size_t index = token_at(statement.stmt_location);
  std::string words = upper_case(text_of(tokens_[index].span));
  const auto needs_more = [&] {
    return std::ranges::any_of(
        std::array{"CREATE", "ALTER", "DROP", " OR", " REPLACE", " TEMP", " TEMPORARY", " MATERIALIZED", " FOREIGN"},
        [&](std::string_view word) { return words.ends_with(word); });
  };
  while (needs_more() && ++index < tokens_.size()) words += ' ' + upper_case(text_of(tokens_[index].span));
  return words;
}

Span Syntax::span(int32_t location) const {
  const size_t index = token_at(location);
  return location < 0 || index == tokens_.size() ? Span() : tokens_[index].span;
}

Span Syntax::span(const Node& node) const {
  const ProtobufCFieldDescriptor* member =
      protobuf_c_message_descriptor_get_field(node.base.descriptor, node.node_case);
  if (!member) return {};
  const auto* type = static_cast<const ProtobufCMessageDescriptor*>(member->descriptor);
  const ProtobufCFieldDescriptor* field = protobuf_c_message_descriptor_get_field_by_name(type, "location");
  if (!field) return {};
  const char* message = nullptr;
  int32_t location = 0;
  std::memcpy(static_cast<void*>(&message), reinterpret_cast<const char*>(&node) + member->offset, sizeof message);
  std::memcpy(&location, message + field->offset, sizeof location);
  return span(location);
}

std::string Syntax::name(std::string_view parsed) const {
  if (!parsed.starts_with(kStandIn)) return std::string(parsed);
  return long_names_[std::stoul(std::string(parsed.substr(kStandIn.size())))];
}

std::vector<Identifier> Syntax::path(std::span<const std::string_view> parts, int32_t location) const {
  std::vector<Identifier> path;
  size_t index = token_at(location);
  for (const std::string_view part : parts) {
    const Span span = tokens_[std::min(index, tokens_.size() - 1)].span;
    path.push_back({name(part), text_of(span).ends_with('"'), span});
    index += 2;  // past the dot
  }
  return path;
}

Identifier Syntax::field_after(Span value, std::string field) const {
  for (size_t i = token_at(static_cast<int32_t>(value.offset)) + 1; i < tokens_.size(); ++i) {
    if (text_of(tokens_[i - 1].span) != ".") continue;
    const std::string_view written = text_of(tokens_[i].span);
    if (written == quote(field, '"')) break;
    if (equal_ignoring_case(written, field)) return {std::move(field), false, tokens_[i].span};
  }
  return {std::move(field), false, value};
}

std::optional<std::string> Syntax::file_at(int32_t location) const {
  const Token& token = tokens_[token_at(location)];
  if (!token.names_file) return std::nullopt;
  // The parser knows every way to write a string.
  const Tree tree = parse(fmt::format("SELECT {}", text_of(token.span)));
  return tree->stmts[0]->stmt->select_stmt->target_list[0]->res_target->val->a_const->sval->sval;
}

Error unsupported(std::string_view what, Span span) {
  return error(ErrorKind::Unsupported, "{} is not supported", printable(what)).at(span);
}

}  // namespace weft::sql
