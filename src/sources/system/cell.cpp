#include "sources/system/cell.hpp"

#include "vector/value_text.hpp"

namespace weft::system {

Cell Cell::at(const Column& column, size_t row) {
  Cell cell;
  if (!column.is_null(row)) format_value(column, row, cell.text.emplace());
  return cell;
}

void Cell::store(Column& column, size_t row) const {
  if (!text) return column.set_null(row);
  if (parse_value(*text, column, row) != Fault::None)
    throw error(ErrorKind::InvalidValue, "'{}' is not a valid {}", abbreviate(*text), column.type().name());
}

std::string Cell::as_element() const {
  if (!text) return "NULL";
  std::string element = "\"";
  for (const char c : *text) element.append(c == '"' || c == '\\' ? 1 : 0, '\\').push_back(c);
  return element + '"';
}

}  // namespace weft::system
