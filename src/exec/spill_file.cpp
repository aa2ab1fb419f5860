#include "exec/spill_file.hpp"

#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <system_error>

#include "base/text.hpp"

namespace weft {
namespace {

std::atomic<uint64_t> spilled_bytes = 0;

std::string temporary_folder() {
  const char* chosen = secure_getenv("TMPDIR");
  return chosen && *chosen != '\0' ? chosen : "/tmp";
}

char* extend(Array<char>& bytes, size_t count) {
  bytes.resize(bytes.size() + count);
  return bytes.end() - count;
}

const char* take(std::span<const char>& bytes, size_t count) {
  return std::exchange(bytes, bytes.subspan(count)).data();
}

template <class T>
void pack_slots(const T* slots, Rows rows, Array<char>& bytes) {
  char* out = extend(bytes, rows.size() * sizeof(T));
  for (size_t i = 0; i < rows.size(); ++i) std::memcpy(out + (i * sizeof(T)), slots + rows[i], sizeof(T));
}

template <class T>
void unpack_slots(std::span<const char>& bytes, size_t size, T* slots) {
  if (size > 0) std::memcpy(static_cast<void*>(slots), take(bytes, size * sizeof(T)), size * sizeof(T));
}

}  // namespace

size_t memory_allowance() {
  constexpr size_t kLeast = 256 << 10;  // with less, no step would get anywhere
  const MemoryBudget* budget = MemoryBudget::current();
  if (!budget) return SIZE_MAX;
  return std::max(kLeast, budget->unused() / 5 * 2);
}

SpillFile::SpillFile(std::optional<uint64_t> limit)
    : folder_(temporary_folder()), descriptor_(::open(folder_.c_str(), O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600)) {
  struct statvfs disk{};
  if (descriptor_.number() < 0 || ::fstatvfs(descriptor_.number(), &disk) != 0) throw failure("make", errno);
  limit_ = limit.value_or((spilled_bytes + (disk.f_bavail * disk.f_frsize)) / 10 * 9);
}

SpillFile::~SpillFile() { spilled_bytes -= size_; }

Error SpillFile::failure(std::string_view action, int code) const {
  return error(ErrorKind::File, "cannot {} a temporary file in {}: {}", action, printable(folder_),
               std::generic_category().message(code))
      .hint("it holds the rows that exceed --memory-limit; TMPDIR chooses another folder");
}

uint64_t SpillFile::append(std::span<const char> bytes) {
  const uint64_t start = size_.fetch_add(bytes.size());
  if ((spilled_bytes += bytes.size()) > limit_) {
    throw error(ErrorKind::OutOfMemory,
                "the query needs more than its memory limit and {:g} MB of temporary files in {}",
                static_cast<double>(limit_) / 1e6, printable(folder_))
        .hint("raise --memory-limit or --spill-limit, or set TMPDIR to a folder with more room");
  }
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        ::pwrite(descriptor_.number(), bytes.data() + done, bytes.size() - done, static_cast<off_t>(start + done));
    if (count < 0 && errno != EINTR) throw failure("write", errno);
    done += static_cast<size_t>(std::max<ssize_t>(count, 0));
  }
  return start;
}

void SpillFile::read(uint64_t offset, std::span<char> into) const {
  if (::pread(descriptor_.number(), into.data(), into.size(), static_cast<off_t>(offset)) != std::ssize(into))
    throw failure("read", errno);
}

// A column is its children, its slots, what those point to, and its NULLs.

void pack(const Column& column, Rows rows, Array<char>& bytes) {
  visit_physical(column.type().physical(), [&]<class T>() {
    if constexpr (std::is_same_v<T, StructRef>) {
      for (size_t i = 0; i < column.type().fields().size(); ++i) pack(column.child(i), rows, bytes);
    } else {
      pack_slots(column.values<T>(), rows, bytes);
    }
    if constexpr (std::is_same_v<T, StringRef>) {
      for (const Row row : rows) {
        if (!column.at<T>(row).is_inline()) bytes.append(column.text(row));
      }
    } else if constexpr (std::is_same_v<T, ListRef>) {
      Selection elements;
      for (const Row row : rows) {
        for (Row i = 0; i < column.at<T>(row).size; ++i) elements.push_back(column.at<T>(row).first + i);
      }
      pack(column.child(), elements, bytes);
    }
  });
  bytes.push_back(column.nulls() ? 1 : 0);
  if (column.nulls()) pack_slots(column.nulls(), rows, bytes);
}

void unpack(std::span<const char>& bytes, size_t size, Column& column) {
  visit_physical(column.type().physical(), [&]<class T>() {
    if constexpr (std::is_same_v<T, StructRef>) {
      for (size_t i = 0; i < column.type().fields().size(); ++i) unpack(bytes, size, column.child(i));
      column.resize(size);
    } else {
      column.resize(size);
      unpack_slots(bytes, size, column.values<T>());
    }
    if constexpr (std::is_same_v<T, StringRef>) {
      const std::span texts(column.values<T>(), size);
      size_t total = 0;
      for (const StringRef& text : texts) total += text.is_inline() ? 0 : text.size();
      column.reserve_text(total);
      for (StringRef& text : texts) {
        if (!text.is_inline()) text = column.store({take(bytes, text.size()), text.size()});
      }
    } else if constexpr (std::is_same_v<T, ListRef>) {
      Row elements = 0;
      for (ListRef& list : std::span(column.values<T>(), size))
        list.first = std::exchange(elements, elements + list.size);
      unpack(bytes, elements, column.child());
    }
  });
  if (*take(bytes, 1) == 0) return;
  Array<bool> nulls(size);
  unpack_slots(bytes, size, nulls.data());
  column.set_nulls(std::move(nulls));
}

}  // namespace weft
