#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>

#include "base/memory.hpp"
#include "io/file.hpp"

namespace weft {

struct ByteRange {
  uint64_t start;
  uint64_t end;
};

/// Whole records of a text file, in valid UTF-8.
struct Block {
  /// The bytes before and after `text` that may be read, so that parsers can load whole words.
  static constexpr size_t kPadding = 64;

  std::shared_ptr<Allocation> memory;
  std::string_view text;
  uint64_t offset = 0;  // of `text` in the file
  uint64_t number = 0;
  bool is_last = false;

  /// A copy of `text`, padded.
  static Block of(std::string_view text, uint64_t offset);
  uint64_t offset_of(const char* byte) const { return offset + static_cast<uint64_t>(byte - text.data()); }
};

/// Cuts a text file into blocks of whole records, for many threads at once.
///
/// Only a pass from the start can tell a line end from one inside quotes. So threads read their bytes side by side,
/// and then take turns at a quick search for the last record's end, each handing what is left over to the next.
class BlockReader {
 public:
  static constexpr size_t kBlockBytes = 256 << 10;
  static constexpr size_t kLongestRecord = 64 << 20;

  /// Given text that starts at a record, says how many of its bytes are whole records.
  using WholeRecords = std::function<size_t(std::string_view)>;

  /// `too_long` tells the user why a record might not end.
  BlockReader(std::shared_ptr<const InputFile> file, ByteRange range, WholeRecords whole_records, std::string too_long,
              size_t block_bytes = kBlockBytes);

  size_t block_count() const { return block_count_; }
  /// The share of the blocks that have been cut.
  double progress() const { return static_cast<double>(turn_) / static_cast<double>(block_count_); }

  /// The number of a block that no thread has yet. The caller must `take` it, since the later ones wait for that.
  std::optional<uint64_t> claim();
  /// A block may be empty. The last one holds all that remains, whole or not.
  Block take(uint64_t number);
  /// Both steps at once.
  std::optional<Block> next();

 private:
  Block read(uint64_t number) const;
  void take_turn(Block& block);
  void check_encoding(const Block& block) const;

  std::shared_ptr<const InputFile> file_;
  ByteRange range_;
  WholeRecords whole_records_;
  std::string too_long_;
  size_t block_bytes_;
  size_t block_count_;
  std::atomic<uint64_t> claimed_ = 0;

  std::mutex mutex_;
  std::condition_variable turn_passed_;
  std::atomic<uint64_t> turn_ = 0;
  std::exception_ptr failure_;
  std::string left_over_;
  size_t next_look_ = 0;  // the size of that at which its end is looked for again
};

Error not_utf8(const InputFile& file, uint64_t offset);

/// Where a text file's content starts, after any byte order mark.
uint64_t text_start(const InputFile& file);

}  // namespace weft
