#include "sources/files/download.hpp"

#include "base/text.hpp"
#include "sources/web/page_trail.hpp"
#include "sources/web/records.hpp"
#include "sources/web/reply_headers.hpp"
#include "sources/web/web_client.hpp"
#include "types/scalar_text.hpp"

namespace weft::files {
namespace {

constexpr std::string_view kFileName = "a temporary file";

struct OneLargeFile {};

void turn_down_if_large(const HttpReply& reply) {
  constexpr int64_t kLarge = 16 << 20;
  const std::string type = lower_case(reply.header("content-type"));
  const bool is_as_stored = reply.header("content-encoding").empty() &&
                            (type.find("charset") == std::string::npos || type.find("utf-8") != std::string::npos);
  int64_t length = 0;
  if (parse_integer(reply.header("content-length"), length) == Fault::None && length > kLarge && is_as_stored &&
      reply.header("accept-ranges") == "bytes" && !next_link(reply))
    throw OneLargeFile();
}

std::shared_ptr<const InputFile> temporary_file(const RemoteObject& object, FunctionRef<void(int descriptor)> fill) {
  try {
    return std::make_shared<const InputFile>(object.client.source, fill);
  } catch (const OneLargeFile&) {
    return nullptr;
  }
}

/// `use` says whether the page had any record.
void read_pages(const RemoteObject& object, const std::string& accept, bool may_turn_down, CancelToken& cancel,
                FunctionRef<bool(std::string_view)> use) {
  PageTrail trail;
  trail.follow(PageTrail::kLink, object.url, false);
  size_t number = 0;
  for (std::optional<std::string> next = object.url; next;) {
    const HttpRequest request{*std::exchange(next, std::nullopt), accept};
    WebClient paged = object.client.at(fmt::format("page {}", ++number));
    if (may_turn_down && number == 1) paged.inspect = turn_down_if_large;
    paged.read_text(request, {cancel}, [&](const HttpReply& reply, std::string_view page) {
      if (lower_case(reply.header("content-type")).starts_with("text/html") && trim(page).starts_with('<'))
        throw paged.wrong_content(reply, accept.starts_with("text/csv") ? "CSV" : "JSON");
      const bool has_records = use(page);
      next = next_link(reply);
      if (next) trail.follow(PageTrail::kLink, *next, !has_records);
    });
  }
}

/// A page is one value of JSON, or else one on each line.
void for_each_record(std::string_view page, const DocumentPath& path, FunctionRef<void(const JsonNode&)> visit) {
  const auto visit_within = [&](const JsonNode& root) {
    for (const JsonNode* record : records_at(root, path)) visit(*record);
  };
  JsonParser parser;
  if (const JsonNode* root = parser.parse(page)) return visit_within(*root);
  JsonFailure failure = parser.failure();
  bool has_lines = false;
  for (size_t start = 0, end = 0; start < page.size(); start = end + 1) {
    end = std::min(page.find_first_of("\r\n", start), page.size());
    const std::string_view line = page.substr(start, end - start);
    if (trim(line).empty()) continue;
    const JsonNode* root = parser.parse(line);
    if (!root && has_lines) failure = {parser.failure().reason, start + parser.failure().offset};
    has_lines = root != nullptr;
    if (!root) break;
    path.empty() ? visit(*root) : visit_within(*root);
  }
  if (!has_lines)
    throw error(ErrorKind::BadData, "its reply is not JSON: {}, at byte {}", failure.reason, failure.offset + 1);
}

}  // namespace

std::shared_ptr<const InputFile> download_json(const RemoteObject& object, const DocumentPath& records,
                                               CancelToken& cancel) {
  return temporary_file(object, [&](int descriptor) {
    write_all(descriptor, "[", kFileName);
    std::string_view separator;
    read_pages(object, "application/json, */*;q=0.5", records.empty(), cancel, [&](std::string_view page) {
      std::string elements;
      for_each_record(page, records,
                      [&](const JsonNode& record) { (elements += std::exchange(separator, ",\n")) += record.written; });
      write_all(descriptor, elements, kFileName);
      return !elements.empty();
    });
    write_all(descriptor, "]", kFileName);
  });
}

std::shared_ptr<const InputFile> download_lines(const RemoteObject& object, bool may_have_header, CancelToken& cancel) {
  return temporary_file(object, [&](int descriptor) {
    std::optional<std::string> header;
    read_pages(object, "text/csv, */*;q=0.5", true, cancel, [&](std::string_view page) {
      const std::string_view first_line = page.substr(0, page.find_first_of("\r\n"));
      if (!header) {
        header = first_line;
      } else if (may_have_header && header == first_line) {
        page.remove_prefix(first_line.size());
        take_prefix(page, "\r");
        take_prefix(page, "\n");
      }
      write_all(descriptor, page, kFileName);
      if (!page.empty() && !page.ends_with('\n') && !page.ends_with('\r')) write_all(descriptor, "\n", kFileName);
      return !trim(page).empty();
    });
  });
}

}  // namespace weft::files
