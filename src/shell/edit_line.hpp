#pragma once

#include <clocale>
#include <functional>
#include <optional>
#include <string>
#include <vector>

struct editline;  // NOLINT(readability-identifier-naming)

namespace weft::shell {

/// libedit, which is loaded on first use. It draws the line and has the usual keys for editing it. It works in UTF-8
/// whatever the locale is, and only on the thread that made it. There can be one at a time.
class EditLine {
 public:
  /// What libedit does after a key.
  enum class Then : uint8_t { Redraw, Beep };

  struct Line {
    std::string text;
    size_t cursor = 0;  // in bytes

    std::string_view before() const { return std::string_view(text).substr(0, cursor); }
    std::string_view after() const { return std::string_view(text).substr(cursor); }
  };

  /// `read_key` gives the next character, or nothing to make `read` return.
  EditLine(int screen, std::function<std::optional<char32_t>()> read_key);
  EditLine(const EditLine&) = delete;
  EditLine& operator=(const EditLine&) = delete;
  ~EditLine();

  bool has_vi_keys() const;
  /// Keys are spelled as in `~/.editrc`. With a `vi_key`, even an empty one, they and it work in vi's command mode too.
  void bind(std::initializer_list<const char*> keys, std::function<Then()> action, const char* vi_key = nullptr);
  void bind(std::initializer_list<const char*> keys, const char* builtin);

  void set_prompt(std::string prompt) { prompt_ = std::move(prompt); }
  const std::string& prompt() const { return prompt_; }
  /// Until an action calls `finish`. Empty at the end of the input.
  std::optional<std::string> read();

  // For actions:
  Line line() const;
  void set_line(const Line& wanted);
  void insert(const std::string& text);
  /// Takes this key next.
  void press(char32_t key);
  void finish();
  /// Draws all anew for the terminal's present size, from where the cursor is, which must be the start of a row.
  void draw_anew();
  /// Whether keys come one at a time, and without an echo.
  void set_raw(bool is_raw);

 private:
  struct Callbacks;

  std::function<std::optional<char32_t>()> read_key_;
  std::vector<std::function<Then()>> actions_;
  std::string prompt_;
  locale_t utf8_;
  locale_t earlier_locale_;
  editline* state_;
};

}  // namespace weft::shell
