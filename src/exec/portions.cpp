#include "exec/portions.hpp"

namespace weft {
namespace {

constexpr size_t kPortionBytes = 2 << 20;

size_t bytes_of(const Column& column, size_t row) {
  size_t bytes = sizeof(int64_t);
  if (column.type().physical() == Physical::String) {
    bytes += column.text(row).size();
  } else if (column.type().id() == TypeId::List) {
    const ListRef list = column.at<ListRef>(row);
    for (Row i = 0; i < list.size; ++i) bytes += bytes_of(column.child(), list.first + i);
  } else {
    for (size_t i = 0; i < column.type().fields().size(); ++i) bytes += bytes_of(column.child(i), row);
  }
  return bytes;
}

class Portions final : public Stage {
 public:
  void feed(Batch batch) override {
    batch_ = std::move(batch);
    next_ = 0;
    sizes_.assign(batch_.size, 0);
    for (const Vector& values : batch_.columns) {
      const bool is_text = values.type().physical() == Physical::String;
      for (size_t i = 0; is_text && i < batch_.size; ++i) sizes_[i] += values.column().text(values.row(i)).size();
      for (size_t i = 0; values.type().is_nested() && i < batch_.size; ++i)
        sizes_[i] += bytes_of(values.column(), values.row(i));
    }
  }

  std::optional<Batch> next() override {
    if (next_ >= batch_.size) return std::nullopt;
    const size_t first = next_;
    for (size_t bytes = 0; next_ < batch_.size && bytes < kPortionBytes; ++next_) bytes += sizes_[next_];
    if (next_ - first == batch_.size) return std::exchange(batch_, {});
    return batch_.slice(first, next_ - first);
  }

 private:
  Batch batch_;
  std::vector<size_t> sizes_;
  size_t next_ = 0;
};

}  // namespace

Stream in_portions(Stream rows) {
  return std::move(rows).then([] { return std::make_unique<Portions>(); });
}

}  // namespace weft
