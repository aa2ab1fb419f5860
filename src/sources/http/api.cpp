#include "sources/http/api.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "io/http.hpp"
#include "sources/http/graphql.hpp"
#include "types/calendar_text.hpp"
#include "types/scalar_text.hpp"

namespace weft::http {
namespace {

using Place = Binding::Place;
using Seconds = std::chrono::duration<double>;

bool calls(const Declared& value, std::string_view name) {
  return value.kind == Declared::Kind::Call && equal_ignoring_case(value.text, name);
}

/// The text in `name("text")`. The call can be left out.
const std::string& text_within(const Declared& value, std::string_view name) {
  if (value.kind == Declared::Kind::Text) return value.text;
  if (!calls(value, name) || value.items.size() != 1) throw value.invalid(fmt::format("takes {}(\"...\")", name));
  return value.items[0].as_text();
}

Declared modifiers_of(const Declared& value, std::initializer_list<const char*> allowed) {
  Declared block{.kind = Declared::Kind::Block, .items = value.modifiers};
  block.allow_keys(allowed);
  return block;
}

DocumentPath path_of(const std::string& text, const Declared& owner) {
  if (std::optional<DocumentPath> path = parse_document_path(text)) return std::move(*path);
  throw owner.invalid("takes a path of keys and positions, such as $.rows[0]['a.b']");
}

Binding binding_of(const Declared& value) {
  if (calls(value, "path")) return {Place::Path, text_within(value, "path")};
  if (calls(value, "header")) return {Place::Header, text_within(value, "header")};
  if (!calls(value, "body")) return {Place::Query, text_within(value, "query")};
  Binding binding{Place::Body, text_within(value, "body"), path_of(text_within(value, "body"), value)};
  if (binding.path.empty() ||
      std::ranges::any_of(binding.path, [](const PathStep& step) { return step.index.has_value(); }))
    throw value.invalid("takes a path of keys, such as $.variables.id");
  return binding;
}

std::optional<Seconds> time_of(std::string_view text) {
  Interval time;
  if (parse_interval(text, time) != Fault::None) return std::nullopt;
  constexpr Seconds kLongest(1e9);
  const Seconds length(static_cast<double>(time.length()) / 1e6);
  return length >= Seconds(0) && length <= kLongest ? std::optional(length) : std::nullopt;
}

Seconds cache_time_of(const Declared& cache) {
  if (const std::optional<Seconds> time = cache.text == "off" ? Seconds(0) : time_of(cache.as_text())) return *time;
  throw cache.invalid(R"(takes a time such as "30s" or "5min", or "off")");
}

Seconds gap_of(const Declared& rate) {
  const std::vector<std::string_view> parts = split(rate.as_text(), "/");
  const std::string period(parts.size() == 2 ? trim(parts[1]) : "s");
  const std::optional<Seconds> time = time_of(is_letter(period[0]) ? '1' + period : period);
  int64_t count = 0;
  if (parts.empty() || parts.size() > 2 || !time || parse_integer(parts[0], count) != Fault::None || count < 1)
    throw rate.invalid(R"(takes a number of requests for a time, such as "10/s" or "300/5min")");
  return *time / static_cast<double>(count);
}

class ApiReader {
 public:
  Api read(const Declared& fields, const std::optional<std::vector<DeclaredColumn>>& columns) && {
    fields.allow_keys({"url", "method", "headers", "auth", "body", "extract", "paginate", "rate", "cache"});
    const Declared& url = fields.require("url");
    api_.url = url.as_text();
    if (!has_placeholder(api_.url) && !Url::parse(api_.url)) throw url.invalid("takes an http:// or https:// address");
    read_method(fields);
    if (const Declared* headers = fields.find("headers")) read_headers(*headers);
    if (const Declared* auth = fields.find("auth")) read_auth(*auth);
    if (const Declared* extract = fields.find("extract")) {
      api_.is_csv = calls(*extract, "csv");
      if (!api_.is_csv) api_.records = path_of(text_within(*extract, "json"), *extract);
    }
    if (const Declared* paginate = fields.find("paginate")) read_paging(*paginate);
    if (const Declared* rate = fields.find("rate")) api_.gap = gap_of(*rate);
    if (const Declared* cache = fields.find("cache")) api_.cache_time = cache_time_of(*cache);
    api_.is_open = !columns;
    for (const DeclaredColumn& column : columns.value_or(std::vector<DeclaredColumn>())) read_column(column);
    check_gaps(url);
    if (api_.generates_query()) check_fields(api_, fields);
    return std::move(api_);
  }

 private:
  static bool has_placeholder(std::string_view text) { return text.find("${") != std::string_view::npos; }

  void read_method(const Declared& fields) {
    if (const Declared* body = fields.find("body")) api_.body = body->as_text();
    const Declared* method = fields.find("method");
    if (!method) return;
    api_.method = upper_case(method->as_text());
    if (api_.method != "GET" && api_.method != "POST" && api_.method != "QUERY")
      throw method->invalid("takes GET, POST or QUERY, since Weft only reads");
    if (api_.method == "QUERY" && !api_.body) throw method->invalid("is QUERY, which needs a body");
  }

  /// Notes that `setter` sets this header.
  void claim_header(const std::string& name, const Declared& setter) {
    constexpr std::array kReserved = {"connection", "content-length", "expect", "host", "transfer-encoding", "upgrade"};
    const auto invalid = [&](std::string_view problem) {
      return error(ErrorKind::InvalidQuery, "the header \"{}\" {}", abbreviate(name), problem).at(setter.span);
    };
    if (!is_header_name(name)) throw invalid("has a character in its name that HTTP does not allow");
    if (std::ranges::count(kReserved, lower_case(name)) > 0) throw invalid("is set by Weft, and cannot be declared");
    if (!headers_.insert(lower_case(name)).second) throw invalid("is set twice");
  }

  static void check_header_value(const std::string& value, const Declared& setter) {
    if (!is_header_value(value)) throw setter.invalid("has a line break or another control character in a header");
  }

  void read_headers(const Declared& headers) {
    if (headers.kind != Declared::Kind::Block) throw headers.invalid("takes names and values in braces");
    for (const Declared& header : headers.items) {
      claim_header(header.key, header);
      check_header_value(header.as_text(), header);
      api_.headers.push_back({header.key, header.text});
    }
  }

  void read_auth(const Declared& auth) {
    using enum Auth::Kind;
    const auto is = [&](std::string_view name, size_t count) {
      return calls(auth, name) && auth.items.size() == count;
    };
    const auto text = [&](size_t i) { return auth.items[i].as_text(); };
    if (is("bearer", 1)) {
      api_.auth = {Bearer, "", text(0)};
    } else if (is("basic", 2)) {
      api_.auth = {Basic, text(0), text(1)};
    } else if (is("apikey", 2) && auth.items[0].kind == Declared::Kind::Call) {
      api_.auth = {Parameter, text_within(auth.items[0], "query"), text(1)};
      return;
    } else if (is("apikey", 2)) {
      api_.auth = {Header, text(0), text(1)};
    } else if (is("oauth", 3) || is("oauth", 4)) {
      const Declared modifiers = modifiers_of(auth, {"in_body"});
      const Declared* in_body = modifiers.find("in_body");
      api_.auth = {OAuth, text(1), text(2), text(0), is("oauth", 4) ? text(3) : "", in_body && in_body->as_flag()};
    } else {
      throw auth.invalid(
          "takes bearer(token), basic(user, password), apikey(header, key), apikey(query(name), key) or "
          "oauth(token URL, client, secret[, scope])");
    }
    claim_header(api_.auth.kind == Header ? api_.auth.name : "Authorization", auth);
    check_header_value(api_.auth.secret, auth);
  }

  Binding read_binding(const Declared& value) {
    Binding binding = binding_of(value);
    if (binding.place == Place::Header) claim_header(binding.name, value);
    if (binding.place == Place::Body && !api_.body) throw value.invalid("goes into the body, and there is none");
    if (binding.place == Place::Path) {
      if (!has_placeholder(api_.url) && api_.url.find('{' + binding.name + '}') == std::string::npos)
        throw value.invalid(fmt::format("goes into the path, and the URL has no {{{}}}", abbreviate(binding.name)));
      filled_.insert(binding.name);
    }
    return binding;
  }

  Paging::Parameter read_parameter(const Declared& entry) {
    Paging::Parameter parameter{read_binding(entry)};
    const Declared modifiers = modifiers_of(entry, {"default", "max"});
    const auto number = [&](std::string_view name) -> std::optional<int64_t> {
      const Declared* given = modifiers.find(name);
      if (!given) return std::nullopt;
      if (given->as_integer() < 0 || given->as_integer() > INT32_MAX) throw given->invalid("is out of range");
      return given->as_integer();
    };
    parameter.fallback = number("default");
    if (equal_ignoring_case(entry.key, "limit")) api_.paging.largest_limit = number("max");
    return parameter;
  }

  void read_paging(const Declared& paginate) {
    if (paginate.kind != Declared::Kind::Block) throw paginate.invalid("takes fields in braces");
    Paging& paging = api_.paging;
    for (const Declared& entry : paginate.items) {
      const std::string key = lower_case(entry.key);
      if (paginate.find(key) != &entry) throw entry.invalid("is given twice");
      if (key == "next" || key == "more") {
        (key == "next" ? paging.next : paging.more) = path_of(text_within(entry, "json"), entry);
      } else if (key == "limit") {
        paging.limit = read_parameter(entry);
      } else if (key == "offset" || key == "page") {
        (key == "page" ? paging.page : paging.offset) = read_parameter(entry);
      } else if (key == "cursor" && paginate.find("next")) {
        paging.cursor = read_parameter(entry);
      } else {
        // Relix takes any name, and sends its default.
        paging.constants.push_back(read_parameter(entry));
      }
    }
    if (paging.next ? paging.offset || paging.page : paging.offset && paging.page)
      throw paginate.invalid("takes only one of offset, page and next");
  }

  void read_column(const DeclaredColumn& declared) {
    const Declared place{.key = declared.name, .span = declared.span};
    const auto has_name = [&](const ApiColumn& other) { return equal_ignoring_case(other.name, declared.name); };
    if (std::ranges::any_of(api_.columns, has_name)) throw place.invalid("is declared twice");
    ApiColumn column{declared.name, declared.type};
    if (declared.is_input || declared.binding) {
      if (declared.type.is_nested()) throw place.invalid("is an input, and so cannot be a struct or an array");
      const bool has_gap = api_.url.find('{' + declared.name + '}') != std::string::npos;
      Declared binding = declared.binding.value_or(Declared{.kind = Declared::Kind::Call,
                                                            .text = has_gap ? "path" : "query",
                                                            .items = {Declared{.text = declared.name}},
                                                            .span = declared.span});
      binding.key = declared.name;
      column.input = read_binding(binding);
      column.fallback = declared.fallback;
      column.is_required = !declared.fallback && (declared.is_required || column.input->place == Place::Path);
      if (declared.fallback && column.input->place == Place::Header) check_header_value(*declared.fallback, place);
    } else {
      column.path = declared.at ? path_of(*declared.at, place) : DocumentPath{{.key = declared.name}};
      for (PathStep& step : column.path) step.any_case = true;
    }
    api_.columns.push_back(std::move(column));
  }

  /// Each `{name}` before the query string needs a value.
  void check_gaps(const Declared& url) const {
    const std::string_view path = std::string_view(api_.url).substr(0, api_.url.find('?'));
    for (size_t open = 0; (open = path.find('{', open)) != std::string_view::npos; ++open) {
      const std::string name(path.substr(open + 1, path.find('}', open) - open - 1));
      if (!path.substr(0, open).ends_with('$') && !filled_.contains(name))
        throw url.invalid(fmt::format(R"(has {{{0}}}, and no input column is bound as path("{0}"))", abbreviate(name)));
    }
  }

  Api api_;
  std::set<std::string> headers_;  // in small letters
  std::set<std::string> filled_;   // the gaps of the path
};

}  // namespace

Api Api::of(const Declared& fields, const std::optional<std::vector<DeclaredColumn>>& columns) {
  return ApiReader().read(fields, columns);
}

bool Api::generates_query() const {
  const bool has_output = std::ranges::any_of(columns, [](const ApiColumn& column) { return !column.input; });
  return method == "POST" && !body && !records.empty() && has_output;
}

}  // namespace weft::http
