#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sources/http/caller.hpp"
#include "sources/web/page_trail.hpp"
#include "vector/column.hpp"

namespace weft::http {

/// One value for each input that has one.
struct Key {
  std::vector<Argument> arguments;
  std::vector<ColumnPtr> values;  // by column, and null for one without
  std::string shown;              // the values that the query gave, as in `id = 7`
};

struct Page {
  size_t number;
  ColumnPtr records;  // of type ANY
};

/// Walks through the pages for one key. A copy goes on from the same place.
class Pager {
 public:
  /// `size` is the page size to ask for in place of the declared one.
  Pager(const Caller& caller, Key key, std::optional<int64_t> size);

  bool is_done() const { return is_done_; }
  Page next(const Errand& errand);

 private:
  /// What a reply says about the page after it.
  struct Signs {
    std::optional<std::string> link;
    std::optional<Argument> cursor;
    bool is_last = true;
    uint64_t digest = 0;  // of its records
  };

  HttpRequest request() const;
  Signs read(const HttpReply& reply, const JsonNode& root, Column& records) const;
  void follow(Signs signs, size_t count);
  /// For offsets and page numbers. False if the page only repeats an earlier one.
  bool count_on(const Signs& signs, size_t count, const WebClient& client, const Errand& errand);
  /// Whether this is a full page, with no way to ask for another.
  bool ends_without_sign(size_t count) const;

  const Caller& caller_;
  const Paging& paging_ = caller_.api().paging;
  Key key_;
  std::optional<int64_t> size_;
  bool is_size_wanted_ = false;  // by the query, which reads no more than that
  size_t pages_ = 0;
  size_t records_ = 0;
  size_t last_count_ = 0;
  std::optional<std::string> link_;
  std::optional<Argument> cursor_;
  PageTrail trail_;
  std::set<uint64_t> seen_;  // hashes of the pages that were asked for by number
  bool is_done_ = false;
};

}  // namespace weft::http
