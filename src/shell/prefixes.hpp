#pragma once

#include <map>
#include <string>
#include <vector>

namespace weft::shell {

/// The prefixes that SPARQL queries have declared, for those that come after them.
class Prefixes {
 public:
  struct Prologue {
    std::string base;
    bool is_all = false;  // no query follows it
  };
  Prologue learn(std::string_view query);

  /// The declarations of those that the query uses but does not declare.
  std::string missing_from(std::string_view query) const;
  /// Each with its colon.
  std::vector<std::string> names() const;

 private:
  std::map<std::string, std::string, std::less<>> iris_;
};

}  // namespace weft::shell
