#include "formats/parquet/convert.hpp"

#include <gmp.h>

#include "base/wide.hpp"
#include "formats/parquet/bits.hpp"
#include "formats/parquet/damage.hpp"
#include "types/half.hpp"
#include "types/json.hpp"
#include "types/scalar_text.hpp"

namespace weft::parquet {
namespace {

constexpr int64_t kUnixEpochMicros = kUnixEpochDay * kMicrosPerDay;

Int128 from_big_endian(std::string_view bytes, bool& fits) {
  const char sign = !bytes.empty() && static_cast<int8_t>(bytes[0]) < 0 ? '\xFF' : '\0';
  for (; bytes.size() > sizeof(Int128); bytes.remove_prefix(1)) fits &= bytes[0] == sign;
  std::array<char, sizeof(Int128)> full;
  full.fill(sign);
  bytes.copy(full.end() - bytes.size(), bytes.size());
  const auto value = static_cast<Int128>((UInt128{__builtin_bswap64(load<uint64_t>(full.data()))} << 64U) |
                                         __builtin_bswap64(load<uint64_t>(full.data() + 8)));
  fits &= (value < 0) == (sign != 0);
  return value;
}

/// The same without a copy, for 1 to 16 bytes that have padding behind them.
Int128 from_padded_big_endian(const char* bytes, size_t size) {
  const UInt128 bits =
      (UInt128{__builtin_bswap64(load<uint64_t>(bytes))} << 64U) | __builtin_bswap64(load<uint64_t>(bytes + 8));
  return static_cast<Int128>(bits) >> (8 * (sizeof(Int128) - size));
}

/// Such a column is declared with more than 38 digits, but its values seldom have them.
Numeric wide_decimal(std::string_view bytes, int scale, bool& fits) {
  constexpr size_t kLongest = 512;
  Numeric value;
  fits &= bytes.size() <= kLongest;
  if (!fits || bytes.empty()) return value;
  const bool is_negative = static_cast<int8_t>(bytes[0]) < 0;
  std::string magnitude(bytes);
  for (char& byte : magnitude) byte = is_negative ? static_cast<char>(~byte) : byte;
  std::array<char, 3 * kLongest> digits;
  mpz_t number;
  mpz_init(number);
  mpz_import(number, magnitude.size(), 1, 1, 0, 0, magnitude.data());
  if (is_negative) mpz_com(number, number);
  mpz_get_str(digits.data(), 10, number);
  mpz_clear(number);
  fits &= parse_numeric(fmt::format("{}e-{}", digits.data(), scale), value) == Fault::None;
  return value;
}

/// One call's work. Each conversion is the logic for one value, which clears `fits` rather than branch.
class Converter {
 public:
  Converter(const Format& format, const StoredValues& values, const Picks& picks, Column& out)
      : format_(format), values_(values), picks_(picks), out_(out), type_(out.type()), first_(out.size()) {
    out.resize(first_ + picks.size);
  }

  /// False if a value does not fit.
  bool run() {
    switch (format_.storage) {
      case Storage::Boolean: return map<uint8_t>([](uint8_t flag, bool&) { return flag != 0; });
      case Storage::Int32: return format_.is_unsigned ? integers<uint32_t>() : integers<int32_t>();
      case Storage::Int64:
        if (format_.is_unsigned) return map<uint64_t>([](uint64_t value, bool&) { return Int128{value}; });
        return integers<int64_t>();
      case Storage::Int96: return julian_timestamps();
      case Storage::Float: return map<float>([](float value, bool&) { return double{value}; });
      case Storage::Double: return map<double>([](double value, bool&) { return value; });
      case Storage::ByteArray: return byte_arrays();
      case Storage::FixedBytes: return fixed_bytes();
    }
    unreachable("physical type");
  }

 private:
  bool map_bytes(auto width, const auto& convert) {
    bool fits = true;
    const char* __restrict in = values_.data;
    auto* __restrict out = out_.values<decltype(convert(in, fits))>() + first_;
    const Picks picks = picks_;
    if (picks.is_all()) {
      for (size_t i = 0; i < picks.size; ++i) out[i] = convert(in + (i * width), fits);
    } else {
      for (size_t i = 0; i < picks.size; ++i) out[i] = convert(in + (picks[i] * width), fits);
    }
    return fits;
  }

  template <class Stored>
  bool map(const auto& convert) {
    const auto loop = [&] {
      return map_bytes(std::integral_constant<size_t, sizeof(Stored)>(),
                       [=](const char* bytes, bool& fits) { return convert(load<Stored>(bytes), fits); });
    };
    if constexpr (std::is_arithmetic_v<Stored>) return widest(loop);
    return loop();
  }

  /// Kernels rely on a type's range, so it is checked.
  template <class Stored>
  bool within(int64_t least, int64_t greatest) {
    return map<Stored>([=](int64_t value, bool& fits) {
      fits &= static_cast<uint64_t>(value) - static_cast<uint64_t>(least) <= static_cast<uint64_t>(greatest - least);
      return value;
    });
  }

  template <class Stored>
  bool integers() {
    switch (type_.id()) {
      case TypeId::SmallInt: return within<Stored>(INT16_MIN, INT16_MAX);
      case TypeId::Integer:
        if (!std::is_same_v<Stored, int32_t>) return within<Stored>(INT32_MIN, INT32_MAX);
        [[fallthrough]];
      case TypeId::BigInt: return map<Stored>([](int64_t value, bool&) { return value; });
      case TypeId::Decimal: {
        if (type_.physical() == Physical::Int128) return map<Stored>([](Stored value, bool&) { return Int128{value}; });
        const auto greatest = static_cast<int64_t>(power_of_ten(type_.precision()) - 1);
        return within<Stored>(-greatest, greatest);
      }
      case TypeId::Date: return dates();
      default:
        if (format_.ticks_per_second == 1000) return times<Stored, 1000, 1>();
        return format_.ticks_per_second == kMicrosPerSecond ? times<Stored, 1, 1>() : times<Stored, 1, 1000>();
    }
  }

  /// DuckDB writes the infinities as the greatest integer and its negative.
  bool dates() {
    const bool are_finite = map<int32_t>([](int32_t days, bool& fits) {
      fits &= is_valid_date(days + kUnixEpochDay);
      return days + kUnixEpochDay;
    });
    if (are_finite) return true;
    return map<int32_t>([](int32_t days, bool& fits) {
      const int64_t day = days + kUnixEpochDay;
      if (is_valid_date(day)) return day;
      fits &= days == INT32_MAX || days == -INT32_MAX;
      return days > 0 ? kForever : kForeverAgo;
    });
  }

  template <class Stored, int64_t kFactor, int64_t kDivisor>
  bool times() {
    if (type_ == TypeId::Time) {
      return map<Stored>([](int64_t ticks, bool& fits) {
        const Int128 micros = Int128{floor_div(ticks, kDivisor)} * kFactor;
        fits &= micros >= 0 && micros <= kMicrosPerDay;
        return static_cast<int64_t>(micros);
      });
    }
    return map<Stored>([](int64_t ticks, bool& fits) {
      if (ticks == INT64_MAX || ticks <= -INT64_MAX) [[unlikely]]
        return ticks > 0 ? kForever : kForeverAgo;
      const Int128 micros = (Int128{floor_div(ticks, kDivisor)} * kFactor) + kUnixEpochMicros;
      fits &= is_valid_timestamp(micros);
      return static_cast<int64_t>(micros);
    });
  }

  /// Nanoseconds of the day, and then its Julian number. Spark's arithmetic wraps around for the latest years.
  bool julian_timestamps() {
    return map_bytes(size_t{12}, [](const char* bytes, bool& fits) {
      const auto micros = static_cast<int64_t>((Int128{load<int32_t>(bytes + 8) + kJulianEpochDay} * kMicrosPerDay) +
                                               floor_div(load<int64_t>(bytes), 1000));
      fits &= is_valid_timestamp(micros);
      return micros;
    });
  }

  bool decimals(size_t width, const auto& digits_of) {
    const auto checked = [=, limit = power_of_ten(type_.precision())](const char* bytes, bool& fits) {
      const Int128 digits = digits_of(bytes, fits);
      fits &= digits < limit && digits > -limit;
      return digits;
    };
    if (type_.physical() == Physical::Int128) return map_bytes(width, checked);
    return map_bytes(width, [=](const char* bytes, bool& fits) { return static_cast<int64_t>(checked(bytes, fits)); });
  }

  bool byte_arrays() {
    if (type_ == TypeId::Numeric)
      return map<StringRef>([&](StringRef bytes, bool& fits) { return wide_decimal(bytes, format_.wide_scale, fits); });
    if (type_.id() == TypeId::Decimal) {
      return decimals(sizeof(StringRef), [](const char* bytes, bool& fits) {
        const auto string = load<StringRef>(bytes);
        return from_big_endian(string, fits);
      });
    }
    out_.keep(values_.owner);
    return map<StringRef>([](StringRef string, bool&) { return string; }) && check_strings();
  }

  bool fixed_bytes() {
    const size_t length = format_.length;
    switch (type_.id()) {
      case TypeId::Decimal:
        if (length <= sizeof(Int128))
          return decimals(length, [=](const char* bytes, bool&) { return from_padded_big_endian(bytes, length); });
        return decimals(length, [=](const char* bytes, bool& fits) { return from_big_endian({bytes, length}, fits); });
      case TypeId::Numeric:
        return map_bytes(length, [&](const char* bytes, bool& fits) {
          return wide_decimal({bytes, length}, format_.wide_scale, fits);
        });
      case TypeId::Uuid:
        return map_bytes(length, [](const char* bytes, bool&) {
          return uuid_from_bits(static_cast<UInt128>(from_padded_big_endian(bytes, sizeof(Int128))));
        });
      case TypeId::Real: return map<uint16_t>([](uint16_t bits, bool&) { return from_half(bits); });
      case TypeId::Interval:
        return map_bytes(length, [](const char* bytes, bool&) {
          return Interval{load<int32_t>(bytes), load<int32_t>(bytes + 4), int64_t{load<uint32_t>(bytes + 8)} * 1000};
        });
      default:
        return map_bytes(length, [&](const char* bytes, bool&) { return out_.store({bytes, length}); }) &&
               check_strings();
    }
  }

  bool check_strings() const {
    if (type_ == TypeId::Bytes || (type_ == TypeId::Text && values_.is_ascii)) return true;
    for (size_t row = first_; row < out_.size(); ++row) {
      const std::string_view text = out_.text(row);
      if (find_invalid_utf8(text) != std::string_view::npos)
        throw error(ErrorKind::BadData, "the text \"{}\" is not valid UTF-8", abbreviate(text));
      if (type_ == TypeId::Json && !JsonParser::local().parse(text))
        throw error(ErrorKind::BadData, "the value \"{}\" is not valid JSON", abbreviate(text));
    }
    return true;
  }

  const Format& format_;
  const StoredValues& values_;
  const Picks& picks_;
  Column& out_;
  const Type& type_;
  size_t first_;
};

}  // namespace

void append_values(const Format& format, const StoredValues& values, const Picks& picks, Column& out) {
  if (!Converter(format, values, picks, out).run())
    throw error(ErrorKind::BadData, "a value is out of range for the type {}", out.type().name());
}

ColumnPtr read_bound(const Node& leaf, const std::string& bytes) {
  // The bound of a text may be cut off within a character, and is compared by bytes anyway.
  if (leaf.type.physical() == Physical::String) return single_value(leaf.type, bytes);
  const bool is_array = leaf.format.storage == Storage::ByteArray;
  if (is_array ? bytes.empty() : bytes.size() != stored_width(leaf.format)) return nullptr;
  const std::string padded = bytes + std::string(kPadding, '\0');
  const StringRef array(bytes);
  Column bound(leaf.type);
  const StoredValues value{is_array ? reinterpret_cast<const char*>(&array) : padded.data()};
  return Converter(leaf.format, value, {1}, bound).run() ? share(std::move(bound)) : nullptr;
}

}  // namespace weft::parquet
