#include "base/memory.hpp"

#include <unistd.h>

#include <fstream>
#include <new>

#include "base/error.hpp"
#include "base/memory_meter.hpp"
#include "base/thread.hpp"

namespace weft {
namespace {

thread_local MemoryBudget* installed_budget = nullptr;

thread_local int64_t allocated_here = 0;

/// The least limit in the file of this name, from a control group up to the root. One without a limit says `max`.
size_t least_limit(const std::string& mount, std::string group, const char* file) {
  size_t least = SIZE_MAX;
  for (group += '/'; !group.empty(); group.resize(group.rfind('/') + 1)) {
    if (size_t limit = 0; std::ifstream(mount + group + file) >> limit) least = std::min(least, limit);
    group.pop_back();
  }
  return least;
}

/// Each line of /proc/self/cgroup is `id:controllers:group`. Version 2 names no controllers.
size_t available_memory() {
  size_t bytes = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<size_t>(sysconf(_SC_PAGESIZE));
  std::ifstream lines("/proc/self/cgroup");
  for (std::string id, controllers, group;
       std::getline(lines, id, ':') && std::getline(lines, controllers, ':') && std::getline(lines, group);) {
    if (controllers.empty()) bytes = std::min(bytes, least_limit("/sys/fs/cgroup", group, "memory.max"));
    if (controllers == "memory")
      bytes = std::min(bytes, least_limit("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
  }
  return std::min(bytes, address_space() / 3);  // stacks, libraries and the allocator's gaps take the rest
}

}  // namespace

MemoryMeter::MemoryMeter(int64_t& total) : total_(total) { total_ -= allocated_here; }

MemoryMeter::~MemoryMeter() { total_ += allocated_here; }

MemoryBudget::MemoryBudget() : limit_(available_memory() / 5 * 4) {}

void MemoryBudget::install(MemoryBudget* budget) { installed_budget = budget; }

MemoryBudget* MemoryBudget::current() { return installed_budget; }

MemoryBudget::Common::Common() {
  while (installed_budget && installed_budget->whole_) install(installed_budget->whole_);
}

size_t MemoryBudget::unused() const {
  const size_t own = limit() - std::min(limit(), used());
  return whole_ ? std::min(own, whole_->unused()) : own;
}

void MemoryBudget::charge(size_t bytes) {
  for (MemoryBudget* each = this; each; each = each->whole_) {
    if (each->used_.fetch_add(bytes, std::memory_order_relaxed) + bytes <= each->limit()) continue;
    refund(bytes, each->whole_);
    const double megabytes = static_cast<double>(each->limit()) / 1e6;
    if (each != this && !each->whole_) {
      throw error(ErrorKind::OutOfMemory, "all queries together need more than their memory limit of {:g} MB",
                  megabytes)
          .hint("try again when fewer are running");
    }
    throw error(ErrorKind::OutOfMemory, "the query needs more than its memory limit of {:g} MB", megabytes)
        .hint("raise --memory-limit, or have the query keep fewer rows or columns");
  }
}

void MemoryBudget::refund(size_t bytes, const MemoryBudget* end) {
  for (MemoryBudget* each = this; each != end; each = each->whole_)
    each->used_.fetch_sub(bytes, std::memory_order_relaxed);
}

void check_room(size_t bytes) {
  if (!installed_budget) return;
  installed_budget->charge(bytes);
  installed_budget->refund(bytes);
}

Error no_more_memory() { return {ErrorKind::OutOfMemory, "the machine has no more memory"}; }

Allocation::Allocation(size_t bytes) : size_(bytes), budget_(installed_budget) {
  if (budget_) budget_->charge(bytes);
  data_ = static_cast<char*>(::operator new(bytes, std::nothrow));
  if (data_) {
    allocated_here += static_cast<int64_t>(bytes);
    return;
  }
  if (budget_) budget_->refund(bytes);
  throw error(ErrorKind::OutOfMemory, "the system refused {} bytes of memory", bytes);
}

Allocation::~Allocation() {
  if (!data_) return;
  if (budget_) budget_->refund(size_);
  allocated_here -= static_cast<int64_t>(size_);
  ::operator delete(data_);
}

}  // namespace weft
