#include "formats/results/table_writer.hpp"

#include <algorithm>
#include <atomic>

#include "base/plural.hpp"
#include "base/text.hpp"
#include "formats/results/table_layout.hpp"
#include "vector/value_text.hpp"

namespace weft {
namespace {

using Clock = std::chrono::steady_clock;
using Records = TableFit::Records;

constexpr size_t kWidest = 200;  // one huge cell must not pad every row

std::string dashes(size_t count) {
  std::string line;
  while (count-- > 0) line += "─";
  return line;
}

/// A part of a number or a date tells nothing.
bool bears_cutting(const Type& type) {
  return type == TypeId::Text || type == TypeId::Bytes || type.id() >= TypeId::Uuid;
}

/// An encoded batch is its cells, each ended by a tab, and its rows, each ended by a line break.
/// Cells are made printable, so they hold neither.
class TableWriter final : public ResultWriter {
 public:
  TableWriter(Schema schema, const TableFit& fit)
      : schema_(std::move(schema)), fit_(fit), value_widths_(schema_.size()) {
    for (Field& field : schema_) (header_ += field.name = shown(field.name)) += '\t';
    header_ += '\n';
  }

  std::string encode(const Batch& batch) const override {
    std::string out;
    if (is_full_) return out.append(batch.size, '\n');
    for (size_t row = 0; row < batch.size; ++row) {
      for (const Vector& vector : batch.columns) (out += shown(cell(vector, row))) += '\t';
      out += '\n';
    }
    return out;
  }

  std::string append(std::string encoded) override {
    constexpr size_t kMeasuredRows = 10'000;
    size_t kept = 0;
    for (size_t row = rows_; kept < encoded.size() && row < fit_.rows.value_or(SIZE_MAX); ++row)
      kept = encoded.find('\n', kept) + 1;
    held_.append(encoded, 0, kept);
    rows_ += static_cast<size_t>(std::ranges::count(encoded, '\n'));
    if (!fit_.rows) return rows_ < kMeasuredRows ? "" : flush();
    if (rows_ <= *fit_.rows) return "";
    if (!is_full_.exchange(true)) filled_at_ = Clock::now();
    if (fit_.patience && Clock::now() - filled_at_ > *fit_.patience)
      throw TableIsFull(close(fmt::format("at least {} rows; the query was stopped", rows_)));
    return "";
  }

  std::string finish() override { return close(quantity(rows_, fit_.unit)); }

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

  std::string shown(std::string_view text) const {
    return fit_.width || fit_.records != Records::Never ? with_visible_controls(text) : printable(text);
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

  /// Widens the columns for the rows that are held.
  std::vector<WidthClaim> measure() {
    constexpr size_t kLegible = 12;
    for_each_cell(held_, [&](size_t column, std::string_view text) {
      if (column < schema_.size()) value_widths_[column] = std::max(value_widths_[column], display_width(text));
    });
    std::vector<WidthClaim> claims;
    for (size_t i = 0; i < schema_.size(); ++i) {
      const size_t wanted = std::max(value_widths_[i], display_width(schema_[i].name));
      claims.push_back(
          {wanted, std::min(wanted, std::max(kLegible, bears_cutting(schema_[i].type) ? 0 : value_widths_[i]))});
    }
    return claims;
  }

  /// Without a width, a later value that is wider pushes the rest of its row aside. With one, the table starts anew.
  std::string flush() {
    const bool is_first = !std::exchange(started_, true);
    std::string out;
    if (is_first || fit_.width) {
      const std::vector<WidthClaim> claims = measure();
      std::vector<size_t> whole;
      for (const WidthClaim& claim : claims)
        whole.push_back(fit_.width ? claim.wanted : std::min(claim.wanted, kWidest));
      std::vector<size_t> widths = fit_.width ? share_width(claims, *fit_.width) : whole;
      if (is_first)
        as_records_ = fit_.records == Records::Always || (fit_.records == Records::IfTooWide && widths != whole);
      if (!as_records_ && (is_first || widths != widths_)) {
        if (!is_first) out = rule("└", "┴", "┘");
        widths_ = std::move(widths);
        out += rule("┌", "┬", "┐") + draw(header_) + rule("├", "┼", "┤");
      }
    }
    const std::string rows = std::exchange(held_, {});
    return out + (as_records_ ? draw_records(rows) : draw(rows));
  }

  std::string close(const std::string& count) {
    std::string out = flush();
    out += (as_records_ ? "" : rule("└", "┴", "┘")) + count + '\n';
    if (is_full_)
      out += fmt::format("only the first {} shown; {} shows all\n",
                         fit_.rows == 1 ? "is" : fmt::format("{} are", *fit_.rows), fit_.for_all_rows);
    std::vector<std::string> losses;
    if (lacks_columns()) losses.push_back(fmt::format("only {} of {} columns fit", widths_.size(), schema_.size()));
    if (has_cut_) losses.emplace_back("text is cut at …");
    if (!losses.empty()) out += fmt::format("{}; {} shows all\n", join(losses, ", and "), fit_.for_whole_rows);
    return out;
  }

  bool lacks_columns() const { return !as_records_ && widths_.size() < schema_.size(); }

  std::string draw(std::string_view rows) {
    std::string out;
    for_each_cell(rows, [&](size_t column, std::string_view text) {
      if (column == schema_.size()) out += lacks_columns() ? "│ … │\n" : "│\n";
      if (column < widths_.size()) pad(text, widths_[column], schema_[column].type.is_number(), out += "│ ");
    });
    return out;
  }

  /// With a space after it.
  void pad(std::string_view text, size_t width, bool on_right, std::string& out) {
    size_t used = display_width(text);
    const bool is_cut = fit_.width && used > width;
    if (is_cut) {
      text = take_cells(text, width - 1);
      used = display_width(text) + 1;
      has_cut_ = true;
    }
    const size_t gap = width - std::min(width, used);
    out.append(on_right ? gap : 0, ' ').append(text).append(is_cut ? "…" : "").append(on_right ? 1 : gap + 1, ' ');
  }

  std::string rule(std::string_view left, std::string_view middle, std::string_view right) const {
    std::vector<std::string> parts;
    for (const size_t width : widths_) parts.push_back(dashes(width + 2));
    if (lacks_columns()) parts.push_back(dashes(3));
    return fmt::format("{}{}{}\n", left, join(parts, middle), right);
  }

  /// A value goes on below when it reaches the edge, and after each of its own line breaks.
  std::string draw_records(std::string_view rows) {
    constexpr size_t kNarrowest = 16;
    const size_t width = std::max(fit_.width.value_or(SIZE_MAX), kNarrowest);
    size_t names = 0;
    size_t values = 0;
    for (size_t i = 0; i < schema_.size(); ++i) {
      names = std::max(names, std::min(display_width(schema_[i].name), width / 2));
      values = std::max(values, std::min(value_widths_[i], kWidest));
    }
    std::string out;
    for_each_cell(rows, [&](size_t column, std::string_view text) {
      if (column == 0) {
        const std::string title = fmt::format("[ RECORD {} ]", ++records_);
        const size_t length = std::max(std::min(names + 3 + values, width), title.size() + 2);
        out += dashes(1) + title + dashes(length - title.size() - 1) + '\n';
      }
      if (column == schema_.size()) return;
      std::string_view name = schema_[column].name;
      while (!text.empty() || !name.empty()) {
        const size_t mark = text.find(kLineBreakMark);
        std::string_view line = text.substr(0, mark == std::string_view::npos ? mark : mark + kLineBreakMark.size());
        text.remove_prefix(line.size());
        do {
          pad(take_cells(name, names), names, false, out);
          out += line.empty() ? "│" : "│ ";
          out.append(take_cells(line, width - names - 3)) += '\n';
        } while (!line.empty());
      }
    });
    return out;
  }

  Schema schema_;
  TableFit fit_;
  std::string header_;
  std::string held_;
  size_t rows_ = 0;
  std::atomic<bool> is_full_ = false;
  Clock::time_point filled_at_;

  std::vector<size_t> value_widths_;
  std::vector<size_t> widths_;  // of the columns that are shown
  size_t records_ = 0;
  bool started_ = false;
  bool as_records_ = false;
  bool has_cut_ = false;
};

}  // namespace

std::unique_ptr<ResultWriter> make_table_writer(Schema schema, const TableFit& fit) {
  return std::make_unique<TableWriter>(std::move(schema), fit);
}

std::unique_ptr<ResultWriter> make_table_writer(Schema schema) { return make_table_writer(std::move(schema), {}); }

}  // namespace weft
