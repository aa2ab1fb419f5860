#include "cli/allocator.hpp"

#include <mimalloc.h>

#include <new>

void weft::cli::use_large_pages() {
#ifdef WEFT_MIMALLOC
  mi_option_set_default(mi_option_large_os_pages, 1);
  mi_option_set_default(mi_option_eager_commit_delay, 0);
#endif
}

#ifdef WEFT_MIMALLOC

// mimalloc's own operators abort when there is no memory, since it is compiled as C.

void* operator new(size_t bytes) {
  if (void* memory = mi_malloc(bytes)) return memory;
  throw std::bad_alloc();
}

void* operator new[](size_t bytes) { return operator new(bytes); }
void operator delete(void* memory) noexcept { mi_free(memory); }
void operator delete[](void* memory) noexcept { mi_free(memory); }
void operator delete(void* memory, size_t /*bytes*/) noexcept { mi_free(memory); }
void operator delete[](void* memory, size_t /*bytes*/) noexcept { mi_free(memory); }

#endif
