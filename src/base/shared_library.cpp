#include "base/shared_library.hpp"

#include <dlfcn.h>

#include "base/error.hpp"

namespace weft {

SharedLibrary::SharedLibrary(const char* file, const char* package)
    : file_(file), handle_(dlopen(file, RTLD_LAZY | RTLD_LOCAL)) {
  if (!handle_) {
    throw error(ErrorKind::Source, "cannot load {}", dlerror()).hint(fmt::format("install the package {}", package));
  }
}

void* SharedLibrary::symbol(const char* name) const {
  void* address = dlsym(handle_, name);
  if (!address) throw error(ErrorKind::Source, "{} is too old: it has no {}", file_, name);
  return address;
}

}  // namespace weft
