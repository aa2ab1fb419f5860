#include "catalog/memory_rows.hpp"

#include <algorithm>
#include <atomic>

namespace weft {
namespace {

class MemoryRows final : public RowSource {
 public:
  MemoryRows(std::shared_ptr<const std::vector<Batch>> batches, const ReadContext& context)
      : batches_(std::move(batches)), batch_rows_(context.batch_rows) {
    for (const Batch& batch : *batches_) {
      const size_t most = context.whole_partitions ? batch.size : batch_rows_;
      for (size_t first = 0; first < batch.size; first += most)
        morsels_.push_back({&batch, first, std::min(first + most, batch.size)});
    }
  }

  size_t parallelism() const override { return morsels_.size(); }
  std::unique_ptr<Reader> reader() override { return std::make_unique<Cursor>(*this); }

 private:
  struct Morsel {
    const Batch* batch = nullptr;
    size_t first = 0;
    size_t end = 0;
  };

  class Cursor final : public Reader {
   public:
    explicit Cursor(MemoryRows& source) : source_(source) {}

    Poll poll(Batch& batch) override {
      if (rest_.first == rest_.end) {
        number_ = source_.claimed_++;
        if (number_ >= source_.morsels_.size()) return Poll::Done;
        rest_ = source_.morsels_[number_];
      }
      batch = rest_.batch->slice(rest_.first, std::min(source_.batch_rows_, rest_.end - rest_.first));
      rest_.first += batch.size;
      batch.position = {number_, rest_.first == rest_.end};
      return Poll::Rows;
    }

   private:
    MemoryRows& source_;
    size_t number_ = 0;
    Morsel rest_;
  };

  std::shared_ptr<const std::vector<Batch>> batches_;
  size_t batch_rows_;
  std::vector<Morsel> morsels_;
  std::atomic<size_t> claimed_ = 0;
};

}  // namespace

std::unique_ptr<RowSource> read_batches(std::shared_ptr<const std::vector<Batch>> batches, const ReadContext& context) {
  return std::make_unique<MemoryRows>(std::move(batches), context);
}

}  // namespace weft
