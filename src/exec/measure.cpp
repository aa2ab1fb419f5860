#include "exec/measure.hpp"

#include <chrono>

namespace weft {
namespace {

/// Adds the time since it was last read to a total. Any thread may read it.
class Stopwatch {
 public:
  void add_to(std::atomic<int64_t>& total) {
    const int64_t reading = now();
    total += reading - last_.exchange(reading);
  }

 private:
  static int64_t now() { return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }

  std::atomic<int64_t> last_ = now();
};

}  // namespace

Stream measured(Measure& measure, FunctionRef<Stream()> open) {
  const auto watch = std::make_shared<Stopwatch>();
  Stream stream = open().map([&measure, watch](Batch batch) {
    measure.rows += batch.size;
    watch->add_to(measure.nanoseconds);
    return batch;
  });
  watch->add_to(measure.nanoseconds);
  ++measure.runs;
  measure.unfinished += stream.segments.size();
  for (Stream::Segment& segment : stream.segments) {
    segment.on_end.emplace_back([&measure, watch] {
      --measure.unfinished;
      watch->add_to(measure.nanoseconds);
    });
  }
  return stream;
}

}  // namespace weft
