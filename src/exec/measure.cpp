#include "exec/measure.hpp"

namespace weft {
namespace {

/// Adds the time since it was last read to a measure. Any thread may read it.
class Stopwatch {
 public:
  void add_to(Measure& measure) {
    const int64_t reading = measure.ended = Measure::now();
    measure.nanoseconds += reading - last_.exchange(reading);
  }

 private:
  std::atomic<int64_t> last_ = Measure::now();
};

}  // namespace

Stream measured(Measure& measure, FunctionRef<Stream()> open) {
  const auto watch = std::make_shared<Stopwatch>();
  Stream stream = open().map([&measure, watch](Batch batch) {
    measure.rows += batch.size;
    watch->add_to(measure);
    return batch;
  });
  watch->add_to(measure);
  ++measure.runs;
  measure.unfinished += stream.segments.size();
  for (Stream::Segment& segment : stream.segments) {
    segment.on_end.emplace_back([&measure, watch] {
      --measure.unfinished;
      watch->add_to(measure);
    });
  }
  return stream;
}

}  // namespace weft
