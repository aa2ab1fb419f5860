#include "formats/arrow/shape.hpp"

#include "formats/arrow/decimal256.hpp"

namespace weft::arrow {
namespace {

std::string format_of(const Type& plain) {
  switch (plain.id()) {
    case TypeId::Boolean: return "b";
    case TypeId::SmallInt: return "s";
    case TypeId::Integer: return "i";
    case TypeId::BigInt: return "l";
    case TypeId::Decimal: return fmt::format("d:{},{}", plain.precision(), plain.scale());
    case TypeId::Numeric: return fmt::format("d:{},{},256", Decimal256::kPrecision, Decimal256::kNumericScale);
    case TypeId::Real: return "f";
    case TypeId::Double: return "g";
    case TypeId::Bytes: return "z";
    case TypeId::Date: return "tdD";
    case TypeId::Time: return "ttu";
    case TypeId::Timestamp: return "tsu:";
    case TypeId::TimestampTz: return "tsu:UTC";
    case TypeId::Interval: return "tin";
    case TypeId::Uuid: return "w:16";
    case TypeId::List: return "+l";
    case TypeId::Struct: return "+s";
    default: return "u";
  }
}

/// The number of pairs, and then each text behind its length.
std::string encoded(const Metadata& metadata) {
  std::string bytes;
  const auto put_count = [&](size_t count) {
    const auto narrow = static_cast<int32_t>(count);
    bytes.append(reinterpret_cast<const char*>(&narrow), sizeof narrow);
  };
  put_count(metadata.size());
  for (const auto& [key, value] : metadata) {
    put_count(key.size());
    bytes += key;
    put_count(value.size());
    bytes += value;
  }
  return bytes;
}

/// What an exported schema points to. Each child has its own, since the consumer may move one out.
struct Storage {
  std::string name;
  std::string format;
  std::string metadata;
  std::vector<Owned<ArrowSchema>> children;
  std::vector<ArrowSchema*> pointers;
};

}  // namespace

Shape shape_of(const Field& field, NumericForm numeric) {
  const Type plain = plain_type(field.type, numeric);
  Shape shape{.name = field.name, .format = format_of(plain), .metadata = metadata_of(field.type, numeric)};
  for (const Field& child : plain.fields()) shape.children.push_back(shape_of(child, numeric));
  if (plain.id() == TypeId::List) shape.children[0].name = "item";
  return shape;
}

Shape shape_of(const Schema& schema, NumericForm numeric) {
  Shape shape = shape_of(Field{"", Type::structure(schema)}, numeric);
  shape.is_nullable = false;
  return shape;
}

Owned<ArrowSchema> export_shape(const Shape& shape) {
  auto storage = std::make_unique<Storage>(Storage{shape.name, shape.format, encoded(shape.metadata)});
  for (const Shape& child : shape.children) storage->children.push_back(export_shape(child));
  for (Owned<ArrowSchema>& child : storage->children) storage->pointers.push_back(child.get());
  return Owned(ArrowSchema{.format = storage->format.c_str(),
                           .name = storage->name.c_str(),
                           .metadata = shape.metadata.empty() ? nullptr : storage->metadata.data(),
                           .flags = shape.is_nullable ? ARROW_FLAG_NULLABLE : 0,
                           .n_children = std::ssize(storage->pointers),
                           .children = storage->pointers.data(),
                           .release = release_private_data<Storage>,
                           .private_data = storage.release()});
}

}  // namespace weft::arrow
