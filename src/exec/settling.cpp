// A cycle is found as Brent does it: each round is compared with the last one whose number was a power of two.
#include "exec/settling.hpp"

#include <bit>

#include "algorithms/numbering.hpp"
#include "base/text.hpp"
#include "vector/compare.hpp"

namespace weft {

Settling::Settling(const Recursion& recursion, const ExprFactory& columns, const Batch& seed)
    : recursion_(recursion), columns_(columns), last_(indexed(seed)), marked_(last_) {}

std::shared_ptr<const Settling::Round> Settling::indexed(const Batch& rows) const {
  std::vector<ColumnPtr> columns;
  for (const Vector& column : rows.columns) columns.push_back(column.flat());
  std::vector<ColumnPtr> keys;
  for (const size_t key : recursion_.until ? recursion_.until->keys : std::vector<size_t>())
    keys.push_back(columns[key]);
  if (keys.empty()) keys = columns;
  std::vector<Type> types;
  for (const ColumnPtr& key : keys) types.push_back(key->type());

  Round round{columns, rows.size, keys, KeyTable(types), Selection(rows.size, KeyTable::kAbsent), rounds_};
  const Selection numbers = round.table.insert(keys, rows.size);
  for (Row row = 0; row < rows.size; ++row) {
    if (std::exchange(round.rows[numbers[row]], row) == KeyTable::kAbsent) continue;
    const auto spell = [&](size_t key) {
      return fmt::format("{} = {}", columns_.name_of(recursion_.columns[key].id), shown(*columns[key], row));
    };
    throw error(ErrorKind::InvalidValue, "in round {} of \"{}\" the key is not unique: two rows have {}", rounds_,
                recursion_.name, join(recursion_.until.value().keys, " and ", spell))
        .at(recursion_.span);
  }
  return std::make_shared<const Round>(std::move(round));
}

bool Settling::match(const Round& earlier, const Round& later, FunctionRef<bool(Row, Row)> agree) {
  if (earlier.size != later.size) return false;
  const Selection numbers = earlier.table.find(later.keys, later.size);
  for (Row row = 0; row < later.size; ++row) {
    if (numbers[row] == KeyTable::kAbsent || !agree(earlier.rows[numbers[row]], row)) return false;
  }
  return true;
}

bool Settling::are_equal(const Round& earlier, const Round& later) {
  return match(earlier, later, [&](Row before, Row after) {
    return std::ranges::equal(earlier.columns, later.columns, [&](const ColumnPtr& a, const ColumnPtr& b) {
      return compare_rows(*a, before, *b, after) == 0;
    });
  });
}

bool Settling::is_within_tolerance(const Round& later) const {
  const Convergence& until = recursion_.until.value();
  return match(*last_, later, [&](Row before, Row after) {
    return std::ranges::all_of(until.watched, [&](size_t column) {
      const Column& a = *last_->columns[column];
      const Column& b = *later.columns[column];
      if (a.is_null(before) || b.is_null(after)) return a.is_null(before) == b.is_null(after);
      Numeric change;
      return subtract(b.number(after), a.number(before), change) == Fault::None && !(until.tolerance < change) &&
             !(until.tolerance < -change);
    });
  });
}

bool Settling::ends_with(const Batch& rows) {
  ++rounds_;
  std::shared_ptr<const Round> round = indexed(rows);
  // With a fixed number of rounds, all those after one that changes nothing would do the same.
  if (recursion_.until ? is_within_tolerance(*round) : are_equal(*last_, *round)) return true;
  if (recursion_.until && are_equal(*marked_, *round))
    throw failure(fmt::format(": its rounds go in a cycle of period {}", rounds_ - marked_->number));
  last_ = std::move(round);
  if (std::has_single_bit(rounds_)) marked_ = last_;
  return false;
}

void Settling::check_last_round() const {
  if (recursion_.until) throw failure(fmt::format(" within {} rounds", recursion_.most_steps));
}

Error Settling::failure(std::string_view how) const {
  return error(ErrorKind::LimitExceeded, "the iteration \"{}\" does not converge{}", recursion_.name, how)
      .at(recursion_.span);
}

}  // namespace weft
