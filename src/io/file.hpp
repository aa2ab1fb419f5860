#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/function_ref.hpp"

namespace weft {

/// An open file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  int number() const { return number_; }

 private:
  int number_;
};

/// A descriptor that a call such as `eventfd` has just given. Throws if it gave none.
int opened(int descriptor);

/// A stretch of a file, and the room for its bytes.
struct FilePiece {
  uint64_t offset;
  std::span<char> into;
};

/// Where the bytes of an `InputFile` come from. Many threads read at once.
class FileContent {
 public:
  virtual ~FileContent() = default;
  virtual uint64_t size() const = 0;
  virtual bool is_remote() const { return false; }
  /// Fills each piece, or throws an error that names the file.
  virtual void read(std::span<const FilePiece> pieces) const = 0;
};

/// A file, here or on a server, which any number of threads can read at once.
class InputFile {
 public:
  InputFile(std::string name, std::unique_ptr<const FileContent> content);
  /// A regular file.
  explicit InputFile(const std::string& path);
  /// An unnamed temporary file, which `fill` writes to. `name` stands for its path in messages.
  InputFile(const std::string& name, FunctionRef<void(int descriptor)> fill);

  const std::string& path() const { return path_; }
  uint64_t size() const { return size_; }
  /// If so, each `read` takes a round trip, and each byte counts.
  bool is_remote() const { return content_->is_remote(); }

  /// Fills `into`, which must end within `size()`. A file that has shrunk is an error.
  void read(uint64_t offset, std::span<char> into) const;
  /// The same for several pieces. A remote file asks for all at once, and for neighbours in one request.
  void read(std::span<const FilePiece> pieces) const { content_->read(pieces); }
  /// Up to `limit` bytes.
  std::string read(uint64_t offset, size_t limit) const;

  /// Adds the line that holds byte `offset` to an error. This counts lines, so it is for errors only.
  Error locate(const Error& failure, uint64_t offset, size_t length = 1) const;

 private:
  std::string path_;
  std::unique_ptr<const FileContent> content_;
  uint64_t size_;
};

// These read to the end of a file or pipe.
void read_in_pieces(int descriptor, std::string_view name, FunctionRef<void(std::string_view)> take);
/// For a script, a catalog or the like, which is refused past 256 MiB.
std::string read_all(int descriptor, std::string_view name);
std::string read_all(const std::string& path);

void write_all(int descriptor, std::string_view bytes, std::string_view name);

/// Makes processes take turns at replacing a file. The lock is on its folder, since the file itself comes and goes.
class FolderLock {
 public:
  /// Gives up after some seconds.
  explicit FolderLock(const std::string& file);

 private:
  Descriptor descriptor_;
};

/// A file that is written whole or not at all: the bytes go to a neighbour, which `commit` renames over it.
/// A device or a pipe cannot be replaced, and is written directly.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes) const { write_all(descriptor_.number(), bytes, path_); }
  void commit();

 private:
  int open();

  std::string path_;
  std::string draft_;  // empty once committed, and when writing directly
  Descriptor descriptor_;
};

}  // namespace weft
