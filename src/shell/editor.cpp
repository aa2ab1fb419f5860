#include "shell/editor.hpp"

#include "formats/results/table_layout.hpp"
#include "shell/screen.hpp"

namespace weft::shell {
namespace {

constexpr size_t kNone = std::string_view::npos;

constexpr char32_t kDelete = 0x7F;

size_t start_of_line(std::string_view text, size_t place) { return text.substr(0, place).rfind('\n') + 1; }
size_t end_of_line(std::string_view text, size_t place) { return std::min(text.find('\n', place), text.size()); }

/// The place above or below the cursor, in the line that has `other`.
size_t in_same_column(const EditLine::Line& line, size_t other) {
  const size_t start = start_of_line(line.text, other);
  std::string_view target = std::string_view(line.text).substr(start, end_of_line(line.text, other) - start);
  return start + take_cells(target, display_width(line.before().substr(start_of_line(line.text, line.cursor)))).size();
}

}  // namespace

Editor::Editor(Terminal& terminal, const History& history, Hooks hooks)
    : terminal_(terminal),
      history_(history),
      hooks_(std::move(hooks)),
      keyboard_(terminal, std::bind_front(&Editor::attend, this)),
      edit_(terminal.screen(), [this] { return read_key(); }) {
  bind_keys();
}

void Editor::bind_keys() {
  edit_.bind({"^M", "^J"}, [this] { return enter(); }, "");
  edit_.bind({"\\e^M", "\\e^J"}, [this] { return edit_.insert("\n"), Then::Redraw; });
  edit_.bind({"^C"}, [this] { return interrupt(); }, "");
  edit_.bind({Keyboard::kStartOfPaste}, [this] { return paste(); });
  edit_.bind({"^I"}, [this] { return complete(); });
  edit_.bind({"^?", "^H"}, [this] { return erase_backward(); });
  edit_.bind({"^A", "\\e[H", "\\eOH", "\\e[1~"}, [this] { return move_within_line(false); });
  edit_.bind({"^E", "\\e[F", "\\eOF", "\\e[4~"}, [this] { return move_within_line(true); });
  edit_.bind({"\\e[A", "\\eOA"}, [this] { return move_up(); });
  edit_.bind({"\\e[B", "\\eOB"}, [this] { return move_down(); });
  edit_.bind({"^P", "\\e[5~"}, [this] { return recall(entry_ - 1); }, "k");
  edit_.bind({"^N", "\\e[6~"}, [this] { return recall(entry_ + 1); }, "j");
  edit_.bind({"^R"}, [this] { return search(); }, "/");
  edit_.bind({"^W"}, "ed-delete-prev-word");
  edit_.bind({"^U"}, "vi-kill-line-prev");
  edit_.bind({"\\e[3~"}, "ed-delete-next-char");
  edit_.bind({"\\e[1;5D", "\\e[1;3D"}, "ed-prev-word");
  edit_.bind({"\\e[1;5C", "\\e[1;3C"}, "em-next-word");
  if (edit_.has_vi_keys()) edit_.bind({"^]"}, "vi-command-mode");
}

std::optional<std::string> Editor::read(std::string unfinished) {
  lines_above_ = std::move(unfinished);
  drawn_above_.clear();
  is_interrupted_ = false;
  std::optional<std::string> line;
  keyboard_.start();
  do {
    entry_ = history_.entries().size();
    edit_.set_prompt(hooks_.prompt_after(lines_above_));
    line = edit_.read();
    lines_above_ += line.value_or("");
    drawn_above_ += edit_.prompt() + line.value_or("");
  } while (line && !is_interrupted_ && !hooks_.is_complete(lines_above_));
  keyboard_.stop();
  if (line) return is_interrupted_ ? "" : lines_above_;
  terminal_.write("\n");
  return std::nullopt;
}

std::optional<char32_t> Editor::read_key() {
  const std::optional<char32_t> key = keyboard_.read();
  if (search_ && key) {
    search_->key = key;
    return control('R');
  }
  // libedit would wait for the rest of a sequence.
  return key == kEscape && !terminal_.has_input() && edit_.has_vi_keys() ? control(']') : key;
}

void Editor::attend(Terminal::Event event) {
  if (event == Terminal::Event::Suspend) {
    keyboard_.stop();
    edit_.set_raw(false);
    Terminal::suspend();
    edit_.set_raw(true);
    keyboard_.start();
    drawn_above_.clear();
    terminal_.write("\r");
  } else {
    erase("");
  }
  edit_.draw_anew();
}

Editor::Line Editor::whole_line() const {
  Line line = edit_.line();
  line.text += lines_below_;
  return line;
}

/// Of a text that is taller than the screen, libedit draws the end, and can put the cursor only there.
Editor::Then Editor::show(const Line& line) {
  const std::string_view text = line.text;
  const size_t columns = columns_of(terminal_.screen());
  size_t end = end_of_line(text, line.cursor);
  for (size_t row = row_after(edit_.prompt() + line.text.substr(0, end), columns); end < text.size();) {
    const size_t next = end_of_line(text, end + 1);
    row += row_after(text.substr(end, next - end), columns);
    if (row >= rows_of(terminal_.screen())) break;
    end = next;
  }
  edit_.set_line({line.text.substr(0, end), line.cursor});
  lines_below_ = text.substr(end);
  return Then::Redraw;
}

Editor::Then Editor::enter() {
  const Line line = whole_line();
  const bool is_within_lines = line.text.find('\n') != kNone && !line.after().empty();
  if (is_within_lines && !hooks_.is_complete(lines_above_ + line.text + '\n')) {
    edit_.insert("\n");
    return Then::Redraw;
  }
  edit_.finish();
  return show({line.text, line.text.size()});
}

Editor::Then Editor::interrupt() {
  const std::string text = edit_.line().text + "^C";
  is_interrupted_ = true;
  edit_.finish();
  return show({text, text.size()});
}

Editor::Then Editor::paste() {
  const std::optional<std::string> text = keyboard_.read_paste();
  if (!text) return interrupt();
  edit_.insert(*text);
  return show(whole_line());
}

/// A tab is itself if it indents, or if more input is there already, as from a paste without marks.
Editor::Then Editor::complete() {
  Line line = whole_line();
  const bool indents = trim(line.before().substr(start_of_line(line.text, line.cursor))).empty();
  if (terminal_.has_input() || (indents && !(lines_above_.empty() && line.text.empty()))) {
    edit_.insert("\t");
    return Then::Redraw;
  }
  const Completions found = hooks_.complete(lines_above_ + line.text, lines_above_.size() + line.cursor);
  if (found.choices.empty() || found.start < lines_above_.size()) return Then::Beep;
  const size_t start = found.start - lines_above_.size();
  std::string common = found.common_start();
  if (found.choices.size() > 1 && common.size() <= line.cursor - start) {
    list(found.choices);
    return Then::Redraw;
  }
  if (common.ends_with(' ') && !line.after().empty() && line.after()[0] != '\n') common.pop_back();
  line.text.replace(start, line.cursor - start, common);
  return show({line.text, start + common.size()});
}

void Editor::list(const std::vector<std::string>& choices) {
  const size_t columns = columns_of(terminal_.screen());
  const Line line = edit_.line();
  const size_t rows_below =
      row_after(edit_.prompt() + line.text, columns) - row_after(edit_.prompt() + std::string(line.before()), columns);
  terminal_.write(std::string(rows_below + 1, '\n') + in_columns(choices, columns));
  drawn_above_.clear();
  edit_.draw_anew();
}

Editor::Then Editor::erase_backward() {
  if (edit_.line().cursor == 0) reopen_lines_above();
  Line line = whole_line();
  if (line.cursor == 0) return Then::Beep;
  const size_t start = character_offset(line.text, count_characters(line.before()) - 1);
  return show({line.text.erase(start, line.cursor - start), start});
}

Editor::Then Editor::move_within_line(bool to_end) {
  const Line line = whole_line();
  return show({line.text, (to_end ? end_of_line : start_of_line)(line.text, line.cursor)});
}

Editor::Then Editor::move_up() {
  if (edit_.line().before().find('\n') == kNone) reopen_lines_above();
  const Line line = whole_line();
  const size_t above = line.before().rfind('\n');
  if (above == kNone) return recall(entry_ - 1);
  return show({line.text, in_same_column(line, above)});
}

Editor::Then Editor::move_down() {
  const Line line = whole_line();
  const size_t end = line.text.find('\n', line.cursor);
  if (end == kNone) return recall(entry_ + 1);
  return show({line.text, in_same_column(line, end + 1)});
}

Editor::Then Editor::recall(size_t entry) {
  const std::vector<std::string>& entries = history_.entries();
  if (entry > entries.size()) return Then::Beep;
  if (entry_ == entries.size()) draft_ = whole_line();
  entry_ = entry;
  return show(entry == entries.size() ? draft_ : Line{entries[entry], entries[entry].size()});
}

Editor::Then Editor::search() {
  const size_t newest = history_.entries().size();
  if (!search_) {
    search_ = {whole_line(), edit_.prompt(), "", newest};
    return find_entry(newest);
  }
  const char32_t key = search_->key.value();
  std::string& pattern = search_->pattern;
  if (key == control('R')) return find_entry(search_->entry);
  if (key == kDelete || key == control('H')) {
    if (!pattern.empty()) pattern.erase(character_offset(pattern, count_characters(pattern) - 1));
    return find_entry(newest);
  }
  if (key >= ' ') {
    append_code_point(static_cast<int32_t>(key), pattern);
    return find_entry(std::min(search_->entry + 1, newest));
  }
  // Any other key ends the search, and then has its usual meaning.
  if (key == control('G')) {
    show(search_->original);
  } else {
    if (entry_ == newest) draft_ = search_->original;
    if (search_->entry < newest) entry_ = search_->entry;
    if (key != kEscape || terminal_.has_input()) edit_.press(key);
  }
  edit_.set_prompt(std::exchange(search_, std::nullopt)->prompt);
  return Then::Redraw;
}

Editor::Then Editor::find_entry(size_t below) {
  const std::string wanted = lower_case(search_->pattern);
  bool is_found = wanted.empty();
  for (size_t entry = below; !is_found && entry-- > 0;) {
    const std::string& text = history_.entries()[entry];
    const std::string lower = lower_case(text);
    const size_t place = lower.find(wanted);
    if (place == kNone || (entry != search_->entry && below == search_->entry && text == whole_line().text)) continue;
    show({text, character_offset(text, count_characters(lower.substr(0, place)))});
    search_->entry = entry;
    is_found = true;
  }
  edit_.set_prompt(fmt::format("({} '{}') ", is_found ? "search" : "no more", search_->pattern));
  return is_found ? Then::Redraw : Then::Beep;
}

void Editor::reopen_lines_above() {
  if (lines_above_.empty()) return;
  const Line line = whole_line();
  erase(std::exchange(drawn_above_, {}));
  show({lines_above_ + line.text, lines_above_.size() + line.cursor});
  lines_above_.clear();
  edit_.set_prompt(hooks_.prompt_after(""));
  edit_.draw_anew();
}

void Editor::erase(std::string_view drawn_above) {
  const size_t rows = row_after(fmt::format("{}{}{}", drawn_above, edit_.prompt(), edit_.line().before()),
                                columns_of(terminal_.screen()));
  terminal_.write("\r");
  terminal_.control((rows > 0 ? fmt::format("\x1b[{}A", rows) : "") + "\x1b[J");
}

}  // namespace weft::shell
