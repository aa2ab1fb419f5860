#include "server/console/files.hpp"

// The assembler copies each file in, which takes no time to compile, and no memory until it is asked for.
#define WEFT_FILE(symbol, name, path)                                                             \
  asm(".pushsection .rodata\n" #symbol ":\n.incbin \"" path "\"\n" #symbol "_end:\n.popsection"); \
  extern "C" __attribute__((visibility("hidden"))) const char symbol[], symbol##_end[];
#include <console_files.inc>
#undef WEFT_FILE

namespace weft::server::console {
namespace {

std::string_view type_of(std::string_view name) {
  if (name.ends_with(".js")) return "text/javascript";
  if (name.ends_with(".css")) return "text/css";
  return name.ends_with(".svg") ? "image/svg+xml" : "text/html";
}

}  // namespace

std::optional<File> find_file(std::string_view name) {
#define WEFT_FILE(symbol, own_name, path) \
  if (name == (own_name)) return File{type_of(name), {symbol, symbol##_end}};
#include <console_files.inc>
#undef WEFT_FILE
  return std::nullopt;
}

}  // namespace weft::server::console
