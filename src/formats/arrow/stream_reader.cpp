#include "formats/arrow/stream_reader.hpp"

#include <numeric>
#include <system_error>

#include "base/text.hpp"
#include "formats/arrow/import.hpp"
#include "formats/arrow/slots.hpp"

namespace weft::arrow {

StreamReader::StreamReader(Owned<ArrowArrayStream> stream) : stream_(std::move(stream)) {
  if (!stream_) throw Error(ErrorKind::BadData, "the Arrow stream has been released");
  ArrowSchema schema{};
  check(stream_->get_schema(stream_.get(), &schema));
  adopt(*Owned(schema));
}

StreamReader::StreamReader(const ArrowSchema& schema, Owned<ArrowArray> batch) : array_(std::move(batch)) {
  if (!array_) throw Error(ErrorKind::BadData, "the Arrow array has been released");
  adopt(schema);
}

void StreamReader::adopt(const ArrowSchema& schema) {
  layout_ = layout_of(schema);
  columns_.resize(layout_.children.size());
  std::iota(columns_.begin(), columns_.end(), 0);
}

Schema StreamReader::schema() const { return {layout_.plain.fields().begin(), layout_.plain.fields().end()}; }

void StreamReader::check(int status) {
  if (status == 0) return;
  const char* reason = stream_->get_last_error ? stream_->get_last_error(stream_.get()) : nullptr;
  throw error(ErrorKind::Source, "the Arrow stream failed: {}",
              reason ? abbreviate(reason, 1000) : std::generic_category().message(status));
}

std::optional<Batch> StreamReader::next(size_t most_rows) {
  if (!array_ && stream_) {
    ArrowArray array{};
    check(stream_->get_next(stream_.get(), &array));
    array_ = Owned(array);
    position_ = 0;
    if (!array_) stream_ = {};
  }
  if (!array_) return std::nullopt;
  require_sound(array_->length >= 0, "its length is negative");
  const size_t count = std::min(static_cast<size_t>(array_->length - position_), most_rows);
  Batch batch = import_batch(layout_, *array_, columns_, position_, count);
  position_ += static_cast<int64_t>(count);
  if (position_ == array_->length) array_ = {};
  return batch;
}

}  // namespace weft::arrow
