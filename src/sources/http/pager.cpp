#include "sources/http/pager.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "sources/http/graphql.hpp"
#include "sources/web/records.hpp"
#include "sources/web/reply_headers.hpp"
#include "types/iri.hpp"

namespace weft::http {
namespace {

using Kind = JsonNode::Kind;

/// Whether it is missing, null, false or an empty text: how APIs say "no more".
bool is_nothing(const JsonNode* value) {
  return !value || value->kind == Kind::Null || value->text.empty() ||
         (value->kind == Kind::Boolean && value->text == "false");
}

bool needs_objects(const Api& api) {
  return std::ranges::all_of(api.columns, [](const ApiColumn& column) {
    return column.input || (!column.path.empty() && !column.path[0].index);
  });
}

void warn(const Errand& errand, const Error& doubt) {
  if (errand.reading && errand.reading->warn) errand.reading->warn(doubt.message());
}

}  // namespace

Pager::Pager(const Caller& caller, Key key, std::optional<int64_t> size) : caller_(caller), key_(std::move(key)) {
  if (!paging_.limit) return;
  size_ = size ? std::min(*size, paging_.largest_limit.value_or(*size)) : paging_.limit->fallback;
  is_size_wanted_ = size_ == size;
}

HttpRequest Pager::request() const {
  std::vector<Argument> arguments = key_.arguments;
  const auto add = [&](const Paging::Parameter& parameter, int64_t number) {
    arguments.push_back({&parameter.binding, std::to_string(number), false});
  };
  if (paging_.limit && size_) add(*paging_.limit, *size_);
  if (paging_.offset) add(*paging_.offset, paging_.offset->fallback.value_or(0) + static_cast<int64_t>(records_));
  if (paging_.page) add(*paging_.page, paging_.page->fallback.value_or(1) + static_cast<int64_t>(pages_));
  if (cursor_) {
    arguments.push_back(*cursor_);
  } else if (paging_.cursor && paging_.cursor->fallback) {
    add(*paging_.cursor, *paging_.cursor->fallback);
  }
  for (const Paging::Parameter& constant : paging_.constants) {
    if (constant.fallback) add(constant, *constant.fallback);
  }
  HttpRequest request = caller_.request_for(arguments);
  if (link_) request.url = *link_;
  return request;
}

Pager::Signs Pager::read(const HttpReply& reply, const JsonNode& root, Column& records) const {
  const Api& api = caller_.api();
  if (api.has_envelope()) check_no_errors(root);
  Signs signs;
  const bool is_object_needed = needs_objects(api);
  std::string bytes;
  for (const JsonNode* record : records_at(root, api.records)) {
    if (is_object_needed && record->kind != Kind::Object)
      throw error(ErrorKind::BadData, "its record {} is no JSON object", records.size() + 1);
    bytes.clear();
    AnyWriter(bytes).json(*record);
    records.set_text(records.add_row(), bytes);
    signs.digest = mix(signs.digest, hash_bytes(bytes));
  }

  const JsonNode* next = paging_.next ? node_at(root, *paging_.next) : nullptr;
  if (!paging_.next) {
    signs.link = next_link(reply);
  } else if (paging_.cursor && !is_nothing(next)) {
    signs.cursor = {&paging_.cursor->binding, std::string(next->text), next->kind == Kind::String};
  } else if (!is_nothing(next)) {
    const JsonNode* link = next->kind == Kind::Object ? next->find("href") : next;  // as JSON:API and HAL have it
    if (!link || link->kind >= Kind::Array)
      throw Error(ErrorKind::BadData, "what it has for the next page is no address")
          .hint("declare a cursor, if it is one");
    if (!is_nothing(link)) signs.link = resolve_iri(link->text, reply.url);
  }
  const bool has_pointer = signs.link || signs.cursor;
  const bool counts = (paging_.offset || paging_.page) && !link_;
  const bool has_list = counts && records.size() > 0 && node_at(root, api.records)->kind == Kind::Array;
  signs.is_last = !has_pointer && !has_list;
  if (const JsonNode* more = paging_.more ? node_at(root, *paging_.more) : nullptr) {
    if (signs.is_last && !is_nothing(more))
      throw Error(ErrorKind::BadData, "its reply says that there is more, but not where");
    signs.is_last = is_nothing(more);
  }
  return signs;
}

void Pager::follow(Signs signs, size_t count) {
  link_ = std::move(signs.link);
  cursor_ = std::move(signs.cursor);
  trail_.follow(link_ ? PageTrail::kLink : "cursor", link_ ? *link_ : cursor_.value().text, count == 0);
}

bool Pager::count_on(const Signs& signs, size_t count, const WebClient& client, const Errand& errand) {
  // A page that is shorter than was asked for says nothing, since the server may have a limit of its own.
  is_done_ = count < last_count_ && !paging_.more;
  if (seen_.insert(signs.digest).second) return true;
  const std::string repeats =
      fmt::format("it repeats an earlier page, so the server seems to ignore \"{}\"",
                  abbreviate((paging_.offset ? paging_.offset : paging_.page).value().binding.name));
  // A server that heeds the size alone has more to give. Any other may have sent all that it has.
  if (paging_.more || (pages_ == 2 && size_ == static_cast<int64_t>(count)))
    throw client.failure(ErrorKind::BadData, repeats);
  warn(errand, client.failure(ErrorKind::BadData, repeats + "; the pages before it are taken for all"));
  is_done_ = true;
  return false;
}

bool Pager::ends_without_sign(size_t count) const {
  return pages_ == 1 && !is_size_wanted_ && size_ == static_cast<int64_t>(count) && !paging_.offset && !paging_.page &&
         !paging_.next && !paging_.more;
}

Page Pager::next(const Errand& errand) {
  const WebClient client = caller_.client_for(pages_ + 1, key_.shown);
  // Status 404 is how a server says that it has nothing for a key, or no page after one that was not full.
  const bool may_be_past_end = !link_ && !cursor_ && !paging_.more && static_cast<int64_t>(last_count_) < size_;
  const bool may_be_missing = pages_ == 0 ? !key_.shown.empty() : may_be_past_end;
  Column records(TypeId::Any);
  Signs signs;
  client.in_own_name(errand, [&] {
    client.read_json(
        request(), errand, [&](const HttpReply& reply, const JsonNode& root) { signs = read(reply, root, records); },
        may_be_missing ? WebClient::Missing::IsEmpty : WebClient::Missing::Fails);
  });
  const size_t count = records.size();
  ++pages_;
  records_ += count;
  if (signs.is_last) {
    is_done_ = true;
    if (ends_without_sign(count)) {
      warn(errand, client.failure(ErrorKind::BadData,
                                  "it is full, so there may be more rows, but paginate has no offset, page or next"));
    }
  } else if (signs.link || signs.cursor) {
    client.in_own_name(errand, [&] { follow(std::move(signs), count); });
  } else if (!count_on(signs, count, client, errand)) {
    records.resize(0);
  }
  last_count_ = count;
  return {pages_, share(std::move(records))};
}

}  // namespace weft::http
