#pragma once

#include <string>
#include <vector>

namespace weft::shell {

/// What was entered, now and in earlier runs. Several shells can share the file. It has an entry on each line, with
/// stars for secrets, and only its owner can read it.
class History {
 public:
  /// Reads the file that the environment names. Nothing throws: a file that is of no use is told of once.
  History();

  /// The oldest first.
  const std::vector<std::string>& entries() const { return entries_; }
  void add(std::string_view entry);

 private:
  void load();
  void save(std::string_view entry) const;
  void give_up(const std::exception& failure);

  std::string path_;  // empty if nothing is to be kept
  std::vector<std::string> entries_;
};

}  // namespace weft::shell
