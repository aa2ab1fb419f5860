#include "sources/postgres/wire.hpp"

#include "formats/postgres/binary_values.hpp"

namespace weft::postgres {

Batch decode_rows(const std::shared_ptr<const Array<char>>& bytes, size_t count, const SqlRequest& request,
                  IrregularArrays& irregular) {
  std::vector<Column> columns;
  columns.reserve(request.outputs.size());
  for (const SqlRequest::Output& output : request.outputs) {
    Column* innermost = &columns.emplace_back(output.term.type, count);
    while (innermost->type().id() == TypeId::List) innermost = &innermost->child();
    if (innermost->type().physical() == Physical::String) innermost->keep(bytes);
  }
  ByteReader in({bytes->data(), bytes->size()});
  size_t current = 0;
  try {
    for (size_t row = 0; row < count && !columns.empty(); ++row) {
      current = 0;
      if (in.take<uint16_t>() != columns.size()) throw Unreadable();
      for (; current < columns.size(); ++current) {
        // What the server has computed is rounded as Weft would have rounded it.
        const bool is_stored = request.outputs[current].term.table;
        take_field(in, columns[current], row, is_stored ? LongNumbers::Refused : LongNumbers::Rounded);
      }
    }
  } catch (const Unreadable& failure) {
    const SqlRequest::Output& output = request.outputs[current];
    const std::string message = fmt::format("{} {}{}", request.describe(output), failure.reason,
                                            failure.reason == Unreadable().reason ? "; was the table changed?" : "");
    if (!failure.is_irregular_array) throw Error(ErrorKind::BadData, message);
    irregular.add(*output.term.table, output.term.column);
    throw Error(ErrorKind::GuessedType, message).hint("read it through a view that casts it to text");
  }
  return Batch::of(std::move(columns), count);
}

}  // namespace weft::postgres
