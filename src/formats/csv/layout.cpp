#include "formats/csv/layout.hpp"

#include <algorithm>

#include "formats/csv/records.hpp"
#include "formats/tabular/margins.hpp"
#include "io/compression.hpp"

namespace weft::csv {
namespace {

using tabular::kLinesLookedAt;
using tabular::Lines;

constexpr size_t kExcerptBytes = 32 << 10;

/// Some lines of a file that are not empty, as one dialect cuts them.
class Excerpt {
 public:
  /// Keeps the first `most` lines of the block, or else the last.
  Excerpt(const Block& block, const Dialect& dialect, std::string_view comment, size_t most, bool from_end)
      : records_(
            block.is_last ? block : Block::of(block.text.substr(0, whole_records(block.text, dialect)), block.offset),
            dialect) {
    std::vector<std::pair<Records::Line, bool>> found;
    bool follows_gap = false;
    for (uint32_t field = 0; field < records_.field_count() && (from_end || found.size() < most);) {
      const Records::Line line = records_.line_at(field);
      field += line.fields;
      const bool is_empty = records_.is_left_out(line, comment) || !holds_something(line);
      if (!is_empty) found.emplace_back(line, follows_gap);
      follows_gap = is_empty;
    }
    for (const auto& [line, is_after_gap] : std::span(found).last(std::min(most, found.size()))) {
      places_.push_back(line);
      lines_.emplace_back(cells_of(line), is_after_gap);
    }
  }

  const Records& records() const { return records_; }
  Lines lines() const { return lines_; }
  ByteRange range_of(size_t line) const { return records_.range_of(places_[line]); }

  /// Whether a space follows each of the line's delimiters.
  bool is_padded(size_t line) const {
    const auto [first, fields] = places_[line];
    for (uint32_t i = 1; i < lines_[line].used; ++i) {
      if (!records_.raw(first + i).starts_with(' ')) return false;
    }
    return fields > 1 && lines_[line].used > 1;
  }

 private:
  /// One more than a table may have, at most.
  static uint32_t kept_fields(Records::Line line) {
    return std::min<uint32_t>(line.fields, FileTable::kMaxColumns + 1);
  }

  std::string_view cell(size_t field, std::string& scratch) const {
    return tabular::trim_invisible(records_.text(field, scratch).value_or(""));
  }

  bool holds_something(Records::Line line) const {
    std::string scratch;
    for (uint32_t i = 0; i < kept_fields(line); ++i) {
      if (!cell(line.first_field + i, scratch).empty()) return true;
    }
    return false;
  }

  std::vector<std::string> cells_of(Records::Line line) const {
    std::vector<std::string> cells(kept_fields(line));
    std::string scratch;
    for (size_t i = 0; i < cells.size(); ++i) cells[i] = cell(line.first_field + i, scratch);
    return cells;
  }

  Records records_;
  std::vector<Records::Line> places_;
  std::vector<tabular::Line> lines_;
};

/// The start of a file as one dialect reads it.
struct Head {
  Excerpt excerpt;
  size_t titles;

  const Dialect& dialect() const { return excerpt.records().dialect(); }
  Lines table() const { return excerpt.lines().subspan(titles); }
  size_t width() const { return table()[0].cells.size(); }

  /// How well the dialect explains the lines. More is better.
  auto score() const {
    const Separators& separators = excerpt.records().separators();
    const double share = rows_that_fit(table()) / static_cast<double>(excerpt.lines().size());
    return std::tuple(width() > 1 ? share : 0, !separators.broken, !separators.stray_quote, titles == 0,
                      dialect().is_padded == excerpt.is_padded(titles));
  }

  /// A tie goes to the earlier, unless commas give many more fields than decimal commas could.
  bool beats(const Head& earlier) const {
    if (score() != earlier.score()) return score() > earlier.score();
    return dialect().delimiter == ',' && earlier.dialect().delimiter != '\t' && width() > 2 * earlier.width();
  }
};

/// Empty if the option is the empty string.
std::optional<char> character_option(const std::string& name, const std::string& given) {
  if (given == "\\t") return '\t';
  if (given.empty() && name != "delimiter") return std::nullopt;
  if (given.size() == 1 && given != "\r" && given != "\n") return given[0];
  throw error(ErrorKind::InvalidValue, "the option {} takes one ASCII character other than a line end, not '{}'", name,
              abbreviate(given));
}

/// Excel takes the delimiter from a first line such as `sep=;`. This takes that line off the text.
std::optional<char> take_declared_delimiter(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  const size_t start = line.starts_with('"') ? 1 : 0;
  if (line.size() < start + 5 || !equal_ignoring_case(line.substr(start, 4), "sep=")) return std::nullopt;
  const char delimiter = line[start + 4];
  if (delimiter == '"' || !is_ascii({&delimiter, 1})) return std::nullopt;
  if (line.find_first_not_of(std::string{delimiter, '"', ',', ' '}, start + 5) != line.npos) return std::nullopt;
  text.remove_prefix(line.size());
  return delimiter;
}

char delimiter_by_ending(const InputFile& file) {
  return lower_case(without_compression_ending(file.path())).ends_with(".tsv") ? '\t' : ',';
}

/// In order of preference. A comma is late, since it is the one that most often stands inside values.
std::string candidate_delimiters(std::string_view text, const FileSpec& spec, std::optional<char> declared) {
  if (const std::optional<std::string> given = spec.option("delimiter"))
    return {*character_option("delimiter", *given)};
  if (declared) return {*declared};
  const char usual = delimiter_by_ending(*spec.file);
  std::string delimiters = "\t;|,^~\x01\x1F";
  std::erase_if(delimiters, [&](char each) { return each != usual && text.find(each) == text.npos; });
  return delimiters;
}

/// `'id','name'`
bool starts_in_apostrophes(std::string_view text, char delimiter) {
  const std::string_view line = trim(text.substr(0, text.find_first_of("\r\n")));
  return line.starts_with('\'') && line.ends_with('\'') && line.find(std::string{'\'', delimiter, '\''}) != line.npos;
}

std::vector<Dialect> candidate_dialects(std::string_view text, const FileSpec& spec, std::optional<char> declared) {
  const std::optional<std::string> quote = spec.option("quote");
  const std::optional<size_t> escape = spec.choice("escape", {"", "\\"});
  std::vector<Dialect> dialects;
  for (const char delimiter : candidate_delimiters(text, spec, declared)) {
    Dialect dialect{delimiter, starts_in_apostrophes(text, delimiter) ? '\'' : '"', escape == 1};
    if (quote) dialect.quote = character_option("quote", *quote);
    if (dialect.quote == delimiter || dialect.quote == ' ' || dialect.quote == '\\')
      throw error(ErrorKind::InvalidValue, "the quote cannot be the delimiter, a space or a backslash");
    const bool may_be_padded = delimiter != ' ' && text.find(std::string{delimiter, ' '}) != text.npos;
    const bool may_escape = !escape && dialect.quote && text.find(std::string{'\\', *dialect.quote}) != text.npos;
    const size_t first = dialects.size();
    dialects.push_back(dialect);
    if (may_be_padded) dialects.emplace_back(dialect).is_padded = true;
    for (size_t i = first, end = dialects.size(); may_escape && i < end; ++i)
      dialects.emplace_back(Dialect(dialects[i])).has_backslashes = true;
  }
  return dialects;
}

/// Where the text goes on after so many lines.
uint64_t skip_lines(const InputFile& file, uint64_t offset, size_t lines) {
  for (char previous = 0; offset < file.size();) {
    for (const char c : file.read(offset, kExcerptBytes)) {
      const bool is_feed_after_return = c == '\n' && previous == '\r';
      if (lines == 0 && !is_feed_after_return) return offset;
      if (c == '\r' || (c == '\n' && !is_feed_after_return)) --lines;
      previous = c;
      ++offset;
    }
  }
  return offset;
}

void refuse_web_page(const InputFile& file, std::string_view text) {
  const std::string start = lower_case(trim(text).substr(0, 14));
  if (!start.starts_with("<!doctype html") && !start.starts_with("<html") && !start.starts_with("<?xml")) return;
  throw error(ErrorKind::BadData, "{} is a web page or XML, not delimited text", printable(file.path()))
      .hint("a download that fails may leave the server's error page");
}

Head best_head(const InputFile& file, const FileSpec& spec, const tabular::Options& options, std::string_view comment) {
  const uint64_t start = skip_lines(file, text_start(file), options.skip.value_or(0));
  for (size_t bytes = kExcerptBytes;; bytes = std::min(8 * bytes, BlockReader::kLongestRecord)) {
    const std::string read = file.read(start, bytes);
    std::string_view text = read;
    if (!spec.option("delimiter")) refuse_web_page(file, text);
    const std::optional<char> declared = take_declared_delimiter(text);
    Block block = Block::of(text, start + (read.size() - text.size()));
    block.is_last = start + read.size() == file.size();
    const char usual = delimiter_by_ending(file);
    std::optional<Head> best;
    for (const Dialect& dialect : candidate_dialects(text, spec, declared)) {
      Excerpt excerpt(block, dialect, comment, kLinesLookedAt, false);
      if (excerpt.lines().empty()) continue;
      const size_t titles = count_title_lines(excerpt.lines(), options);
      Head head{std::move(excerpt), titles};
      // For want of any sign, a file has the delimiter that its ending suggests.
      const bool is_default = best && best->width() == 1 && best->dialect().delimiter != usual;
      if (!best || (is_default ? dialect.delimiter == usual || head.width() > 1 : head.beats(*best)))
        best = std::move(head);
    }
    constexpr size_t kEnoughLines = 8;
    const bool is_all = block.is_last || bytes >= BlockReader::kLongestRecord;
    if (best && (is_all || best->excerpt.lines().size() >= kEnoughLines || bytes > 8 * kExcerptBytes))
      return std::move(*best);
    if (block.is_last) throw error(ErrorKind::BadData, "{} is empty: it has no header", printable(file.path()));
    if (is_all) {
      throw file.locate(error(ErrorKind::LimitExceeded, "the first line does not end: is a quote not closed?"),
                        block.offset);
    }
  }
}

void check_header(const InputFile& file, const Head& head) {
  const ByteRange range = head.excerpt.range_of(head.titles);
  const Records& records = head.excerpt.records();
  if (const std::optional<QuotedField>& broken = records.separators().broken;
      broken && records.block().offset + broken->flaw_at < range.end) {
    throw broken_quotes(file, *broken, records.block().offset);
  }
  if (head.width() > FileTable::kMaxColumns)
    throw error(ErrorKind::LimitExceeded, "{} has more than {} columns", printable(file.path()),
                FileTable::kMaxColumns);
  if (const size_t bad = find_invalid_utf8(file.read(range.start, range.end - range.start)); bad != std::string::npos)
    throw not_utf8(file, range.start + bad);
}

/// The last lines of the rows: at least `count`, if there are so many.
Excerpt read_tail(const InputFile& file, const Layout& layout, size_t count) {
  for (uint64_t bytes = kExcerptBytes;; bytes *= 8) {
    const bool is_all = bytes >= layout.rows.end - layout.rows.start;
    const uint64_t start = is_all ? layout.rows.start : skip_lines(file, layout.rows.end - bytes, 1);
    Block block = Block::of(file.read(start, layout.rows.end - std::min(start, layout.rows.end)), start);
    block.is_last = true;
    Excerpt tail(block, layout.dialect, layout.comment, std::max(count, kLinesLookedAt), true);
    if (is_all || tail.lines().size() >= count) return tail;
    if (bytes >= BlockReader::kLongestRecord)
      throw error(ErrorKind::LimitExceeded, "the footer of {} is too long", printable(file.path()));
  }
}

/// The lines at the end that cannot be rows, if they start like notes.
size_t count_notes(Lines lines, const Layout& layout) {
  const auto is_row = [&](const tabular::Line& line) {
    return line.cells.size() >= layout.least_width && line.used <= layout.header.size();
  };
  size_t first = lines.size();
  while (first > 0 && !is_row(lines[first - 1])) --first;
  if (first == 0) return 0;
  while (first < lines.size() && !is_note(lines[first])) ++first;
  const Lines notes = lines.subspan(first);
  // Without an empty line above them, they may be a heading and rows that are short.
  const bool are_apart = !notes.empty() && notes[0].follows_gap;
  return are_apart || std::ranges::all_of(notes, [](const auto& line) { return line.filled == 1; }) ? notes.size() : 0;
}

void leave_out_footer(const InputFile& file, const tabular::Options& options, Layout& layout) {
  constexpr std::string_view kEndOfDosFile = "\x1A";
  if (layout.rows.end > layout.rows.start && file.read(layout.rows.end - 1, 1) == kEndOfDosFile) --layout.rows.end;
  const Excerpt tail = read_tail(file, layout, options.footer.value_or(0));
  const Lines lines = tail.lines();
  if (!options.footer && tail.records().separators().broken) return;
  size_t count = std::min(options.footer ? *options.footer : count_notes(lines, layout), lines.size());
  // A last line without its end may be a row that was cut off.
  const bool may_be_cut_off = count == 1 && !lines.back().follows_gap && lines.back().first_filled() != "```" &&
                              !is_space(tail.records().block().text.back());
  if (may_be_cut_off && !options.footer) count = 0;
  if (count > 0) layout.rows.end = tail.range_of(lines.size() - count).start;
  if (options.footer) return;
  if (count > 0) {
    layout.warnings.push_back(fmt::format(
        "the last {} taken as notes below the table, from \"{}\" on; the option footer => N settles where it ends",
        count == 1 ? "line is" : fmt::format("{} lines are", count), abbreviate(lines.last(count)[0].first_filled())));
  }
  if (auto warning = tabular::judge_last_rows(lines.first(lines.size() - count), count))
    layout.warnings.push_back(std::move(*warning));
}

}  // namespace

Error broken_quotes(const InputFile& file, const QuotedField& field, uint64_t offset) {
  const bool is_unclosed = field.flaw == QuotedField::Flaw::Unclosed;
  return file
      .locate(Error(ErrorKind::BadData, is_unclosed ? "this quote is never closed"
                                                    : "this quote is never closed, or text follows its closing quote"),
              offset + field.flaw_at)
      .hint(R"(a quote within quotes is written twice; the option escape => '\' reads \" as one, )"
            "and quote => '' reads all quotes as text");
}

Layout find_layout(const InputFile& file, const FileSpec& spec, const tabular::Options& options) {
  Layout layout{.comment = spec.option("comment").value_or("")};
  const Head head = best_head(file, spec, options, layout.comment);
  check_header(file, head);
  tabular::Heading heading = judge_heading(head.excerpt.lines().first(head.titles), head.table(), options);
  const tabular::Line& first = head.table()[0];
  const ByteRange range = head.excerpt.range_of(head.titles);
  layout.dialect = head.dialect();
  layout.header = heading.has_names ? first.cells : std::vector<std::string>(first.cells.size());
  layout.least_width = static_cast<uint32_t>(first.used);
  layout.rows = {heading.has_names ? range.end : range.start, file.size()};
  layout.warnings = std::move(heading.warnings);
  leave_out_footer(file, options, layout);
  return layout;
}

}  // namespace weft::csv
