#include "formats/access_log/log_table.hpp"

#include <algorithm>

#include "base/plural.hpp"
#include "formats/access_log/line_format.hpp"
#include "io/plain_text.hpp"
#include "types/scalar_text.hpp"

namespace weft::access_log {
namespace {

/// A field that is no text.
struct Parsed {
  int64_t whole = 0;
  Numeric fraction;
};

bool parse(std::string_view field, const Type& type, Parsed& value) {
  if (type == TypeId::BigInt) return parse_integer(field, value.whole) == Fault::None;
  if (type == TypeId::Numeric) return parse_numeric(field, value.fraction) == Fault::None && value.fraction.is_finite();
  const std::optional<int64_t> time = type == TypeId::Timestamp ? parse_log_time(field) : 0;
  value.whole = time.value_or(0);
  return time.has_value();
}

void push(const std::optional<std::string_view>& field, const Parsed& value, Column& column) {
  if (!field) return column.push_null();
  if (column.type() == TypeId::Numeric) return column.push(value.fraction);
  if (column.type() != TypeId::Text) return column.push(value.whole);
  column.push(field->find('\\') == std::string_view::npos ? column.store(*field) : column.store(unescaped(*field)));
}

class LogTable final : public FileTable {
 public:
  explicit LogTable(const FileSpec& spec)
      : FileTable(spec),
        file_(plain_text(spec.file, spec.option("encoding"), spec.cancel)),
        format_(spec.option("format").value_or("common")),
        skips_(spec.choice("on_error", {"refuse", "skip"}) == 1) {
    const std::string as_text = spec.option("text_columns").value_or("");
    for (const auto& [name, type] : format_.columns())
      add_column({name, std::ranges::count(split(as_text, ","), name) > 0 ? TypeId::Text : type});
    const std::string start = file_->read(0, BlockReader::kBlockBytes);
    rows_ = static_cast<double>(std::ranges::count(start, '\n')) * static_cast<double>(file_->size()) /
            static_cast<double>(start.size() + 1);
  }

  std::optional<double> row_count() const override { return rows_; }
  ColumnStatistics statistics(size_t /*column*/) const override { return {}; }

  std::unique_ptr<RowSource> scan(std::span<const Scan::Item> items, const ReadContext& context) const override {
    const auto whole_lines = [](std::string_view text) { return text.rfind('\n') + 1; };
    auto blocks = std::make_unique<BlockReader>(file_, ByteRange{text_start(*file_), file_->size()}, whole_lines,
                                                "a log has a line for each request");
    struct Tally {
      std::atomic<size_t> blocks_left;
      std::atomic<size_t> skipped = 0;
    };
    const auto tally = std::make_shared<Tally>(blocks->block_count());
    const auto rows_of = [this, items, tally, warn = context.warn](const Block& block) {
      size_t skipped = 0;
      const Batch all = decode(block, items, skipped);
      tally->skipped += skipped;
      if (--tally->blocks_left == 0 && tally->skipped > 0 && warn)
        warn(fmt::format("{}: skipped {} that the format does not match", printable(file_->path()),
                         quantity(tally->skipped, "line")));
      return BlockRows{all.size, [all](size_t first, size_t count) { return all.slice(first, count); }};
    };
    return scan_blocks(std::move(blocks), rows_of, context);
  }

 private:
  /// Every field is checked, so that which lines count does not depend on the columns that are read.
  Batch decode(const Block& block, std::span<const Scan::Item> items, size_t& skipped) const {
    std::vector<Column> wanted;
    for (const Scan::Item& item : items) wanted.emplace_back(columns()[item.index].type);
    LineFormat::Fields fields;
    std::vector<Parsed> values(columns().size());
    size_t size = 0;
    for (const std::string_view written : split(block.text, "\n")) {
      const std::string_view line = written.substr(0, written.find_last_not_of(" \r") + 1);
      if (trim(line).empty()) continue;
      bool matches = format_.cut(line, fields);
      for (size_t i = 0; matches && i < fields.size(); ++i)
        matches = !fields[i] || parse(*fields[i], format_.columns()[i].type, values[i]);
      if (!matches && !skips_) {
        const Error failure =
            Error(ErrorKind::BadData, "this line of the log does not match its format")
                .hint("give the format, such as combined, or skip such lines: onError in the algebra, on_error in SQL");
        throw file_->locate(failure, block.offset_of(line.data()), line.size());
      }
      ++(matches ? size : skipped);
      for (size_t i = 0; matches && i < items.size(); ++i)
        push(fields[items[i].index], values[items[i].index], wanted[i]);
    }
    return Batch::of(std::move(wanted), size);
  }

  std::shared_ptr<const InputFile> file_;
  LineFormat format_;
  bool skips_;
  double rows_;
};

}  // namespace

std::shared_ptr<const FileTable> open_table(const FileSpec& spec) {
  spec.allow_options({"format", "on_error", "text_columns", "encoding"});
  return std::make_shared<LogTable>(spec);
}

}  // namespace weft::access_log
