#include "io/file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <random>

#include "base/text.hpp"

namespace weft {
namespace {

namespace fs = std::filesystem;

constexpr size_t kChunkBytes = 1 << 16;

Error system_error(std::string_view action, std::string_view path, int code = errno) {
  return error(code == EPIPE ? ErrorKind::OutputClosed : ErrorKind::File, "cannot {} {}: {}", action, printable(path),
               std::generic_category().message(code));
}

std::string suggest_neighbour(const fs::path& path) {
  std::vector<std::string> neighbours;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(path.has_parent_path() ? path.parent_path() : ".", ignored)) {
    if (entry.path().extension() == path.extension()) neighbours.push_back(entry.path().filename());
  }
  std::sort(neighbours.begin(), neighbours.end());
  return suggest(path.filename().string(), neighbours);
}

int open_for_reading(const std::string& path, int flags) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | flags);
  if (descriptor >= 0) return descriptor;
  const int code = errno;
  throw system_error("open", path, code).hint(code == ENOENT ? suggest_neighbour(path) : "");
}

class LocalContent final : public FileContent {
 public:
  // O_NONBLOCK keeps a named pipe from blocking before it can be refused.
  explicit LocalContent(std::string path) : path_(std::move(path)), descriptor_(open_for_reading(path_, O_NONBLOCK)) {
    struct stat status{};
    if (::fstat(descriptor_.number(), &status) != 0) throw system_error("read", path_);
    if (!S_ISREG(status.st_mode)) throw error(ErrorKind::File, "cannot read {}: it is not a regular file", path_);
    size_ = static_cast<uint64_t>(status.st_size);
  }

  LocalContent(std::string name, FunctionRef<void(int descriptor)> fill)
      : path_(std::move(name)),
        descriptor_(::open(fs::temp_directory_path().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600)) {
    if (descriptor_.number() < 0) throw system_error("make a temporary file for", path_);
    fill(descriptor_.number());
    size_ = static_cast<uint64_t>(::lseek(descriptor_.number(), 0, SEEK_END));
  }

  uint64_t size() const override { return size_; }

  void read(std::span<const FilePiece> pieces) const override {
    for (auto [offset, into] : pieces) {
      while (!into.empty()) {
        const ssize_t count = ::pread(descriptor_.number(), into.data(), into.size(), static_cast<off_t>(offset));
        if (count < 0 && errno == EINTR) continue;
        if (count < 0) throw system_error("read", path_);
        if (count == 0) throw error(ErrorKind::File, "{} became shorter while it was being read", path_);
        offset += static_cast<uint64_t>(count);
        into = into.subspan(static_cast<size_t>(count));
      }
    }
  }

 private:
  std::string path_;
  Descriptor descriptor_;
  uint64_t size_ = 0;
};

}  // namespace

Descriptor::~Descriptor() { ::close(number_); }

InputFile::InputFile(std::string name, std::unique_ptr<const FileContent> content)
    : path_(std::move(name)), content_(std::move(content)), size_(content_->size()) {}

InputFile::InputFile(const std::string& path) : InputFile(path, std::make_unique<LocalContent>(path)) {}

InputFile::InputFile(const std::string& name, FunctionRef<void(int descriptor)> fill)
    : InputFile(name, std::make_unique<LocalContent>(name, fill)) {}

int opened(int descriptor) {
  if (descriptor >= 0) return descriptor;
  throw error(ErrorKind::LimitExceeded, "cannot open one more descriptor: {}", std::generic_category().message(errno))
      .hint("see ulimit -n");
}

void InputFile::read(uint64_t offset, std::span<char> into) const { read(std::array{FilePiece{offset, into}}); }

std::string InputFile::read(uint64_t offset, size_t limit) const {
  std::string bytes(std::min<uint64_t>(limit, size_ - std::min(offset, size_)), '\0');
  read(offset, bytes);
  return bytes;
}

Error InputFile::locate(const Error& failure, uint64_t offset, size_t length) const {
  constexpr size_t kShownAfter = 400;
  constexpr size_t kLongestLine = 16 << 20;
  size_t line_number = 1;
  uint64_t line_start = 0;
  char previous = 0;
  for (uint64_t position = 0; position < std::min(offset, size_);) {
    for (const char c : read(position, std::min<uint64_t>(kChunkBytes, offset - position))) {
      ++position;
      if (c == '\r' || (c == '\n' && previous != '\r')) ++line_number;
      if (c == '\r' || c == '\n') line_start = position;
      previous = c;
    }
  }
  const size_t column = std::min<uint64_t>(offset - line_start, kLongestLine);
  const std::string text = read(offset - column, column + kShownAfter);
  const std::string_view line = std::string_view(text).substr(0, text.find_first_of("\r\n", column));
  return Error(failure.kind(), fmt::format("{}, line {}: {}", path_, line_number, failure.message()))
      .showing(excerpt(path_, line_number, line, column, length));
}

void read_in_pieces(int descriptor, std::string_view name, FunctionRef<void(std::string_view)> take) {
  std::array<char, kChunkBytes> chunk{};
  while (const ssize_t count = ::read(descriptor, chunk.data(), chunk.size())) {
    if (count < 0 && errno != EINTR) throw system_error("read", name);
    if (count > 0) take({chunk.data(), static_cast<size_t>(count)});
  }
}

std::string read_all(int descriptor, std::string_view name) {
  constexpr size_t kMostBytes = 256 << 20;
  std::string bytes;
  const auto make_room = [&](size_t size) {
    if (size > kMostBytes)
      throw error(ErrorKind::LimitExceeded, "{} is longer than {} MiB", printable(name), kMostBytes >> 20U);
    if (size > bytes.capacity()) bytes.reserve(std::bit_ceil(size));
  };
  if (struct stat status{}; ::fstat(descriptor, &status) == 0) make_room(static_cast<size_t>(status.st_size));
  read_in_pieces(descriptor, name, [&](std::string_view piece) {
    make_room(bytes.size() + piece.size());
    bytes += piece;
  });
  return bytes;
}

std::string read_all(const std::string& path) { return read_all(Descriptor(open_for_reading(path, 0)).number(), path); }

void write_all(int descriptor, std::string_view bytes, std::string_view name) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) throw system_error("write", name);
    if (count > 0) bytes.remove_prefix(static_cast<size_t>(count));
  }
}

FolderLock::FolderLock(const std::string& file)
    : descriptor_(open_for_reading(fs::weakly_canonical(fs::absolute(file)).parent_path(), O_DIRECTORY)) {
  constexpr int kTries = 2000;
  constexpr useconds_t kMicrosBetweenTries = 5000;
  for (int i = 1; ::flock(descriptor_.number(), LOCK_EX | LOCK_NB) != 0; ++i) {
    if (errno != EWOULDBLOCK || i == kTries) throw system_error("lock the folder of", file);
    ::usleep(kMicrosBetweenTries);
  }
}

OutputFile::OutputFile(const std::string& path) : path_(path), descriptor_(open()) {}

OutputFile::~OutputFile() {
  if (!draft_.empty()) ::unlink(draft_.c_str());
}

int OutputFile::open() {
  struct stat old{};
  const bool exists = ::stat(path_.c_str(), &old) == 0;
  int descriptor = -1;
  if (exists && !S_ISREG(old.st_mode)) {
    descriptor = ::open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else if (!exists || ::access(path_.c_str(), W_OK) == 0) {
    if (exists) path_ = fs::canonical(path_);  // replace what a link points to, not the link
    draft_ = fs::path(path_).replace_filename(fmt::format(".weft-{:08x}.tmp", std::random_device()()));
    descriptor = ::open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666);
    if (exists && descriptor >= 0) ::fchmod(descriptor, old.st_mode);
  }
  if (descriptor < 0) throw system_error("write", path_);
  return descriptor;
}

void OutputFile::commit() {
  if (draft_.empty()) return;
  if (::fdatasync(descriptor_.number()) != 0 || ::rename(draft_.c_str(), path_.c_str()) != 0) {
    throw system_error("write", path_);
  }
  draft_.clear();
}

}  // namespace weft
