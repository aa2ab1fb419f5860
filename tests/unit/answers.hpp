#pragma once

#include <stdexcept>

#include "weft/engine.hpp"

namespace weft {

inline std::string answer(Engine& engine, std::string_view query) {
  std::string text;
  engine.run(query, {.write = [&](std::string_view piece) { text += piece; }});
  return text;
}

inline Error failure_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& failure) {
    return failure;
  }
  throw std::logic_error("it did not fail");
}

}  // namespace weft
