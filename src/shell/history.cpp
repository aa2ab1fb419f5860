#include "shell/history.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "base/text.hpp"
#include "io/file.hpp"
#include "shell/secrets.hpp"

namespace weft::shell {
namespace {

namespace fs = std::filesystem;

constexpr size_t kLongestFile = 1 << 20;  // at which its older half goes
constexpr size_t kLongestEntry = 64 << 10;

std::string history_path() {
  if (const char* path = std::getenv("WEFT_HISTORY")) return path;
  if (const char* state = std::getenv("XDG_STATE_HOME"); state && *state == '/')
    return fs::path(state) / "weft/history";
  const char* home = std::getenv("HOME");
  return home && *home != '\0' ? fs::path(home) / ".local/state/weft/history" : "";
}

std::string line_of(std::string_view entry) { return replaced(replaced(entry, "\\", "\\\\"), "\n", "\\n") + '\n'; }

std::string entry_of(std::string_view line) {
  return join(split(line, "\\\\"), "\\", [](std::string_view part) { return replaced(part, "\\n", "\n"); });
}

void make_private_folders(const fs::path& folder) {
  if (folder.empty() || fs::exists(folder)) return;
  make_private_folders(folder.parent_path());
  mkdir(folder.c_str(), S_IRWXU);
}

}  // namespace

History::History() : path_(history_path()) {
  try {
    if (fs::is_regular_file(path_)) {
      load();
    } else if (fs::exists(path_)) {
      path_.clear();
    }
  } catch (const std::exception& failure) {
    give_up(failure);
  }
}

void History::load() {
  const std::string lines = read_all(path_);
  for (const std::string_view line : split(lines, "\n")) {
    if (!line.empty() && is_text(line)) entries_.push_back(entry_of(line));
  }
}

void History::add(std::string_view entry) {
  if (trim(entry).empty() || (!entries_.empty() && entries_.back() == entry)) return;
  entries_.emplace_back(entry);
  try {
    if (!path_.empty() && entry.size() <= kLongestEntry) save(without_secrets(entry));
  } catch (const std::exception& failure) {
    give_up(failure);
  }
}

void History::save(std::string_view entry) const {
  constexpr mode_t kPrivate = S_IRUSR | S_IWUSR;
  make_private_folders(fs::path(path_).parent_path());
  const Descriptor file(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, kPrivate));
  const auto check = [&](int status) {
    if (status < 0) throw error(ErrorKind::File, "cannot write {}: {}", printable(path_), std::strerror(errno));
  };
  check(file.number());
  check(fchmod(file.number(), kPrivate));
  const FolderLock lock(path_);
  std::string lines = line_of(entry);
  if (fs::file_size(path_) + lines.size() > kLongestFile) {
    lines.insert(0, read_all(path_));
    lines.erase(0, lines.find('\n', lines.size() - (kLongestFile / 2)) + 1);
    check(ftruncate(file.number(), 0));
  }
  write_all(file.number(), lines, path_);
}

void History::give_up(const std::exception& failure) {
  const auto* own = dynamic_cast<const Error*>(&failure);
  std::fputs(
      fmt::format("warning: the history is not kept: {}\n", own ? own->message() : printable(failure.what())).c_str(),
      stderr);
  path_.clear();
}

}  // namespace weft::shell
