#include "formats/csv/csv_table.hpp"

#include <algorithm>
#include <numeric>

#include "base/plural.hpp"
#include "formats/csv/decode.hpp"
#include "formats/csv/line_census.hpp"
#include "formats/tabular/margins.hpp"
#include "io/plain_text.hpp"

namespace weft::csv {
namespace {

using tabular::ColumnFormat;
using tabular::ColumnGuess;
using Types = tabular::Options::Types;

constexpr size_t kStretches = 16;
constexpr size_t kStretchBytes = 32 << 10;
constexpr size_t kStretchRowsForEstimates = 128;

tabular::Conventions conventions_of(tabular::Conventions given, const Dialect& dialect) {
  if (dialect.delimiter == ',') given.habit = tabular::Conventions::Habit::Points;
  if (dialect.delimiter == ';') given.habit = tabular::Conventions::Habit::Commas;
  return given;
}

class CsvTable final : public FileTable {
 public:
  explicit CsvTable(const FileSpec& spec)
      : FileTable(spec),
        options_(spec),
        ragged_(spec.flag("ragged")),
        file_(plain_text(spec.file, spec.option("encoding"), spec.cancel)),
        guessed_wrong_(spec.guessed_wrong),
        layout_(find_layout(*file_, spec, options_)),
        is_guessed_(!is_sampled_whole() && options_.types != Types::FromAll && !*guessed_wrong_) {
    for (const std::string& warning : layout_.warnings) warn(about_file(warning));
    find_shape(spec.cancel);
    take_sample();
    formats_ = options_.types == Types::Text ? std::vector<ColumnFormat>(shape_.width) : guess_formats(spec.cancel);
    options_.keep_as_text(formats_);
    std::vector<std::string> names = layout_.header;
    names.resize(shape_.width);
    names = tabular::distinct_names(std::move(names));
    for (size_t i = 0; i < names.size(); ++i) {
      const std::string& remark = formats_[i].remark;
      add_column(
          {.name = names[i],
           .type = formats_[i].type,
           .warning = remark.empty() ? "" : about_file(fmt::format("column \"{}\" {}", printable(names[i]), remark))});
    }
  }

  bool has_guessed_types() const override { return is_guessed_; }

  std::optional<double> row_count() const override {
    double rows = 0;
    double bytes = 0;
    for (const Records& records : sample_) {
      rows += static_cast<double>(records.rows().size());
      bytes += static_cast<double>(records.block().text.size());
    }
    if (bytes == 0) return data_bytes() == 0 ? std::optional(0.0) : std::nullopt;
    return rows * (static_cast<double>(data_bytes()) / bytes);
  }

  ColumnStatistics statistics(size_t column) const override {
    Column sample(formats_[column].type);
    for (const Records& records : sample_) {
      const size_t rows = records.rows().size();
      Column part(sample.type(), is_sampled_whole() ? rows : std::min(rows, kStretchRowsForEstimates));
      if (decode_column(records, 0, column, formats_[column], options_.null_word, part)) return {};
      sample.absorb(std::move(part));
    }
    return sample.size() == 0 ? ColumnStatistics() : ColumnStatistics{.sample = share(std::move(sample))};
  }

  std::unique_ptr<RowSource> scan(std::span<const Scan::Item> items, const ReadContext& context) const override {
    const auto state = std::make_shared<ScanState>();
    for (const Scan::Item& item : items) state->columns.push_back(item.index);
    state->warn = context.warn;
    const auto rows_of = [this, state](Block block) {
      const auto records = std::make_shared<const Records>(split(std::move(block)));
      if (records->separators().stray_quote && state->warn && !state->has_warned.test_and_set())
        state->warn(stray_quote_warning(*records));
      return BlockRows{records->rows().size(), [=, this](size_t first, size_t count) {
                         return decode(*records, first, count, state->columns);
                       }};
    };
    return scan_blocks(blocks(), rows_of, context);
  }

 private:
  struct ScanState {
    std::vector<size_t> columns;
    std::function<void(const std::string&)> warn;
    std::atomic_flag has_warned;
  };

  uint64_t data_bytes() const { return layout_.rows.end - layout_.rows.start; }
  bool is_sampled_whole() const { return data_bytes() <= kStretches * kStretchBytes; }
  std::string about_file(std::string_view text) const { return fmt::format("{}: {}", printable(file_->path()), text); }

  std::unique_ptr<BlockReader> blocks() const {
    const auto whole = [dialect = layout_.dialect](std::string_view text) { return whole_records(text, dialect); };
    return std::make_unique<BlockReader>(file_, layout_.rows, whole, "is a quote not closed?");
  }

  Records split(Block block) const {
    Records records(std::move(block), layout_.dialect);
    const std::optional<Records::Line> ragged = records.find_rows(shape_);
    const std::optional<QuotedField>& broken = records.separators().broken;
    if (broken && (!ragged || records.block().offset + broken->flaw_at < records.range_of(*ragged).end))
      throw broken_quotes(*file_, *broken, records.block().offset);
    if (ragged) throw ragged_row(records, *ragged);
    return records;
  }

  Batch decode(const Records& records, size_t first, size_t count, const std::vector<size_t>& columns) const {
    Batch batch{.size = count};
    batch.columns.reserve(columns.size());
    for (const size_t index : columns) {
      Column column(formats_[index].type, count);
      if (const auto field = decode_column(records, first, index, formats_[index], options_.null_word, column))
        throw misfit(records, *field, index);
      batch.columns.emplace_back(std::move(column));
    }
    return batch;
  }

  std::string stray_quote_warning(const Records& records) const {
    const Error remark(ErrorKind::BadData, "a quote within a quoted field is not doubled, and is read as text");
    return file_->locate(remark, records.block().offset + *records.separators().stray_quote).message() +
           R"(; if quotes are written \", set the option escape => '\')";
  }

  Error ragged_row(const Records& records, Records::Line line) const {
    // With all lines counted, this one may turn out to be a row.
    const bool is_short = line.fields < shape_.least_fields;
    const bool may_fit = is_guessed_ && (is_short ? !ragged_ : records.used_fields(line) <= layout_.header.size());
    if (may_fit) *guessed_wrong_ = true;
    const size_t expected = is_short ? shape_.least_fields : layout_.header.size();
    const char delimiter = layout_.dialect.delimiter;
    std::string hint =
        fmt::format("fields are separated by {}, and one that holds this or a line end must be in quotes",
                    delimiter == '\t' ? "tabs" : quote(printable({&delimiter, 1}), '\''));
    if (shape_.width == 1) hint += "; the option delimiter names another separator, and skip => N leaves out a title";
    hint += records.raw(line.first_field).starts_with('#')
                ? "; the option comment => '#' leaves out such lines"
                : "; the option ragged => true reads rows of any length, and footer => N leaves out the last lines";
    return file_
        ->locate(error(may_fit ? ErrorKind::GuessedType : ErrorKind::BadData, "this row has {}, but the header has {}",
                       quantity(line.fields, "field"), may_fit && !is_short ? shape_.width : expected),
                 records.range_of(line).start)
        .hint(std::move(hint));
  }

  Error misfit(const Records& records, size_t field, size_t column) const {
    const std::string_view text = records.raw(field);
    const Error failure =
        file_->locate(error(is_guessed_ ? ErrorKind::GuessedType : ErrorKind::BadData,
                            "column \"{}\" was taken to be {}, but holds {}", printable(columns()[column].name),
                            formats_[column].type.name(), abbreviate(text)),
                      records.block().offset_of(text.data()), text.size());
    if (!is_guessed_) return failure.hint("was the file changed while it was read?");
    *guessed_wrong_ = true;
    return failure.hint(
        fmt::format("read_csv({}, types => 'all') looks at every row first", quote(printable(file_->path()), '\'')));
  }

  /// The whole records in a stretch of the file, from the first line that starts in it.
  Records stretch_at(uint64_t offset) const {
    const std::string bytes = file_->read(offset, kStretchBytes);
    const size_t start = offset == layout_.rows.start ? 0 : std::min(bytes.find_first_of("\r\n"), bytes.size() - 1) + 1;
    const std::string_view text = std::string_view(bytes).substr(start);
    return {Block::of(text.substr(0, whole_records(text, layout_.dialect)), offset + start), layout_.dialect};
  }

  /// Columns without a name at the end count only if something is written in them.
  void find_shape(CancelToken& cancel) {
    LineCensus census(layout_);
    if (is_guessed_ && ragged_ != true) {
      census.add(stretch_at(layout_.rows.start));
    } else {
      for (const std::unique_ptr<BlockReader> reader = blocks(); std::optional<Block> block = reader->next();
           cancel.check())
        census.add({std::move(*block), layout_.dialect});
    }
    const auto most = static_cast<uint32_t>(ragged_ == true ? kMaxColumns : layout_.header.size());
    const bool allows_short_rows = ragged_.value_or(census.has_short_rows());
    shape_ = {std::clamp(census.widest(), layout_.least_width, most), allows_short_rows ? 0 : layout_.least_width,
              layout_.comment};
    if (allows_short_rows && !ragged_) {
      warn(
          about_file("several rows have fewer fields than the header, and the rest of each is read as NULL; "
                     "the option ragged => false names the first such line"));
    }
  }

  void take_sample() {
    if (is_sampled_whole()) {
      const std::unique_ptr<BlockReader> reader = blocks();
      while (std::optional<Block> block = reader->next()) sample_.push_back(split(std::move(*block)));
      return;
    }
    for (size_t i = 0; i < kStretches; ++i) {
      Records records = stretch_at(layout_.rows.start + ((data_bytes() - kStretchBytes) * i / (kStretches - 1)));
      // A stretch that starts inside quotes makes no sense, and is left out. Where rows may be short, it can seem to.
      const bool has_quotes =
          layout_.dialect.quote && records.block().text.find(*layout_.dialect.quote) != std::string::npos;
      const bool may_mislead = i > 0 && shape_.least_fields == 0 && has_quotes;
      const bool is_sound = !records.find_rows(shape_) && !records.separators().broken && !may_mislead;
      if (is_sound && find_invalid_utf8(records.block().text) == std::string_view::npos)
        sample_.push_back(std::move(records));
    }
  }

  /// Shows each of the `open` columns, which are in order, to its guess.
  void look_at(const Records& records, std::span<const size_t> open, std::span<ColumnGuess> guesses) const {
    std::string scratch;
    for (size_t row = 0; row < records.rows().size(); ++row) {
      const size_t length = records.row_lengths().empty() ? shape_.width : records.row_lengths()[row];
      for (const size_t index : open) {
        if (index >= length) break;
        const std::string_view text =
            tabular::trim_invisible(records.text(records.rows()[row] + index, scratch).value_or(""));
        if (!text.empty() && text != options_.null_word) guesses[index].add(text);
      }
    }
  }

  std::vector<ColumnFormat> guess_formats(CancelToken& cancel) const {
    std::vector<ColumnGuess> guesses(shape_.width, ColumnGuess(conventions_of(options_.conventions, layout_.dialect)));
    std::vector<size_t> open(shape_.width);
    std::iota(open.begin(), open.end(), 0);
    if (is_sampled_whole() || is_guessed_) {
      for (const Records& records : sample_) look_at(records, open, guesses);
    }
    // Any text fits a text column, so no scan would notice that one had been left as text for want of evidence.
    for (const std::unique_ptr<BlockReader> reader = blocks(); !is_sampled_whole(); cancel.check()) {
      const tabular::MarksInUse marks = marks_in_use(guesses);
      if (is_guessed_) std::erase_if(open, [&](size_t index) { return !guesses[index].is_undecided(marks); });
      std::optional<Block> block = open.empty() ? std::nullopt : reader->next();
      if (!block) break;
      look_at(split(std::move(*block)), open, guesses);
    }
    const tabular::MarksInUse marks = marks_in_use(guesses);
    std::vector<ColumnFormat> formats;
    for (const ColumnGuess& guess : guesses) formats.push_back(guess.format(marks));
    return formats;
  }

  tabular::Options options_;
  std::optional<bool> ragged_;
  std::shared_ptr<const InputFile> file_;
  std::shared_ptr<std::atomic<bool>> guessed_wrong_;
  Layout layout_;
  bool is_guessed_;  // only a sample has been looked at, for the shape of the rows and for the types
  RowShape shape_;
  std::vector<Records> sample_;
  std::vector<ColumnFormat> formats_;
};

}  // namespace

std::shared_ptr<const FileTable> open_table(const FileSpec& spec) {
  spec.allow_options({"delimiter", "quote", "escape", "comment", "encoding", "header", "skip", "footer", "ragged",
                      "types", "text_columns", "null_word", "decimal_mark", "date_order"});
  try {
    return std::make_shared<CsvTable>(spec);
  } catch (const Error& failure) {
    if (failure.kind() != ErrorKind::GuessedType) throw;
    return std::make_shared<CsvTable>(spec);  // which now looks at every line
  }
}

}  // namespace weft::csv
