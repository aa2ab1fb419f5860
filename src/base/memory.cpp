#include "base/memory.hpp"

#include <unistd.h>

#include <fstream>
#include <new>

#include "base/error.hpp"

namespace weft {
namespace {

thread_local MemoryBudget* installed_budget = nullptr;

size_t available_memory() {
  const size_t machine = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<size_t>(sysconf(_SC_PAGESIZE));
  size_t container = 0;
  return std::ifstream("/sys/fs/cgroup/memory.max") >> container ? std::min(machine, container) : machine;
}

}  // namespace

MemoryBudget::MemoryBudget() : limit_(available_memory() / 5 * 4) {}

void MemoryBudget::install(MemoryBudget* budget) { installed_budget = budget; }

MemoryBudget* MemoryBudget::current() { return installed_budget; }

void MemoryBudget::charge(size_t bytes) {
  if (used_.fetch_add(bytes, std::memory_order_relaxed) + bytes <= limit_) return;
  refund(bytes);
  throw error(ErrorKind::OutOfMemory, "the query needs more than its memory limit of {:g} MB",
              static_cast<double>(limit_) / 1e6)
      .hint("raise --memory-limit, or have the query keep fewer rows or columns");
}

Allocation::Allocation(size_t bytes) : size_(bytes), budget_(installed_budget) {
  if (budget_) budget_->charge(bytes);
  data_ = static_cast<char*>(::operator new(bytes, std::nothrow));
  if (data_) return;
  if (budget_) budget_->refund(bytes);
  throw error(ErrorKind::OutOfMemory, "the system refused {} bytes of memory", bytes);
}

Allocation::~Allocation() {
  if (budget_) budget_->refund(size_);
  ::operator delete(data_);
}

}  // namespace weft
