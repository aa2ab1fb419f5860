// An integer is its own code, and a float's comes from its bits. Any other value is ranked among the own ones: with an
// odd code if it equals one, and an even code if it lies between two.
#include "exec/order_codes.hpp"

#include <bit>

#include "vector/compare.hpp"
#include "vector/sort.hpp"

namespace weft {
namespace {

int64_t code_of(double value) {
  if (std::isnan(value)) return INT64_MAX;
  const auto magnitude = std::bit_cast<int64_t>(std::abs(value));
  return value < 0 ? -magnitude : magnitude;
}

}  // namespace

OrderCodes::OrderCodes(ColumnPtr values, size_t size, bool is_reversed, const ExecContext& context)
    : values_(std::move(values)), size_(size), is_reversed_(is_reversed) {
  if (is_ranked())
    sorted_ = sorted_rows(std::array{SortColumn{values_.get()}}, size, context.cancel, &context.scheduler);
}

bool OrderCodes::is_ranked() const {
  const Physical physical = values_->type().physical();
  return physical != Physical::Int64 && physical != Physical::Float64;
}

Array<int64_t> OrderCodes::own() const {
  if (!is_ranked()) return of(*values_, size_);
  Array<int64_t> codes(size_);
  for (size_t place = 0, first = 0; place < size_; ++place) {
    if (compare_rows(*values_, sorted_[first], *values_, sorted_[place]) != 0) first = place;
    codes[sorted_[place]] = directed(static_cast<int64_t>((2 * first) + 1));
  }
  return codes;
}

Array<int64_t> OrderCodes::of(const Column& others, size_t size) const {
  Array<int64_t> codes(size);
  if (others.type().physical() == Physical::Int64) {
    for (size_t row = 0; row < size; ++row) codes[row] = directed(others.at<int64_t>(row));
  } else if (others.type().physical() == Physical::Float64) {
    for (size_t row = 0; row < size; ++row) codes[row] = directed(code_of(others.at<double>(row)));
  } else {
    for (size_t row = 0; row < size; ++row) {
      const auto compare = [&](Row own) { return compare_rows(*values_, own, others, row); };
      const Row* found = std::ranges::partition_point(sorted_, [&](Row own) { return compare(own) < 0; });
      codes[row] = directed((2 * (found - sorted_.begin())) + (found != sorted_.end() && compare(*found) == 0 ? 1 : 0));
    }
  }
  return codes;
}

}  // namespace weft
