#include "sources/web/reply_headers.hpp"

#include <iconv.h>

#include <algorithm>
#include <cerrno>

#include "base/error.hpp"
#include "base/text.hpp"
#include "io/plain_text.hpp"
#include "types/iri.hpp"

namespace weft {
namespace {

/// Takes what comes before the first `mark` outside quotes off the text, and the mark too.
std::string_view take_until(std::string_view& text, char mark) {
  size_t end = 0;
  for (bool is_quoted = false; end < text.size() && (is_quoted || text[end] != mark); ++end) {
    is_quoted ^= text[end] == '"';
    if (is_quoted && text[end] == '\\') ++end;
  }
  const std::string_view taken = text.substr(0, end);
  text.remove_prefix(std::min(end + 1, text.size()));
  return taken;
}

/// In small letters, from a header such as `a; name="value"`. Empty if it is not there.
std::string parameter_of(std::string_view header, std::string_view name) {
  while (!header.empty()) {
    std::string_view parameter = take_until(header, ';');
    if (!equal_ignoring_case(trim(take_until(parameter, '=')), name)) continue;
    std::string value = lower_case(trim(parameter));
    std::erase(value, '"');
    return value;
  }
  return "";
}

void convert(std::string_view text, const std::string& charset, Array<char>& out) {
  const Converter converter = converter_from(charset);
  if (!converter) throw error(ErrorKind::BadData, "its reply is in the unknown charset {}", abbreviate(charset));
  char* next = const_cast<char*>(text.data());  // which iconv only reads
  // The last call is without input. It gives out a letter that iconv has held back in case an accent follows.
  size_t left = text.size();
  for (bool is_last = false; !is_last;) {
    is_last = left == 0;
    size_t room = left + 16;
    out.resize(out.size() + room);
    char* end = out.end() - room;
    if (::iconv(converter.get(), is_last ? nullptr : &next, &left, &end, &room) == static_cast<size_t>(-1) &&
        errno != E2BIG)
      throw error(ErrorKind::BadData, "byte {} of its reply is not {}", text.size() - left + 1, abbreviate(charset));
    out.resize(out.size() - room);
  }
}

}  // namespace

std::optional<std::string> next_link(const HttpReply& reply) {
  std::string_view links = reply.header("link");
  for (size_t end = 0; (end = links.find('>')) != std::string_view::npos;) {
    const std::string_view before = links.substr(0, end);
    links.remove_prefix(end + 1);
    const std::string_view parameters = take_until(links, ',');
    const std::string relations = parameter_of(parameters, "rel");
    // Sentry's last page has such a link too, and says that it has no results.
    if (std::ranges::count(split(relations, " "), "next") > 0 && parameter_of(parameters, "results") != "false")
      return resolve_iri(trim(before.substr(before.find('<') + 1)), reply.url);
  }
  return std::nullopt;
}

std::string_view as_utf8(const HttpReply& reply, std::string_view body, Array<char>& converted) {
  std::string charset = parameter_of(reply.header("content-type"), "charset");
  if (body.starts_with("\xFF\xFE") || body.starts_with("\xFE\xFF")) {
    if (!charset.starts_with("utf-32")) charset = "utf-16";
  } else if (charset == "utf-16") {
    charset = "utf-16be";  // as RFC 2781 has it, where iconv would take the machine's order
  }
  if (!charset.empty() && charset != "utf-8") {
    convert(body, charset, converted);
    body = {converted.data(), converted.size()};
  }
  take_prefix(body, "\xEF\xBB\xBF");
  return body;
}

}  // namespace weft
