#include "exec/pipeline.hpp"

#include <atomic>

#include "catalog/memory_rows.hpp"

namespace weft {
namespace {

class MapStage final : public Stage {
 public:
  explicit MapStage(std::shared_ptr<const std::function<Batch(Batch)>> transform) : transform_(std::move(transform)) {}

  void feed(Batch batch) override { output_ = (*transform_)(std::move(batch)); }
  std::optional<Batch> next() override { return std::exchange(output_, std::nullopt); }

 private:
  std::shared_ptr<const std::function<Batch(Batch)>> transform_;
  std::optional<Batch> output_;
};

}  // namespace

Stream Stream::of(std::vector<Batch> batches) {
  return from([shared = std::make_shared<const std::vector<Batch>>(std::move(batches))](const ReadContext& context) {
    return read_batches(shared, context);
  });
}

Stream Stream::then(const StageFactory& stage) && {
  for (Segment& segment : segments) segment.stages.push_back(stage);
  return std::move(*this);
}

Stream Stream::map(std::function<Batch(Batch)> transform) && {
  return std::move(*this).then([shared = std::make_shared<const std::function<Batch(Batch)>>(std::move(transform))] {
    return std::make_unique<MapStage>(shared);
  });
}

Stream Stream::narrow(const ColumnSet& from, const ColumnSet& to) && {
  if (from == to) return std::move(*this);
  return std::move(*this).map([from, to](const Batch& batch) { return pick_columns(batch, from, to); });
}

Stream Stream::followed_by(Stream other) && {
  std::ranges::move(other.segments, std::back_inserter(segments));
  return std::move(*this);
}

Batch pick_columns(const Batch& batch, const ColumnSet& layout, const ColumnSet& wanted) {
  Batch picked{.size = batch.size, .position = batch.position};
  picked.columns.reserve(wanted.size());
  for (const ColumnId id : wanted) picked.columns.push_back(batch.columns[layout.position_of(id)]);
  return picked;
}

}  // namespace weft
