#include "formats/parquet/pages.hpp"

#include "formats/parquet/bits.hpp"
#include "formats/parquet/codecs.hpp"
#include "formats/parquet/damage.hpp"

namespace weft::parquet {
namespace {

/// Early versions of parquet-mr left the dictionary's header out of a chunk's size.
constexpr uint64_t kSlack = 100;
/// A larger page is believed only if its chunk is said to be as large.
constexpr int64_t kOrdinaryPage = 16 << 20;

}  // namespace

void PageReader::open(const ColumnMetaData& chunk) {
  chunk_ = &chunk;
  next_ = static_cast<uint64_t>(chunk.start());
  end_ = next_ + static_cast<uint64_t>(chunk.compressed_size);
  header_ = {};
}

std::optional<uint64_t> PageReader::jump_to_row(uint64_t row) {
  if (!guide_ || guide_->pages.empty()) return std::nullopt;
  const PageLocation& page =
      *std::prev(std::ranges::upper_bound(guide_->pages, static_cast<int64_t>(row), {}, &PageLocation::first_row));
  if (static_cast<uint64_t>(page.offset) < next_) return std::nullopt;
  jump(static_cast<uint64_t>(page.offset));
  return page.first_row;
}

/// Hopping from header to header on a server pays only over large pages.
size_t PageReader::read_ahead() const {
  constexpr int32_t kWorthATrip = 64 << 10;
  if (!input_.is_remote()) return 8 << 10;
  if (!guide_ || !guide_->is_sparse) return 4 << 20;
  const bool has_small_pages = (header_.data || header_.data_v2) && header_.compressed_size < kWorthATrip;
  return has_small_pages && guide_->pages.empty() ? 4 * kWorthATrip : 512;
}

std::string_view PageReader::fetch(uint64_t offset, size_t size) {
  std::string_view held = window_.from(offset);
  if (guide_ && held.size() < size) {
    const auto after = std::ranges::upper_bound(guide_->fetched, offset, {}, &Extent::offset);
    const std::string_view fetched = after == guide_->fetched.begin() ? "" : std::prev(after)->from(offset);
    if (fetched.size() > held.size()) held = fetched;
  }
  if (held.size() >= size) return held;

  const size_t wanted = std::max(offset + size, std::min(offset + size + read_ahead(), end_)) - offset;
  Array<char>& bytes = window_.bytes;
  Array<char> outgrown;  // which `held` may point into
  if (wanted > bytes.bytes()) outgrown = std::exchange(bytes, Array<char>(wanted + (wanted / 16)));
  if (!held.empty()) std::memmove(bytes.data(), held.data(), held.size());
  window_.offset = offset;
  bytes.resize(held.size());
  input_.read(offset + held.size(), {bytes.end(), wanted - held.size()});
  bytes.resize(wanted);
  return {bytes.data(), wanted};
}

const PageHeader& PageReader::next() {
  if (next_ >= end_) throw damage("a column chunk ends before its rows do");
  const uint64_t limit = std::min(end_ + kSlack, input_.size());
  offset_ = next_;
  // Only decoding a header tells how long it is.
  for (size_t wanted = 1;;) {
    const std::string_view bytes = fetch(next_, wanted).substr(0, limit - next_);
    std::string_view rest = bytes;
    if (const std::optional<PageHeader> header = take_message<PageHeader>(rest)) {
      header_ = *header;
      next_ += bytes.size() - rest.size();
      break;
    }
    if (bytes.size() == limit - next_) throw damage("a page's header ends early");
    wanted = std::min<size_t>(2 * bytes.size(), limit - next_);
  }
  if (header_.compressed_size < 0 || next_ + static_cast<uint64_t>(header_.compressed_size) > limit)
    throw damage(fmt::format("a page claims {} bytes, which its column chunk does not have", header_.compressed_size));
  next_ += static_cast<uint64_t>(header_.compressed_size);
  return header_;
}

Page PageReader::load(bool reads_from_front) {
  // The second version of data pages leaves the levels uncompressed, and perhaps the values too.
  Codec codec = chunk_->codec;
  size_t levels = 0;
  if (header_.type == PageType::DataV2 && header_.data_v2) {
    const DataPageHeaderV2& page = *header_.data_v2;
    levels = size_t{static_cast<uint32_t>(page.repetition_size)} + static_cast<uint32_t>(page.definition_size);
    if (!page.is_compressed.value_or(true)) codec = Codec::None;
  }
  const auto stored_size = static_cast<size_t>(header_.compressed_size);
  const auto full_size = static_cast<size_t>(header_.uncompressed_size);
  if (header_.uncompressed_size < 0 || header_.uncompressed_size > std::max(chunk_->uncompressed_size, kOrdinaryPage) ||
      levels > std::min(full_size, stored_size) || !can_expand(codec, stored_size - levels, full_size - levels))
    throw damage(fmt::format("a page of {} bytes claims to hold {}", stored_size, header_.uncompressed_size));

  const bool is_cut = reads_from_front && full_size - levels > glimpse_ && can_expand_front(codec);
  const size_t size = is_cut ? levels + glimpse_ : full_size;
  const size_t needed = is_cut ? std::min(stored_size, levels + most_for_front(codec, glimpse_)) : stored_size;
  const std::string_view stored = fetch(next_ - stored_size, needed).substr(0, needed);
  if (header_.crc && !is_cut && static_cast<uint32_t>(*header_.crc) != checksum(stored))
    throw damage("a page does not match its checksum");

  if (memory_.use_count() != 1 || memory_->size() < size + kPadding) {
    memory_.reset();
    memory_ = std::make_shared<Allocation>(size + (size / 16) + kPadding);
  }
  std::shared_ptr(memory_).reset();  // which, unlike `use_count`, orders this after the thread that let go of it last
  char* bytes = memory_->data();
  stored.copy(bytes, levels);
  decompress(codec, stored.substr(levels), full_size - levels, {bytes + levels, size - levels});
  std::memset(bytes + size, 0, kPadding);
  return {{bytes, size}, memory_};
}

}  // namespace weft::parquet
