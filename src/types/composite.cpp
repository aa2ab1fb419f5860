#include "types/composite.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "base/text.hpp"
#include "types/iri.hpp"

namespace weft {
namespace {

/// Reads a lexical form: terms as Turtle writes them without prefixes, and all of JSON. An empty result is a fault.
class CompositeReader {
 public:
  explicit CompositeReader(std::string_view text) : rest_(text) {}

  std::optional<Composite> whole() {
    std::optional<Composite> value = composite(0);
    return trim(rest_).empty() ? std::move(value) : std::nullopt;
  }

 private:
  using Text = std::optional<std::string>;

  void skip_spaces() { take_while(rest_, is_space); }
  bool take(std::string_view text) {
    skip_spaces();
    return take_prefix(rest_, text);
  }

  std::optional<Composite> composite(size_t depth) {
    Composite result{.is_map = take("{")};
    if (depth > JsonParser::kMaxDepth || (!result.is_map && !take("["))) return std::nullopt;
    std::set<std::string> seen;
    while (!take(result.is_map ? "}" : "]")) {
      if (!result.values.empty() && !take(",")) return std::nullopt;
      if (result.is_map) {
        const Text key = iri_or_literal();
        if (!key || !seen.insert(*key).second || !take(":")) return std::nullopt;
        result.keys.push_back(*key);
      }
      Text value = element(depth);
      if (!value) return std::nullopt;
      result.values.push_back(std::move(*value));
    }
    return result;
  }

  Text element(size_t depth) {
    if (take("null")) return "";
    if (take("_:")) {
      const std::string_view label = take_while(rest_, [](char c) { return is_iri_byte(c) && c != ',' && c != ']'; });
      return label.empty() ? Text() : blank_term(label);
    }
    if (!rest_.starts_with('[') && !rest_.starts_with('{')) return iri_or_literal();
    const std::string_view start = rest_;
    const std::optional<Composite> inner = composite(depth + 1);
    return inner ? typed_term(start.substr(0, start.size() - rest_.size()), inner->is_map ? cdt::kMap : cdt::kList)
                 : Text();
  }

  Text iri_or_literal() {
    if (take("true")) return boolean_term(true);
    if (take("false")) return boolean_term(false);
    if (rest_.starts_with('<')) {
      const Text name = iri();
      return name ? iri_term(*name) : Text();
    }
    for (const std::string_view mark : {R"(""")", "'''", "\"", "'"}) {
      if (take(mark)) return literal(mark);
    }
    return number();
  }

  Text iri() { return take("<") ? text_up_to(">") : Text(); }

  Text literal(std::string_view mark) {
    const Text text = text_up_to(mark);
    if (!text) return std::nullopt;
    if (take("@")) {
      const std::string_view language =
          take_while(rest_, [](char c) { return is_letter(c) || is_digit(c) || c == '-'; });
      return is_language_tag(language) ? string_term(*text, language) : Text();
    }
    if (!take("^^")) return string_term(*text);
    const Text datatype = iri();
    return datatype ? typed_term(*text, *datatype) : Text();
  }

  Text number() {
    const std::string_view digits = take_while(
        rest_, [](char c) { return is_digit(c) || std::string_view("+-.eE").find(c) != std::string_view::npos; });
    const auto has = [&](const char* marks) { return digits.find_first_of(marks) != std::string_view::npos; };
    std::string term = typed_term(digits, has("eE") ? xsd::kDouble : (has(".") ? xsd::kDecimal : xsd::kInteger));
    return Term(term).is_number() ? std::move(term) : Text();
  }

  Text text_up_to(std::string_view mark) {
    std::string text;
    while (!take_prefix(rest_, mark)) {
      if (rest_.empty()) return std::nullopt;
      if (!take_prefix(rest_, "\\")) {
        text += take_character(rest_);
      } else if (const std::optional<uint32_t> code_point = escape()) {
        append_code_point(static_cast<int32_t>(*code_point), text);
      } else {
        return std::nullopt;
      }
    }
    return text;
  }

  std::optional<uint32_t> escape() {
    const std::string_view letter = take_character(rest_);
    if (letter.empty()) return std::nullopt;
    if (const size_t at = std::string_view("tbnrf\"'\\/").find(letter[0]); at != std::string_view::npos)
      return "\t\b\n\r\f\"'\\/"[at];
    std::optional<uint32_t> code = letter == "u" || letter == "U" ? hexadecimal(letter == "u" ? 4 : 8) : std::nullopt;
    // JSON writes a character past U+FFFF as two halves.
    if (code >= 0xD800U && code < 0xDC00U && take_prefix(rest_, "\\u")) {
      const uint32_t low = hexadecimal(4).value_or(0);
      if (low >= 0xDC00U && low < 0xE000U) code = 0x10000U + ((*code - 0xD800U) << 10U) + (low - 0xDC00U);
    }
    return code < 0xD800U || (code >= 0xE000U && code <= 0x10FFFFU) ? code : std::nullopt;
  }

  std::optional<uint32_t> hexadecimal(size_t length) {
    const std::string_view digits = rest_.substr(0, length);
    rest_.remove_prefix(digits.size());
    uint32_t value = 0;
    const bool is_whole = std::from_chars(digits.begin(), digits.end(), value, 16).ptr == digits.end();
    return is_whole && digits.size() == length ? std::optional(value) : std::nullopt;
  }

  std::string_view rest_;
};

void write_element(const std::string& term, std::string& out) {
  if (term.empty()) {
    out += "null";
  } else if (Composite::of(Term(term))) {
    out += Term(term).text();
  } else {
    spell(Term(term), out, TermSpelling::Short);
  }
}

void write_json(const JsonNode& json, std::string& out) {
  using enum JsonNode::Kind;
  if (json.kind == String) return format_json_string(json.text, out);
  if (json.kind != Array && json.kind != Object) return void(out += json.text);
  out += json.kind == Array ? '[' : '{';
  for (const JsonNode& member : json) {
    if (&member != &*json.begin()) out += ',';
    if (json.kind == Object) (out += json_string(member.key)) += ':';
    write_json(member, out);
  }
  out += json.kind == Array ? ']' : '}';
}

}  // namespace

std::optional<Composite> Composite::of(Term term) {
  if (term.kind() != TermKind::Other || (term.datatype() != cdt::kList && term.datatype() != cdt::kMap))
    return std::nullopt;
  std::optional<Composite> value = CompositeReader(term.text()).whole();
  return value && value->is_map == (term.datatype() == cdt::kMap) ? std::move(value) : std::nullopt;
}

std::string Composite::term() const {
  std::string text = is_map ? "{" : "[";
  for (size_t i = 0; i < values.size(); ++i) {
    if (i > 0) text += ", ";
    if (is_map) (text += spelled(keys[i])) += " : ";
    write_element(values[i], text);
  }
  return typed_term(text += is_map ? '}' : ']', is_map ? cdt::kMap : cdt::kList);
}

std::string composite_text(const JsonNode& json) {
  std::string text;
  write_json(json, text);
  return text;
}

}  // namespace weft
