#include "formats/access_log/line_format.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "types/calendar_text.hpp"
#include "types/iso_text.hpp"

namespace weft::access_log {
namespace {

constexpr std::string_view kCommon = R"(%h %l %u %t "%r" %>s %b)";
constexpr std::string_view kCombined = R"(%h %l %u %t "%r" %>s %b "%{Referer}i" "%{User-Agent}i")";

struct Directive {
  std::string_view spellings;
  std::string_view column;
  TypeId type = TypeId::Text;
};

constexpr auto kDirectives = std::to_array<Directive>({
    {"%h $remote_addr", "host"},
    {"%a", "address"},
    {"%l", "ident"},
    {"%u $remote_user", "user"},
    {"%t $time_local $time_iso8601", "at", TypeId::Timestamp},
    {"%m $request_method", "method"},
    {"%U $request_uri", "path"},
    {"%q", "query"},
    {"%H $server_protocol", "protocol"},
    {"%s $status", "status", TypeId::BigInt},
    {"%b %B $body_bytes_sent", "bytes", TypeId::BigInt},
    {"%O $bytes_sent", "bytes_sent", TypeId::BigInt},
    {"%D", "duration_us", TypeId::BigInt},
    {"%T $request_time", "duration_s", TypeId::Numeric},
    {"%v $host", "server"},
});

bool is_in_word(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

/// Takes the directive at the start of a format, and gives it without what only modifies it.
std::string take_directive(std::string_view& format) {
  std::string directive(1, format[0]);
  format.remove_prefix(1);
  const auto take_braces = [&] {
    const std::string_view inside = format.substr(0, format.find('}'));
    format.remove_prefix(std::min(inside.size() + 1, format.size()));
    return inside;
  };
  if (directive == "%") {
    if (!take_prefix(format, ">")) take_prefix(format, "<");
    if (take_prefix(format, "{")) directive += fmt::format("{{{}}}", take_braces());
    return directive += take_character(format);
  }
  if (take_prefix(format, "{")) return directive += take_braces();
  while (!format.empty() && is_in_word(format[0])) directive += take_character(format);
  return directive;
}

/// Where a field ends that this text follows. Within quotes, it passes over what is escaped.
size_t end_of_field(std::string_view rest, std::string_view after) {
  if (after.empty()) return rest.size();
  if (after[0] != '"') return rest.find(after);
  for (size_t i = 0; i < rest.size(); i += rest[i] == '\\' ? 2U : 1U) {
    if (rest[i] == '"' && rest.substr(i).starts_with(after)) return i;
  }
  return std::string_view::npos;
}

}  // namespace

LineFormat::LineFormat(std::string_view format) {
  if (equal_ignoring_case(format, "common")) format = kCommon;
  if (equal_ignoring_case(format, "combined")) format = kCombined;
  const std::string_view whole = format;
  char vocabulary = 0;
  while (!format.empty()) {
    std::string& literal = parts_.back().before;
    if (take_prefix(format, "%%")) {
      literal += '%';
    } else if (take_prefix(format, "\\t")) {
      literal += '\t';
    } else if (format[0] != '%' && format[0] != '$') {
      if (format.starts_with("\\\"")) format.remove_prefix(1);
      literal += take_character(format);
    } else {
      if (const char other = std::exchange(vocabulary, format[0]); other != 0 && other != vocabulary)
        throw Error(ErrorKind::InvalidQuery, "the format of the log mixes the directives of Apache and of nginx");
      const std::string_view start = format;
      const std::string directive = take_directive(format);
      add_field(directive, start.substr(0, start.size() - format.size()));
    }
  }
  if (columns_.empty()) {
    throw error(ErrorKind::InvalidQuery, "'{}' is no format of a log", abbreviate(whole))
        .hint("give common, combined, or the format from the server's configuration");
  }
}

void LineFormat::add_field(std::string_view directive, std::string_view written) {
  Part& part = parts_.back();
  // A query starts with its question mark.
  if (parts_.size() > 1 && part.before.empty() && directive != "%q")
    throw error(ErrorKind::InvalidQuery, "nothing in the format of the log parts {} from the field before it",
                printable(written));
  const auto spells = [&](const Directive& each) {
    return std::ranges::count(split(each.spellings, " "), directive) > 0;
  };
  std::string_view header = directive;
  if (const auto* known = std::ranges::find_if(kDirectives, spells); known != kDirectives.end()) {
    part.columns = {column_for(std::string(known->column), known->type)};
    if (directive == "%t") part.shape = Shape::Bracketed;
  } else if (directive == "%r" || directive == "$request") {
    part.shape = Shape::Request;
    for (const char* name : {"method", "path", "protocol"}) part.columns.push_back(column_for(name, TypeId::Text));
  } else if (take_prefix(header, "$http_") || (header.ends_with("}i") && take_prefix(header, "%{"))) {
    std::string name = lower_case(header.substr(0, header.find('}')));
    std::ranges::replace(name, '-', '_');
    part.columns = {column_for(name == "user_agent" ? "agent" : name, TypeId::Text)};
  } else {
    throw error(ErrorKind::Unsupported, "the directive {} in the format of the log is not supported",
                printable(written));
  }
  parts_.emplace_back();
}

size_t LineFormat::column_for(std::string name, const Type& type) {
  const auto known = std::ranges::find(columns_, name, &Field::name);
  if (known != columns_.end()) return static_cast<size_t>(known - columns_.begin());
  columns_.push_back({std::move(name), type});
  return columns_.size() - 1;
}

bool LineFormat::cut(std::string_view line, Fields& fields) const {
  fields.assign(columns_.size(), std::nullopt);
  for (size_t i = 0; take_prefix(line, parts_[i].before); ++i) {
    if (i + 1 == parts_.size()) return line.empty();
    const Part& part = parts_[i];
    const Part& next = parts_[i + 1];
    const bool has_brackets = part.shape == Shape::Bracketed && take_prefix(line, "[");
    const bool meets_query = next.before.empty() && i + 2 < parts_.size();
    size_t end = end_of_field(line, has_brackets ? "]" : parts_[i + (meets_query ? 2 : 1)].before);
    if (meets_query) end = std::min(end, line.find('?'));
    if (end == std::string_view::npos) return false;
    const std::string_view field = line.substr(0, end);
    line.remove_prefix(end + (has_brackets ? 1 : 0));
    if (field == "-") continue;
    part.shape == Shape::Request ? cut_request(field, part, fields) : void(fields[part.columns[0]] = field);
  }
  return false;
}

/// A client can send anything. What is no request line counts as a path.
void LineFormat::cut_request(std::string_view request, const Part& part, Fields& fields) {
  if (const size_t space = request.find(' '); space != std::string_view::npos) {
    fields[part.columns[0]] = request.substr(0, space);
    request.remove_prefix(space + 1);
  }
  if (const size_t space = request.rfind(' '); space != std::string_view::npos) {
    fields[part.columns[2]] = request.substr(space + 1);
    request = request.substr(0, space);
  }
  if (!request.empty()) fields[part.columns[1]] = request;
}

/// Bytes that would not be text stay as they were written.
std::string unescaped(std::string_view field) {
  std::string text;
  for (std::string_view rest = field; !rest.empty();) {
    const std::string byte = rest.starts_with("\\x") ? percent_decoded(fmt::format("%{}", rest.substr(2, 2))) : "";
    if (byte.size() == 1 && rest.size() >= 4 && static_cast<unsigned char>(byte[0]) >= ' ') {
      text += byte;
      rest.remove_prefix(4);
      continue;
    }
    if (rest.starts_with("\\\"") || rest.starts_with("\\\\")) rest.remove_prefix(1);
    text += take_character(rest);
  }
  return find_invalid_utf8(text) == std::string::npos ? text : std::string(field);
}

std::optional<int64_t> parse_log_time(std::string_view field) {
  constexpr std::string_view kLayout = "dd/Mmm/yyyy:hh:mm:ss +hhmm";
  std::array<char, sizeof("yyyy-mm-ddThh:mm:ss+hh:mm")> iso{};
  if (field.size() == kLayout.size() && field[2] == '/') {
    const int64_t month = month_named(field.substr(3, 3));
    fmt::format_to_n(iso.data(), iso.size() - 1, "{}-{:02}-{}T{}{}:{}", field.substr(7, 4), month, field.substr(0, 2),
                     field.substr(12, 8), field.substr(21, 3), field.substr(24));
    field = {iso.data(), iso.size() - 1};
  }
  const std::optional<OffsetTimestamp> time = parse_iso_timestamp(field);
  return time ? std::optional(time->instant) : std::nullopt;
}

}  // namespace weft::access_log
