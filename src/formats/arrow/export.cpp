#include "formats/arrow/export.hpp"

#include "base/text.hpp"
#include "formats/arrow/array_builder.hpp"
#include "formats/arrow/decimal256.hpp"
#include "formats/arrow/stand_in.hpp"
#include "formats/arrow/units.hpp"
#include "types/scalar_text.hpp"
#include "vector/value_text.hpp"

namespace weft::arrow {
namespace {

/// Where the values are from, and how they are wanted.
struct Order {
  std::string_view column;
  NumericForm numeric;
};

Owned<ArrowArray> export_rows(const Column& values, Rows rows, const Order& order);

/// One array's work. Each conversion is the logic for one value, which clears `fits` rather than branch.
class Exporter {
 public:
  Exporter(const Column& values, Rows rows, const Order& order)
      : values_(values), rows_(rows), order_(order), array_(rows.size()) {}

  Owned<ArrowArray> run() {
    const bool* nulls = values_.nulls();
    nulls ? array_.add_validity([&](size_t i) { return !nulls[rows_[i]]; }) : array_.add_no_validity();
    add_values();
    return array_.finish();
  }

 private:
  void add_values() {
    const Type& type = values_.type();
    switch (type.id()) {
      case TypeId::Boolean: return void(array_.add_bits([&](size_t i) { return values_.at<bool>(rows_[i]); }));
      case TypeId::SmallInt: return narrow<int64_t, int16_t>();
      case TypeId::Integer: return narrow<int64_t, int32_t>();
      case TypeId::BigInt: return narrow<int64_t, int64_t>();
      case TypeId::Real: return narrow<double, float>();
      case TypeId::Double: return narrow<double, double>();
      case TypeId::Decimal: return type.physical() == Physical::Int64 ? decimals<int64_t>() : decimals<Int128>();
      case TypeId::Numeric:
        return map<Numeric>([](const Numeric& value, bool& fits) {
          const std::optional<Decimal256> digits = Decimal256::of(value);
          fits &= digits.has_value();
          return digits.value_or(Decimal256());
        });
      case TypeId::Date: return instants<int32_t>(kUnixEpochDay);
      case TypeId::Timestamp:
      case TypeId::TimestampTz: return instants<int64_t>(kUnixEpochDay * kMicrosPerDay);
      case TypeId::Time:
        return map<int64_t>([](int64_t micros, bool& fits) {
          fits &= micros < kMicrosPerDay;
          return micros;
        });
      case TypeId::Interval:
        return map<Interval>([](const Interval& value, bool& fits) {
          MonthsDaysNanos parts{value.months, value.days};
          fits &= !__builtin_mul_overflow(value.micros, kNanosPerMicro, &parts.nanos);
          return parts;
        });
      case TypeId::Uuid:
        return map<Int128>([](Int128 value, bool&) {
          return byte_swapped(static_cast<UInt128>(uuid_from_bits(static_cast<UInt128>(value))));
        });
      case TypeId::List: return lists();
      case TypeId::Struct:
        for (size_t i = 0; i < type.fields().size(); ++i)
          array_.add_child(export_rows(values_.child(i), rows_, order_));
        return;
      default: return strings();
    }
  }

  template <class Value>
  void map(const auto& convert) {
    bool fits = true;
    const Value* __restrict in = values_.values<Value>();
    auto* __restrict out = array_.add_buffer<decltype(convert(*in, fits))>(rows_.size());
    const Rows rows = rows_;
    for (size_t i = 0; i < rows.size(); ++i) out[i] = convert(in[rows[i]], fits);
    for (size_t i = 0; !fits && i < rows.size(); ++i) {
      bool is_fine = true;
      convert(in[rows[i]], is_fine);
      if (!is_fine) throw misfit(rows[i]);
    }
  }

  Error misfit(Row row) const {
    const Type& type = values_.type();
    return error(ErrorKind::InvalidValue, "column \"{}\" holds the {} {}, which Arrow's type for it cannot",
                 printable(order_.column), type.name(), describe_value(values_, row))
        .hint(type == TypeId::Numeric ? "round or cast the column, or set arrow-numeric to double or text"
                                      : "cast the column to another type, such as text");
  }

  template <class Value, class Stored>
  void narrow() {
    map<Value>([](Value value, bool&) { return static_cast<Stored>(value); });
  }

  template <class Digits>
  void decimals() {
    map<Digits>([](Digits digits, bool& fits) {
      fits &= digits != kDecimalNaN<Digits>;
      return Int128{digits};
    });
  }

  template <class Stored>
  void instants(int64_t epoch) {
    map<int64_t>([=](int64_t value, bool& fits) {
      Stored since_epoch = 0;
      fits &= !__builtin_sub_overflow(value, epoch, &since_epoch) && is_finite_instant(value);
      return since_epoch;
    });
  }

  /// Where each row's bytes or elements start, and where the last ends. Returns that end.
  size_t add_offsets(const auto& size_of) {
    auto* offsets = array_.add_buffer<int32_t>(rows_.size() + 1);
    size_t end = 0;
    offsets[0] = 0;
    for (size_t i = 0; i < rows_.size(); ++i) offsets[i + 1] = static_cast<int32_t>(end += size_of(rows_[i]));
    if (end <= INT32_MAX) return end;
    throw error(ErrorKind::LimitExceeded, "the values of column \"{}\" in one batch take more than Arrow's 2 GiB",
                printable(order_.column))
        .hint("set batch-rows to fewer");
  }

  void strings() {
    const StringRef* texts = values_.values<StringRef>();
    char* out = array_.add_buffer<char>(add_offsets([&](Row row) { return texts[row].size(); }) + StringRef::kInline);
    for (const Row row : rows_) {
      const std::string_view text = texts[row].view();
      // A copy of fixed size needs no call.
      texts[row].is_inline() ? std::memcpy(out, text.data(), StringRef::kInline)
                             : std::memcpy(out, text.data(), text.size());
      out += text.size();
    }
  }

  void lists() {
    const ListRef* lists = values_.values<ListRef>();
    Selection elements(add_offsets([&](Row row) { return lists[row].size; }));
    for (Row* next = elements.data(); const Row row : rows_) {
      for (Row i = 0; i < lists[row].size; ++i) *next++ = lists[row].first + i;
    }
    array_.add_child(export_rows(values_.child(), elements, order_));
  }

  const Column& values_;
  Rows rows_;
  const Order& order_;
  ArrayBuilder array_;
};

Owned<ArrowArray> export_rows(const Column& values, Rows rows, const Order& order) {
  const Type plain = plain_type(values.type(), order.numeric);
  if (plain == values.type()) return Exporter(values, rows, order).run();
  return Exporter(to_plain(values, rows, plain), consecutive_rows(0, rows.size()), order).run();
}

}  // namespace

Owned<ArrowArray> export_column(const Column& column) {
  return export_rows(column, consecutive_rows(0, column.size()), {"", NumericForm::Decimal});
}

Owned<ArrowArray> export_batch(const Schema& schema, const Batch& batch, NumericForm numeric) {
  ArrayBuilder array(batch.size);
  array.add_no_validity();
  const Selection all = consecutive_rows(0, batch.size);
  for (size_t i = 0; i < schema.size(); ++i)
    array.add_child(export_rows(*batch.columns[i].flat(), all, {schema[i].name, numeric}));
  return array.finish();
}

}  // namespace weft::arrow
