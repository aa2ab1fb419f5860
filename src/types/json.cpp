#include "types/json.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>

#include "base/text.hpp"
#include "types/decimal.hpp"
#include "types/json_filter.hpp"

namespace weft {
namespace {

using Kind = JsonNode::Kind;

/// simdjson checks a number only by converting it, which would refuse or round the long ones.
bool is_json_number(std::string_view text) {
  const auto take = [&](std::string_view choices) {  // one or two
    const bool found = !text.empty() && (text[0] == choices.front() || text[0] == choices.back());
    if (found) text.remove_prefix(1);
    return found;
  };
  const auto take_digits = [&] {
    const size_t before = text.size();
    while (!text.empty() && is_digit(text[0])) text.remove_prefix(1);
    return text.size() < before;
  };
  take("-");
  if (!take("0") && !take_digits()) return false;
  if (take(".") && !take_digits()) return false;
  if (take("eE")) {
    take("+-");
    if (!take_digits()) return false;
  }
  return text.empty();
}

/// Of a value that is neither in quotes nor in brackets. Empty if it is none.
std::optional<Kind> kind_of_word(std::string_view word) {
  if (is_json_number(word)) return Kind::Number;
  if (word == "true" || word == "false") return Kind::Boolean;
  return word == "null" ? std::optional(Kind::Null) : std::nullopt;
}

constexpr bool is_json_space(char c) { return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t'); }

const char* describe(simdjson::error_code code) {
  switch (code) {
    case simdjson::EMPTY: return "there is no value";
    case simdjson::UNCLOSED_STRING: return "a string has no closing quote";
    case simdjson::STRING_ERROR: return "a string has an invalid escape";
    case simdjson::UNESCAPED_CHARS: return "a string holds a line break or another control character";
    default: return simdjson::error_message(code);
  }
}

}  // namespace

/// simdjson finds the tokens, checks the encoding and undoes escapes, and this checks the order of the tokens. Its own
/// two readers would not do: one rounds long numbers, and the other takes twice as long to check what is not wanted.
class JsonParser::Impl {
 public:
  const JsonNode* parse(std::string_view text, const JsonFilter& filter) {
    text_.assign(text);
    nodes_.clear();
    if (!find_tokens() || !read({}, &filter, 1)) return nullptr;
    return next_ == end_ || fail("more follows the value") ? nodes_.data() : nullptr;
  }

  const JsonFailure& failure() const { return failure_; }

 private:
  bool find_tokens() {
    simdjson::error_code code = simdjson::SUCCESS;
    if (!tokenizer_ || tokenizer_->capacity() < text_.size())
      code = simdjson::get_active_implementation()->create_dom_parser_implementation(text_.capacity(), 1, tokenizer_);
    if (code == simdjson::SUCCESS)
      code = tokenizer_->stage1(reinterpret_cast<const uint8_t*>(text_.data()), text_.size(),
                                simdjson::stage1_mode::regular);
    if (code == simdjson::MEMALLOC) throw std::bad_alloc();
    if (code != simdjson::SUCCESS) {
      failure_ = {describe(code)};
      return false;
    }
    next_ = tokenizer_->structural_indexes.get();
    end_ = next_ + tokenizer_->n_structural_indexes;
    backslash_ = text_.find('\\');
    // Undoing escapes only shortens a string, so the earlier ones never have to move.
    unescaped_.clear();
    if (backslash_ != std::string::npos) unescaped_.reserve(text_.size());
    return true;
  }

  [[gnu::cold]] bool fail(std::string_view reason) {
    failure_ = {std::string(reason), *next_};
    return false;
  }

  [[gnu::cold]] bool misplaced() {
    return fail(next_ == end_ ? "a bracket is not closed"
                              : "a comma, colon, key or bracket is missing or out of place");
  }

  /// After the last token comes one more offset, that of the text's final zero.
  char peek() const { return text_[*next_]; }

  bool take(char mark) {
    if (peek() != mark) return false;
    ++next_;
    return true;
  }

  std::string_view token() const {
    const char* end = text_.data() + next_[1];
    while (is_json_space(end[-1])) --end;
    return {text_.data() + *next_, end};
  }

  /// In place, since copying a node that was just written stalls the processor.
  [[gnu::always_inline]] void add_node(Kind kind, std::string_view key, std::string_view text,
                                       std::string_view written) {
    JsonNode& node = nodes_.emplace_back();
    node.kind = kind;
    node.key = key;
    node.text = text;
    node.written = written;
  }

  /// Each of these adds nodes for what the filter keeps, and without one only checks.
  [[gnu::always_inline]] bool read(std::string_view key, const JsonFilter* filter, size_t depth) {
    if (peek() == '{' || peek() == '[') return read_container(key, filter, depth);
    if (next_ == end_) return misplaced();
    const std::string_view written = token();
    std::string_view text = written;
    const std::optional<Kind> kind = peek() == '"' ? Kind::String : kind_of_word(written);
    if (!kind) return fail(fmt::format("{} is not a value", abbreviate(written)));
    if (kind == Kind::String && !unquote(text)) return false;
    if (filter) add_node(*kind, key, text, written);
    ++next_;
    return true;
  }

  bool read_container(std::string_view key, const JsonFilter* filter, size_t depth) {
    if (depth > kMaxDepth) return fail(fmt::format("it is nested more than {} levels deep", kMaxDepth));
    const char* start = &text_[*next_++];
    const bool is_object = *start == '{';
    const size_t index = nodes_.size();
    if (filter) add_node(is_object ? Kind::Object : Kind::Array, key, {}, {});
    const char closing = is_object ? '}' : ']';
    const JsonFilter* of_elements = filter && filter->keeps_all() ? filter : nullptr;
    for (bool has_more = peek() != closing; has_more; has_more = take(',')) {
      if (!(is_object ? read_member(filter, depth + 1) : read({}, of_elements, depth + 1))) return false;
    }
    if (!take(closing)) return misplaced();
    if (filter) {
      JsonNode& node = nodes_[index];
      node.extent = static_cast<uint32_t>(nodes_.size() - index);
      const char* end = &text_[next_[-1] + 1];
      node.text = {start, end};
      node.written = {start, end};
    }
    return true;
  }

  [[gnu::always_inline]] bool read_member(const JsonFilter* filter, size_t depth) {
    if (peek() != '"') return misplaced();
    std::string_view key = token();
    if (!unquote(key)) return false;
    ++next_;
    return take(':') ? read(key, filter ? filter->member(key) : nullptr, depth) : misplaced();
  }

  /// Turns the next token into the string that it spells.
  bool unquote(std::string_view& token) {
    if (backslash_ < next_[1]) return unescape(token);
    token = {token.data() + 1, token.size() - 2};
    return true;
  }

  [[gnu::noinline]] bool unescape(std::string_view& token) {
    std::string_view text;
    if (const simdjson::error_code code = string_parser_.parse(token.data(), token.size()).get(text))
      return fail(describe(code));
    unescaped_ += text;
    token = std::string_view(unescaped_).substr(unescaped_.size() - text.size());
    backslash_ = text_.find('\\', next_[1]);
    return true;
  }

  std::unique_ptr<simdjson::internal::dom_parser_implementation> tokenizer_;
  simdjson::dom::parser string_parser_;
  std::string text_;
  const uint32_t* next_ = nullptr;  // the offsets of the tokens that are left
  const uint32_t* end_ = nullptr;
  size_t backslash_ = 0;  // the offset of the next one
  std::string unescaped_;
  std::vector<JsonNode> nodes_;
  JsonFailure failure_;
};

JsonParser::JsonParser() : impl_(std::make_unique<Impl>()) {}

JsonParser::~JsonParser() = default;

const JsonNode* JsonParser::parse(std::string_view text) { return impl_->parse(text, JsonFilter::everything()); }

const JsonNode* JsonParser::parse(std::string_view text, const JsonFilter& filter) {
  return impl_->parse(text, filter);
}

const JsonFailure& JsonParser::failure() const { return impl_->failure(); }

JsonParser& JsonParser::local() {
  thread_local JsonParser parser;
  return parser;
}

void format_json_string(std::string_view text, std::string& out) {
  constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t";
  constexpr std::string_view kLetters = "\"\\bfnrt";
  out += '"';
  for (const char c : text) {
    if (static_cast<unsigned char>(c) >= ' ' && c != '"' && c != '\\') {
      out += c;
    } else if (const size_t known = kEscaped.find(c); known != std::string_view::npos) {
      (out += '\\') += kLetters[known];
    } else {
      out += fmt::format("\\u{:04x}", static_cast<int>(c));
    }
  }
  out += '"';
}

std::string json_string(std::string_view text) {
  std::string out;
  format_json_string(text, out);
  return out;
}

void format_jsonb(const JsonNode& value, std::string& out) {
  if (value.kind == Kind::String) return format_json_string(value.text, out);
  if (Numeric number; value.kind == Kind::Number && parse_numeric(value.text, number) == Fault::None) {
    return format_numeric(number, out);
  }
  const bool is_object = value.kind == Kind::Object;
  if (!is_object && value.kind != Kind::Array) {
    out += value.text;
    return;
  }
  std::vector<const JsonNode*> members;
  for (const JsonNode& member : value) members.push_back(&member);
  if (is_object) {
    // Of a repeated key, the last stays.
    std::ranges::reverse(members);
    std::ranges::stable_sort(members, {}, [](const JsonNode* m) { return std::pair(m->key.size(), m->key); });
    members.erase(std::ranges::unique(members, {}, &JsonNode::key).begin(), members.end());
  }
  out += is_object ? '{' : '[';
  for (const JsonNode* member : members) {
    if (member != members.front()) out += ", ";
    if (is_object) {
      format_json_string(member->key, out);
      out += ": ";
    }
    format_jsonb(*member, out);
  }
  out += is_object ? '}' : ']';
}

}  // namespace weft
