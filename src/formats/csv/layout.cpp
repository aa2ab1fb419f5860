#include "formats/csv/layout.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "formats/csv/records.hpp"
#include "types/calendar_text.hpp"
#include "types/number_guess.hpp"
#include "types/scalar_text.hpp"

namespace weft::csv {
namespace {

constexpr size_t kLinesLookedAt = 100;
constexpr size_t kMostTitleLines = 20;

struct HeadLine {
  std::vector<std::string> cells;  // trimmed
  size_t used;                     // up to the last that is filled
  uint64_t start;
  uint64_t end;
  bool follows_gap;
  bool padded;
};

bool looks_like_data(const std::string& cell) {
  int64_t day = 0;
  return NumberGuess::is_number(cell) || (!cell.empty() && is_digit(cell[0]) && parse_date(cell, day) == Fault::None);
}

bool has_data(const HeadLine& line) { return std::ranges::any_of(line.cells, looks_like_data); }

/// The first lines that are not empty, as one delimiter cuts them.
class Head {
 public:
  Head(const Block& block, char delimiter) : delimiter_(delimiter) {
    const std::string_view text =
        block.is_last ? block.text : block.text.substr(0, whole_records(block.text, delimiter));
    const Records records(Block::of(text, block.offset), delimiter);
    bool follows_gap = false;
    std::string scratch;
    for (uint32_t field = 0; field < records.field_count() && lines_.size() < kLinesLookedAt;) {
      const Records::Line line = records.line_at(field);
      field += line.fields;
      const size_t used = records.used_fields(line);
      if (used > 0) {
        const std::string_view last = records.raw(field - 1);
        HeadLine& added = lines_.emplace_back(HeadLine{{},
                                                       used,
                                                       records.block().offset_of(records.raw(line.first_field).data()),
                                                       records.block().offset_of(last.data() + last.size()) + 1,
                                                       follows_gap,
                                                       line.fields > 1});
        for (uint32_t i = line.first_field; i < field && added.cells.size() <= FileTable::kMaxColumns; ++i) {
          added.cells.emplace_back(trim(records.text(i, true, scratch).value_or("")));
          added.padded &= i == line.first_field || records.raw(i).starts_with(' ');
        }
        if (field == records.field_count() && records.ends_in_quotes())
          unclosed_at_ = records.block().offset_of(last.data());
      }
      follows_gap = used == 0;
    }
  }

  char delimiter() const { return delimiter_; }
  bool empty() const { return lines_.empty(); }
  const HeadLine& header() const { return lines_[header_]; }
  const HeadLine* title() const { return header_ > 0 ? lines_.data() : nullptr; }
  /// Where a quote opens that the header does not close.
  std::optional<uint64_t> unclosed_in_header() const {
    return header_ + 1 == lines_.size() ? unclosed_at_ : std::nullopt;
  }

  /// Unnamed columns at the end count only if something is written in them.
  size_t width() const {
    size_t used = 0;
    for (const HeadLine& line : std::span(lines_).subspan(header_)) used = std::max(used, line.used);
    return std::min(used, header().cells.size());
  }

  /// How well the delimiter explains the lines. More is better.
  std::tuple<bool, double, bool> score() const {
    return empty() ? std::tuple(false, 0.0, false)
                   : std::tuple(header().cells.size() > 1, agreement(header_), header_ == 0);
  }

  void skip_title() {
    for (size_t i = 1; i < std::min(lines_.size(), kMostTitleLines) && header_ == 0; ++i) {
      if (is_header_below_title(i)) header_ = i;
    }
  }

 private:
  double agreement(size_t header) const {
    const HeadLine& top = lines_[header];
    const auto fits = [&](const HeadLine& line) {
      return line.cells.size() >= top.used && line.used <= top.cells.size();
    };
    return static_cast<double>(std::ranges::count_if(std::span(lines_).subspan(header), fits)) /
           static_cast<double>(lines_.size() - header);
  }

  /// A title is narrower than the table, and something must tell it from a header above ragged rows.
  bool is_header_below_title(size_t index) const {
    const HeadLine& header = lines_[index];
    const auto above = std::span(lines_).first(index);
    const size_t widest = std::ranges::max(above, {}, &HeadLine::used).used;
    if (widest >= header.used || agreement(index) < 0.9 || looks_like_data(header.cells[0])) return false;
    if (header.follows_gap) return true;
    if (has_data(header) || index + 1 == lines_.size()) return false;
    const bool is_prose = above[0].cells[0].find_first_of(" =#:") != std::string::npos;
    const bool data_follows = has_data(lines_[index + 1]);
    return widest == 1 ? is_prose || data_follows : is_prose && data_follows;
  }

  char delimiter_;
  std::vector<HeadLine> lines_;
  size_t header_ = 0;
  std::optional<uint64_t> unclosed_at_;
};

/// In order of preference. A comma is last, since it is the one that most often stands inside values.
std::string candidate_delimiters(const FileSpec& spec) {
  const std::optional<std::string> given = spec.option("delimiter");
  if (!given) return "\t;|,";
  if (*given == "\\t") return "\t";
  if (given->size() != 1 || given->find_first_of("\"\r\n") != std::string::npos) {
    throw error(ErrorKind::InvalidValue, "the delimiter must be one ASCII character, other than a quote or a line end");
  }
  return *given;
}

/// The start of the file, after the lines that the option `skip` names.
Block read_head(const FileSpec& spec, size_t bytes) {
  const uint64_t start = text_start(*spec.file);
  const std::string text = spec.file->read(start, bytes);
  int64_t lines = 0;
  if (const auto skip = spec.option("skip"); skip && (parse_integer(*skip, lines) != Fault::None || lines < 0)) {
    throw error(ErrorKind::InvalidValue, "the option skip takes a number of lines, not '{}'", abbreviate(*skip));
  }
  size_t offset = 0;
  for (; lines > 0 && offset < text.size(); --lines) {
    offset = std::min(text.find_first_of("\r\n", offset), text.size() - 1);
    offset += text.compare(offset, 2, "\r\n") == 0 ? 2U : 1U;
  }
  Block block = Block::of(std::string_view(text).substr(offset), start + offset);
  block.is_last = start + text.size() == spec.file->size();
  return block;
}

Head best_head(const FileSpec& spec, bool may_have_title) {
  const std::string delimiters = candidate_delimiters(spec);
  for (size_t bytes = 32 << 10;; bytes *= 8) {
    const Block block = read_head(spec, bytes);
    std::optional<Head> best;
    for (const char delimiter : delimiters) {
      Head head(block, delimiter);
      if (may_have_title) head.skip_title();
      const bool is_default =
          delimiter == ',' && best && !std::get<0>(best->score()) && !lower_case(spec.file->path()).ends_with(".tsv");
      if (!best || is_default || head.score() > best->score()) best = std::move(head);
    }
    if (!best->empty()) return std::move(*best);
    if (block.is_last) throw error(ErrorKind::BadData, "{} is empty: it has no header", printable(spec.file->path()));
    if (bytes >= BlockReader::kLongestRecord) {
      throw spec.file->locate(error(ErrorKind::LimitExceeded, "the first line does not end: is a quote not closed?"),
                              block.offset);
    }
  }
}

/// An empty name becomes `column3`, and a second `id` becomes `id_2`.
std::vector<std::string> distinct_names(std::vector<std::string> names) {
  std::unordered_set<std::string> taken(names.begin(), names.end());
  std::unordered_map<std::string, size_t> uses;
  for (size_t i = 0; i < names.size(); ++i) {
    const bool is_given = !names[i].empty();
    const std::string base = is_given ? names[i] : fmt::format("column{}", i + 1);
    size_t& count = uses[base];
    if (is_given && count == 0) {
      count = 1;
      continue;
    }
    for (names[i] = base; !taken.insert(names[i]).second;)
      names[i] = fmt::format("{}_{}", base, count = std::max<size_t>(count, 1) + 1);
  }
  return names;
}

}  // namespace

Layout find_layout(const FileSpec& spec) {
  const InputFile& file = *spec.file;
  const bool has_header = spec.choice("header", {"false", "true"}).value_or(1) == 1;
  const Head head = best_head(spec, has_header && !spec.option("skip"));
  const HeadLine& header = head.header();
  if (const std::optional<uint64_t> offset = head.unclosed_in_header()) {
    throw file.locate(error(ErrorKind::BadData, "this quote is never closed"), *offset);
  }
  if (header.cells.size() > FileTable::kMaxColumns) {
    throw error(ErrorKind::LimitExceeded, "{} has more than {} columns", printable(file.path()),
                FileTable::kMaxColumns);
  }
  if (const size_t bad = find_invalid_utf8(file.read(header.start, header.end - header.start));
      bad != std::string::npos) {
    throw not_utf8(file, header.start + bad);
  }

  std::vector<std::string> names = has_header ? header.cells : std::vector<std::string>();
  names.resize(head.width());
  Layout layout{head.delimiter(), distinct_names(std::move(names)),
                std::min(has_header ? header.end : header.start, file.size()), header.padded};
  if (const HeadLine* title = head.title(); title && !title->cells[0].starts_with("sep=")) {
    layout.warnings.push_back(
        fmt::format("{}: \"{}\" is taken as a title above the header; the option skip => N settles where the header is",
                    printable(file.path()), abbreviate(title->cells[0])));
  }
  if (!spec.option("header") && looks_like_data(header.cells[0])) {
    layout.warnings.push_back(fmt::format(
        "{}: the first line is taken as the header, but looks like data; the option header => false reads it as a row",
        printable(file.path())));
  }
  return layout;
}

}  // namespace weft::csv
