#include "formats/arrow/layout.hpp"

#include <set>

#include "base/text.hpp"
#include "formats/arrow/stand_in.hpp"
#include "formats/arrow/units.hpp"
#include "types/scalar_text.hpp"

namespace weft::arrow {
namespace {

constexpr int kMaxDepth = 100;

struct Format {
  std::string_view text;
  Storage storage;
  TypeId type;
  int64_t nanos = 0;
};

/// Those that end in a colon have parameters behind it.
constexpr auto kFormats = std::to_array<Format>({
    {"n", Storage::Nothing, TypeId::Text},
    {"b", Storage::Bits, TypeId::Boolean},
    {"c", Storage::Int8, TypeId::SmallInt},
    {"C", Storage::UInt8, TypeId::SmallInt},
    {"s", Storage::Int16, TypeId::SmallInt},
    {"S", Storage::UInt16, TypeId::Integer},
    {"i", Storage::Int32, TypeId::Integer},
    {"I", Storage::UInt32, TypeId::BigInt},
    {"l", Storage::Int64, TypeId::BigInt},
    {"L", Storage::UInt64, TypeId::Decimal},
    {"d:", Storage::Int128, TypeId::Decimal},
    {"e", Storage::Half, TypeId::Real},
    {"f", Storage::Float, TypeId::Real},
    {"g", Storage::Double, TypeId::Double},
    {"u", Storage::Bytes, TypeId::Text},
    {"U", Storage::LargeBytes, TypeId::Text},
    {"vu", Storage::ByteViews, TypeId::Text},
    {"z", Storage::Bytes, TypeId::Bytes},
    {"Z", Storage::LargeBytes, TypeId::Bytes},
    {"vz", Storage::ByteViews, TypeId::Bytes},
    {"w:", Storage::FixedBytes, TypeId::Bytes},
    {"tdD", Storage::Int32, TypeId::Date, kNanosPerDay},
    {"tdm", Storage::Int64, TypeId::Date, kNanosPerMilli},
    {"tts", Storage::Int32, TypeId::Time, kNanosPerSecond},
    {"ttm", Storage::Int32, TypeId::Time, kNanosPerMilli},
    {"ttu", Storage::Int64, TypeId::Time, kNanosPerMicro},
    {"ttn", Storage::Int64, TypeId::Time, 1},
    {"tss:", Storage::Int64, TypeId::Timestamp, kNanosPerSecond},
    {"tsm:", Storage::Int64, TypeId::Timestamp, kNanosPerMilli},
    {"tsu:", Storage::Int64, TypeId::Timestamp, kNanosPerMicro},
    {"tsn:", Storage::Int64, TypeId::Timestamp, 1},
    {"tDs", Storage::Int64, TypeId::Interval, kNanosPerSecond},
    {"tDm", Storage::Int64, TypeId::Interval, kNanosPerMilli},
    {"tDu", Storage::Int64, TypeId::Interval, kNanosPerMicro},
    {"tDn", Storage::Int64, TypeId::Interval, 1},
    {"tiM", Storage::Months, TypeId::Interval},
    {"tiD", Storage::DaysMillis, TypeId::Interval},
    {"tin", Storage::MonthsDaysNanos, TypeId::Interval},
    {"+l", Storage::List, TypeId::List},
    {"+L", Storage::LargeList, TypeId::List},
    {"+vl", Storage::ListViews, TypeId::List},
    {"+vL", Storage::LargeListViews, TypeId::List},
    {"+w:", Storage::FixedList, TypeId::List},
    {"+m", Storage::List, TypeId::List},
    {"+s", Storage::Struct, TypeId::Struct},
    {"+r", Storage::Runs, TypeId::Unknown},
});

Metadata decode_metadata(const char* bytes) {
  const auto take_count = [&] {
    int32_t count = 0;
    std::memcpy(&count, std::exchange(bytes, bytes + sizeof count), sizeof count);
    return static_cast<size_t>(std::max(count, 0));
  };
  const auto take_text = [&] {
    const size_t size = take_count();
    return std::string(std::exchange(bytes, bytes + size), size);
  };
  Metadata metadata;
  for (size_t pairs = bytes ? take_count() : 0; pairs > 0; --pairs) {
    const std::string key = take_text();
    metadata[key] = take_text();
  }
  return metadata;
}

/// Reads one field, within the column that errors name.
class FieldReader {
 public:
  FieldReader(const ArrowSchema& schema, std::string_view column, int depth)
      : schema_(schema), column_(column), depth_(depth), format_(schema.format ? schema.format : "") {}

  Layout run() {
    if (depth_ > kMaxDepth) throw refusal(ErrorKind::LimitExceeded, "is nested more than 100 levels deep");
    layout_.field.name = schema_.name ? schema_.name : "";
    if (find_invalid_utf8(layout_.field.name) != std::string::npos)
      throw refusal(ErrorKind::BadData, "has a name that is not valid UTF-8");
    const size_t colon = format_.find(':');
    const size_t stem = colon == std::string_view::npos ? format_.size() : colon + 1;
    const auto* known = std::ranges::find(kFormats, format_.substr(0, stem), &Format::text);
    if (known == kFormats.end()) {
      throw refusal(ErrorKind::Unsupported, format_.starts_with("+u")
                                                ? "is a union, for which Weft has no type"
                                                : fmt::format("has the unknown format \"{}\"", abbreviate(format_)));
    }
    layout_.storage = known->storage;
    layout_.nanos = known->nanos;
    require(schema_.n_children == 0 || schema_.children);
    for (int64_t i = 0; i < schema_.n_children; ++i) add_child(schema_.children[i]);
    layout_.plain = schema_.dictionary ? dictionary_type() : plain_type_of(known->type, format_.substr(stem));
    layout_.field.type = meant_type(layout_.plain, metadata_);
    return std::move(layout_);
  }

 private:
  Error refusal(ErrorKind kind, std::string_view reason) const {
    return depth_ == 0 ? error(kind, "the Arrow schema {}", reason)
                       : error(kind, "the Arrow column \"{}\" {}", printable(column_), reason);
  }

  void require(bool condition) const {
    if (!condition) throw refusal(ErrorKind::BadData, fmt::format("has a malformed type \"{}\"", abbreviate(format_)));
  }

  int64_t number(std::string_view text, int64_t least, int64_t greatest) const {
    int64_t value = 0;
    require(parse_integer(text, value) == Fault::None && value >= least && value <= greatest);
    return value;
  }

  void add_child(const ArrowSchema* child) {
    require(child != nullptr);
    layout_.children.push_back(
        FieldReader(*child, depth_ == 0 && child->name ? child->name : column_, depth_ + 1).run());
  }

  Type dictionary_type() {
    require(format_.size() == 1 && layout_.storage <= Storage::UInt64 && layout_.children.empty());
    layout_.has_dictionary = true;
    add_child(schema_.dictionary);
    return layout_.children[0].field.type;
  }

  Type plain_type_of(TypeId id, std::string_view parameters) {
    if (layout_.storage == Storage::FixedBytes || layout_.storage == Storage::FixedList)
      layout_.width = number(parameters, 0, INT32_MAX);
    if (layout_.storage == Storage::Runs) {
      require(layout_.children.size() == 2 && layout_.children[0].plain.is_integer());
      return layout_.children[1].field.type;
    }
    if (id == TypeId::Struct) {
      std::vector<Field> fields;
      for (const Layout& child : layout_.children) fields.push_back(child.field);
      return Type::structure(std::move(fields));
    }
    require(layout_.children.size() == (id == TypeId::List ? 1 : 0));
    if (id == TypeId::List) return Type::list(layout_.children[0].field.type);
    if (id == TypeId::Decimal) return format_ == "L" ? Type::decimal(20, 0) : decimal_type(split(parameters, ","));
    if (id == TypeId::Timestamp && !parameters.empty()) return TypeId::TimestampTz;
    return format_ == "w:16" && metadata_[kExtensionName] == "arrow.uuid" ? TypeId::Uuid : id;
  }

  /// The precision, the scale, and perhaps the bits.
  Type decimal_type(const std::vector<std::string_view>& parameters) {
    require(parameters.size() == 2 || parameters.size() == 3);
    const auto precision = static_cast<int>(number(parameters[0], 1, 76));
    const int scale = layout_.scale = static_cast<int>(number(parameters[1], -Numeric::kMaxScale, Numeric::kMaxScale));
    const std::string_view bits = parameters.size() == 3 ? parameters[2] : "128";
    require(bits == "32" || bits == "64" || bits == "128" || bits == "256");
    if (bits != "128")
      layout_.storage = bits == "32" ? Storage::Int32 : bits == "64" ? Storage::Int64 : Storage::Int256;
    const bool is_ordinary = precision <= Type::kMaxPrecision && scale >= 0 && scale <= precision;
    return is_ordinary ? Type::decimal(precision, scale) : TypeId::Numeric;
  }

  const ArrowSchema& schema_;
  std::string_view column_;
  int depth_;
  std::string_view format_;
  Metadata metadata_ = decode_metadata(schema_.metadata);
  Layout layout_;
};

}  // namespace

Layout layout_of(const ArrowSchema& schema) {
  if (!schema.release) throw Error(ErrorKind::BadData, "the Arrow schema has been released");
  Layout layout = FieldReader(schema, "", 0).run();
  if (layout.storage != Storage::Struct)
    throw Error(ErrorKind::BadData, "the Arrow schema is no struct, with a field for each column");
  return layout;
}

void check_names(const Schema& columns) {
  if (columns.empty()) throw Error(ErrorKind::BadData, "the Arrow schema has no columns");
  std::set<std::string_view> names;
  for (const Field& column : columns) {
    if (column.name.empty()) throw error(ErrorKind::BadData, "Arrow column {} has no name", names.size() + 1);
    if (!names.insert(column.name).second)
      throw error(ErrorKind::AmbiguousName, "two Arrow columns are named \"{}\"", printable(column.name));
  }
}

}  // namespace weft::arrow
