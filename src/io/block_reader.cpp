#include "io/block_reader.hpp"

#include <simdjson.h>

#include "base/text.hpp"

namespace weft {
namespace {

/// Room before a block's own bytes, where the usual left-over fits without moving them.
constexpr size_t kHeadroom = 4096;
constexpr size_t kWorthARequest = 4 << 20;

Block allocate(size_t size, uint64_t offset) {
  auto memory = std::make_shared<Allocation>(Block::kPadding + kHeadroom + size + Block::kPadding);
  char* text = memory->data() + Block::kPadding + kHeadroom;
  std::memset(text + size, 0, Block::kPadding);
  return {.memory = std::move(memory), .text = {text, size}, .offset = offset};
}

char* writable(const Block& block) { return block.memory->data() + (block.text.data() - block.memory->data()); }

void prepend(Block& block, std::string_view bytes) {
  if (bytes.size() > kHeadroom) {
    Block larger = allocate(bytes.size() + block.text.size(), 0);
    std::memcpy(writable(larger) + bytes.size(), block.text.data(), block.text.size());
    block.memory = larger.memory;
    block.text = larger.text.substr(bytes.size());
  }
  block.text = {block.text.data() - bytes.size(), block.text.size() + bytes.size()};
  block.offset -= bytes.size();
  std::memcpy(writable(block), bytes.data(), bytes.size());
}

}  // namespace

Block Block::of(std::string_view text, uint64_t offset) {
  Block block = allocate(text.size(), offset);
  std::memcpy(writable(block), text.data(), text.size());
  return block;
}

BlockReader::BlockReader(std::shared_ptr<const InputFile> file, ByteRange range, WholeRecords whole_records,
                         std::string too_long, size_t block_bytes)
    : file_(std::move(file)),
      range_{std::min(range.start, range.end), range.end},
      whole_records_(std::move(whole_records)),
      too_long_(std::move(too_long)),
      block_bytes_(file_->is_remote() ? std::max(block_bytes, kWorthARequest) : block_bytes),
      block_count_(std::max<size_t>(1, (range_.end - range_.start + block_bytes_ - 1) / block_bytes_)) {}

std::optional<uint64_t> BlockReader::claim() {
  const uint64_t number = claimed_++;
  return number < block_count_ ? std::optional(number) : std::nullopt;
}

std::optional<Block> BlockReader::next() {
  const std::optional<uint64_t> number = claim();
  return number ? std::optional(take(*number)) : std::nullopt;
}

Block BlockReader::take(uint64_t number) {
  Block block;
  try {
    block = read(number);
    take_turn(block);
  } catch (...) {
    const std::lock_guard lock(mutex_);
    if (!failure_) failure_ = std::current_exception();
    turn_passed_.notify_all();
    throw;
  }
  check_encoding(block);
  return block;
}

Block BlockReader::read(uint64_t number) const {
  const uint64_t offset = range_.start + (number * block_bytes_);
  Block block = allocate(std::min<uint64_t>(block_bytes_, range_.end - offset), offset);
  block.number = number;
  block.is_last = number + 1 == block_count_;
  file_->read(offset, {writable(block), block.text.size()});
  return block;
}

void BlockReader::take_turn(Block& block) {
  std::unique_lock lock(mutex_);
  turn_passed_.wait(lock, [&] { return failure_ || turn_ == block.number; });
  if (failure_) std::rethrow_exception(failure_);

  // A long record is looked at only as often as it has grown by half, so that it takes linear time.
  if (!block.is_last && left_over_.size() + block.text.size() < next_look_) {
    left_over_ += std::exchange(block.text, block.text.substr(block.text.size()));
  } else {
    prepend(block, left_over_);
    const size_t whole = block.is_last ? block.text.size() : whole_records_(block.text);
    left_over_ = block.text.substr(whole);
    block.text = block.text.substr(0, whole);
    next_look_ = std::min(left_over_.size() / 2 * 3, kLongestRecord);
    if (left_over_.size() > kLongestRecord) {
      const Error failure =
          error(ErrorKind::LimitExceeded, "this record is longer than {} MiB: {}", kLongestRecord >> 20U, too_long_);
      throw file_->locate(failure, block.offset + whole);
    }
  }
  ++turn_;
  turn_passed_.notify_all();
}

void BlockReader::check_encoding(const Block& block) const {
  if (simdjson::validate_utf8(block.text.data(), block.text.size())) return;
  throw not_utf8(*file_, block.offset + find_invalid_utf8(block.text));
}

Error not_utf8(const InputFile& file, uint64_t offset) {
  return file.locate(error(ErrorKind::BadData, "these bytes are not valid UTF-8"), offset)
      .hint("name the file's encoding with an option, such as encoding => 'windows-1252'");
}

uint64_t text_start(const InputFile& file) { return file.read(0, 3) == "\xEF\xBB\xBF" ? 3 : 0; }

}  // namespace weft
