#include "adbc/info.hpp"

#include "adbc/abi.hpp"
#include "formats/arrow/array_builder.hpp"
#include "formats/arrow/export.hpp"
#include "formats/arrow/stream.hpp"
#include "vector/value_text.hpp"

namespace weft::adbc {
namespace {

/// The members of the union of values that are in use, by their positions in it.
enum Member : int8_t { Text, Flag, Number };

struct Fact {
  uint32_t code;
  Member member;
  std::string value;
};

std::vector<Fact> facts() {
  return {
      {0, Text, "Weft"},  // the vendor
      {1, Text, WEFT_VERSION},
      {3, Flag, "true"},   // it takes SQL
      {4, Flag, "false"},  // and no Substrait
      {100, Text, "ADBC Weft Driver"},
      {101, Text, WEFT_VERSION},
      {103, Number, std::to_string(kVersion)},
  };
}

Schema members() {
  using enum TypeId;
  return {{"string_value", Text},
          {"bool_value", Boolean},
          {"int64_value", BigInt},
          {"int32_bitmask", Integer},
          {"string_list", Type::list(Text)},
          {"int32_to_int32_list_map", Type::list(Type::structure({{"key", Integer}, {"value", Type::list(Integer)}}))}};
}

arrow::Shape info_shape() {
  arrow::Shape value{"info_value", "+ud:0,1,2,3,4,5", arrow::shape_of(members()).children};
  // A map lies in memory as a list of pairs does.
  arrow::Shape& map = value.children.back();
  arrow::Shape& pair = map.children[0];
  map.format = "+m";
  pair.name = "entries";
  pair.is_nullable = pair.children[0].is_nullable = false;
  return {.format = "+s", .children = {{.name = "info_name", .format = "I", .is_nullable = false}, value}};
}

}  // namespace

ArrowArrayStream driver_info(std::optional<std::span<const uint32_t>> codes) {
  std::vector<Fact> chosen = facts();
  std::erase_if(chosen, [&](const Fact& fact) { return codes && std::ranges::count(*codes, fact.code) == 0; });
  std::vector<Column> columns;
  for (const Field& member : members()) columns.emplace_back(member.type);

  arrow::ArrayBuilder names(chosen.size());
  arrow::ArrayBuilder values(chosen.size());
  names.add_no_validity();
  auto* code = names.add_buffer<uint32_t>(chosen.size());
  auto* member = values.add_buffer<int8_t>(chosen.size());
  auto* position = values.add_buffer<int32_t>(chosen.size());
  for (const Fact& fact : chosen) {
    Column& column = columns[static_cast<size_t>(fact.member)];
    *code++ = fact.code;
    *member++ = fact.member;
    *position++ = static_cast<int32_t>(column.size());
    parse_value(fact.value, column, column.add_row());
  }
  for (const Column& column : columns) values.add_child(arrow::export_column(column));

  arrow::ArrayBuilder batch(chosen.size());
  batch.add_no_validity();
  batch.add_child(names.finish());
  batch.add_child(values.finish());
  return arrow::make_stream(info_shape(), batch.finish());
}

}  // namespace weft::adbc
