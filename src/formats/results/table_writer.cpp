#include <algorithm>

#include "base/text.hpp"
#include "formats/results/result_writer.hpp"
#include "vector/value_text.hpp"

namespace weft {
namespace {

/// An encoded batch is its cells, each ended by a tab, and its rows, each ended by a line break.
/// Cells are made printable, so they hold neither.
class TableWriter final : public ResultWriter {
 public:
  explicit TableWriter(Schema schema) : schema_(std::move(schema)) {}

  std::string encode(const Batch& batch) const override {
    std::string out;
    for (size_t row = 0; row < batch.size; ++row) {
      for (const Vector& vector : batch.columns) (out += printable(cell(vector, row))) += '\t';
      out += '\n';
    }
    return out;
  }

  std::string append(std::string encoded) override {
    constexpr size_t kMeasuredRows = 10'000;
    rows_ += static_cast<size_t>(std::ranges::count(encoded, '\n'));
    held_ += encoded;
    return rows_ < kMeasuredRows ? "" : flush();
  }

  std::string finish() override {
    const std::string rest = flush();
    return rest + rule("└", "┴", "┘") + fmt::format("{} row{}\n", rows_, rows_ == 1 ? "" : "s");
  }

 private:
  static std::string cell(const Vector& vector, size_t row) {
    std::string text;
    if (vector.is_null(row)) {
      text = "NULL";
    } else if (vector.type().is_nested() || vector.type().id() == TypeId::Boolean) {
      format_json(vector.column(), vector.row(row), text);
    } else {
      format_value(vector.column(), vector.row(row), text);
    }
    return text;
  }

  /// Calls `visit(column, cell)` for each cell, and with the number of columns at the end of each row.
  template <class Visit>
  static void for_each_cell(std::string_view rows, Visit visit) {
    for (size_t column = 0; !rows.empty();) {
      const size_t end = rows.find_first_of("\t\n");
      visit(column, rows.substr(0, end));
      column = rows[end] == '\t' ? column + 1 : 0;
      rows.remove_prefix(end + 1);
    }
  }

  std::string flush() {
    std::string out;
    if (!std::exchange(started_, true)) {
      constexpr size_t kWidest = 200;  // one huge cell must not pad every row
      std::string names;
      for (const Field& field : schema_) (names += printable(field.name)) += '\t';
      names += '\n';
      widths_.resize(schema_.size() + 1);
      for_each_cell(names + held_, [&](size_t column, std::string_view text) {
        widths_[column] = std::max(widths_[column], std::min(display_width(text), kWidest));
      });
      out = rule("┌", "┬", "┐") + draw(names) + rule("├", "┼", "┤");
    }
    return out + draw(std::exchange(held_, {}));
  }

  std::string draw(std::string_view rows) const {
    std::string out;
    for_each_cell(rows, [&](size_t column, std::string_view text) {
      if (column == schema_.size()) return void(out += "│\n");
      const size_t gap = widths_[column] - std::min(widths_[column], display_width(text));
      const bool on_right = schema_[column].type.is_number();
      out.append("│ ").append(on_right ? gap : 0, ' ').append(text).append(on_right ? 1 : gap + 1, ' ');
    });
    return out;
  }

  std::string rule(std::string_view left, std::string_view middle, std::string_view right) const {
    std::string line(left);
    for (size_t column = 0; column < schema_.size(); ++column) {
      if (column > 0) line += middle;
      for (size_t i = 0; i < widths_[column] + 2; ++i) line += "─";
    }
    return line.append(right) + '\n';
  }

  Schema schema_;
  std::vector<size_t> widths_;
  std::string held_;
  size_t rows_ = 0;
  bool started_ = false;
};

}  // namespace

std::unique_ptr<ResultWriter> make_table_writer(Schema schema) {
  return std::make_unique<TableWriter>(std::move(schema));
}

}  // namespace weft
