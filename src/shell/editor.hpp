#pragma once

#include "shell/edit_line.hpp"
#include "shell/history.hpp"
#include "shell/keyboard.hpp"
#include "shell/offer.hpp"

namespace weft::shell {

/// Reads input until it is complete. Each further line has a prompt of its own, but the lines above can be reopened,
/// and are then edited as one text, as is an entry from the history or a paste.
class Editor {
 public:
  /// What the text means. Each is given all of it, with the lines above.
  struct Hooks {
    std::function<std::string(std::string_view text)> prompt_after;
    std::function<bool(std::string_view text)> is_complete;
    std::function<Completions(std::string_view text, size_t cursor)> complete;
  };

  Editor(Terminal& terminal, const History& history, Hooks hooks);

  /// Goes on with what is `unfinished`. After Ctrl-C the text is empty, and at the end of the input there is none.
  std::optional<std::string> read(std::string unfinished);

 private:
  using Then = EditLine::Then;
  using Line = EditLine::Line;

  /// Backward through the history, as the pattern is typed.
  struct Search {
    Line original;
    std::string prompt;
    std::string pattern;
    size_t entry;
    std::optional<char32_t> key;  // that is yet to be dealt with
  };

  void bind_keys();
  std::optional<char32_t> read_key();
  void attend(Terminal::Event event);

  /// With the lines below.
  Line whole_line() const;
  Then show(const Line& line);

  Then enter();
  Then interrupt();
  Then paste();
  Then complete();
  Then erase_backward();
  Then move_within_line(bool to_end);
  Then move_up();
  Then move_down();
  Then recall(size_t entry);
  Then search();
  Then find_entry(size_t below);

  void reopen_lines_above();
  /// Clears the screen from the start of the prompt, or of the prompts above too.
  void erase(std::string_view drawn_above);
  void list(const std::vector<std::string>& choices);

  Terminal& terminal_;
  const History& history_;
  Hooks hooks_;
  Keyboard keyboard_;
  EditLine edit_;

  std::string lines_above_;
  std::string lines_below_;  // for which the screen has no room
  std::string drawn_above_;  // as much of them as still stands right above, with the prompts
  size_t entry_ = 0;         // of the history, or its size for a new one
  Line draft_;               // that new one
  std::optional<Search> search_;
  bool is_interrupted_ = false;
};

}  // namespace weft::shell
