#include "shell/edit_line.hpp"

#include <histedit.h>
#include <unistd.h>

#include <array>
#include <memory>
#include <utility>

#include "base/error.hpp"
#include "base/shared_library.hpp"
#include "base/text.hpp"

namespace weft::shell {
namespace {

struct Libedit {
  SharedLibrary library{"libedit.so.2", "libedit2"};
  WEFT_LOAD(el_init);
  WEFT_LOAD(el_end);
  WEFT_LOAD(el_get);
  WEFT_LOAD(el_set);
  WEFT_LOAD(el_wset);
  WEFT_LOAD(el_source);
  WEFT_LOAD(el_gets);
  WEFT_LOAD(el_line);
  WEFT_LOAD(el_cursor);
  WEFT_LOAD(el_insertstr);
  WEFT_LOAD(el_deletestr);
  WEFT_LOAD(el_wpush);
  WEFT_LOAD(el_resize);
};

const Libedit& libedit() {
  static const Libedit loaded;
  return loaded;
}

/// No action of ours can move below the line as libedit's own does, so `finish` presses a key that is bound to that.
constexpr char32_t kFinishKey = '^' & 0x1F;
constexpr size_t kMostActions = 16;

int length_of(std::string_view text) { return static_cast<int>(count_characters(text)); }

}  // namespace

struct EditLine::Callbacks {
  static inline EditLine* self = nullptr;

  static char* prompt(editline* /*state*/) { return self->prompt_.data(); }

  static int read_key(editline* /*state*/, wchar_t* key) {
    const std::optional<char32_t> read = self->read_key_();
    *key = static_cast<wchar_t>(read.value_or(0));
    return read ? 1 : 0;
  }

  /// libedit does not tell a function for which keys it is called, so each action has its own.
  template <size_t Number>
  static unsigned char act(editline* /*state*/, wint_t /*key*/) noexcept {
    try {
      return self->actions_[Number]() == Then::Redraw ? CC_REFRESH : CC_REFRESH_BEEP;
    } catch (const std::exception&) {
      return CC_REFRESH_BEEP;
    }
  }

  template <size_t... Numbers>
  static auto all_acts(std::index_sequence<Numbers...> /*numbers*/) {
    return std::array{act<Numbers>...};
  }
};

EditLine::EditLine(int screen, std::function<std::optional<char32_t>()> read_key) : read_key_(std::move(read_key)) {
  const Libedit& library = libedit();
  Callbacks::self = this;
  utf8_ = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (!utf8_) utf8_ = newlocale(LC_CTYPE_MASK, "", nullptr);
  earlier_locale_ = uselocale(utf8_);
  // A terminal that the system does not know is far more likely new than dumb, so libedit's complaint goes nowhere.
  const std::unique_ptr<FILE, int (*)(FILE*)> nowhere(std::fopen("/dev/null", "we"), std::fclose);
  state_ = library.el_init("weft", stdin, screen == STDOUT_FILENO ? stdout : stderr, nowhere ? nowhere.get() : stderr);
  if (!state_) throw Error(ErrorKind::OutOfMemory, "the line editor cannot start");
  if (library.el_set(state_, EL_TERMINAL, nullptr) != 0) library.el_set(state_, EL_TERMINAL, "xterm");
  library.el_set(state_, EL_SETFP, 2, stderr);
  library.el_set(state_, EL_EDITOR, "emacs");
  library.el_source(state_, nullptr);
  library.el_set(state_, EL_EDITMODE, 1);
  library.el_set(state_, EL_PROMPT, Callbacks::prompt);
  library.el_wset(state_, EL_GETCFN, Callbacks::read_key);
  bind({"^^"}, "ed-newline");
  library.el_set(state_, EL_BIND, "-a", "^^", "ed-newline", nullptr);
}

EditLine::~EditLine() {
  libedit().el_end(state_);
  uselocale(earlier_locale_);
  if (utf8_) freelocale(utf8_);
}

bool EditLine::has_vi_keys() const {
  const char* editor = nullptr;
  return libedit().el_get(state_, EL_EDITOR, &editor) == 0 && editor && std::string_view(editor) == "vi";
}

void EditLine::bind(std::initializer_list<const char*> keys, std::function<Then()> action, const char* vi_key) {
  // Some releases keep the name that they are given, and not a copy.
  static std::array<std::wstring, kMostActions> names;
  const size_t number = actions_.size();
  const std::string name = fmt::format("weft-{}", number);
  const wchar_t* kept = names.at(number).assign(name.begin(), name.end()).c_str();
  actions_.push_back(std::move(action));
  libedit().el_wset(state_, EL_ADDFN, kept, L"", Callbacks::all_acts(std::make_index_sequence<kMostActions>())[number]);
  bind(keys, name.c_str());
  if (!vi_key) return;
  for (const char* key : keys) libedit().el_set(state_, EL_BIND, "-a", key, name.c_str(), nullptr);
  if (*vi_key != '\0') libedit().el_set(state_, EL_BIND, "-a", vi_key, name.c_str(), nullptr);
}

void EditLine::bind(std::initializer_list<const char*> keys, const char* builtin) {
  for (const char* key : keys) libedit().el_set(state_, EL_BIND, key, builtin, nullptr);
}

std::optional<std::string> EditLine::read() {
  set_raw(true);
  int count = 0;
  const char* text = libedit().el_gets(state_, &count);
  return text && count > 0 ? std::optional<std::string>(text) : std::nullopt;
}

EditLine::Line EditLine::line() const {
  const LineInfo* info = libedit().el_line(state_);
  if (!info->buffer) return {};
  return {std::string(info->buffer, info->lastchar), static_cast<size_t>(info->cursor - info->buffer)};
}

void EditLine::set_line(const Line& wanted) {
  const Line present = line();
  libedit().el_cursor(state_, length_of(present.after()));
  if (present.text != wanted.text) {
    libedit().el_deletestr(state_, length_of(present.text));
    insert(wanted.text);
  }
  libedit().el_cursor(state_, -length_of(wanted.after()));
}

void EditLine::insert(const std::string& text) { libedit().el_insertstr(state_, text.c_str()); }

void EditLine::press(char32_t key) { libedit().el_wpush(state_, std::array{static_cast<wchar_t>(key), L'\0'}.data()); }

void EditLine::finish() { press(kFinishKey); }

void EditLine::draw_anew() {
  libedit().el_resize(state_);
  libedit().el_set(state_, EL_REFRESH);
}

void EditLine::set_raw(bool is_raw) {
  libedit().el_resize(state_);
  libedit().el_set(state_, EL_PREP_TERM, is_raw ? 1 : 0);
}

}  // namespace weft::shell
