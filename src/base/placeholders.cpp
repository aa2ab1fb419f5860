#include "base/placeholders.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/error.hpp"
#include "base/text.hpp"

namespace weft {

const Placeholders& Placeholders::withheld() {
  static const Placeholders kWithheld;
  return kWithheld;
}

void Placeholders::define(std::string name, std::string value) {
  const std::lock_guard lock(mutex_);
  defined_.insert_or_assign(std::move(name), std::move(value));
}

std::string Placeholders::value_of(const std::string& name, std::string_view source) const {
  if (this == &withheld()) {
    throw Error(ErrorKind::Forbidden, "the server does not let a client read its environment")
        .hint("its operator can start it with --allow environment");
  }
  if (const auto found = defined_.find(name); found != defined_.end()) return found->second;
  if (const char* value = std::getenv(name.c_str())) return value;
  throw error(ErrorKind::Environment, "source \"{}\" needs the environment variable {}, which is not set",
              printable(source), abbreviate(name))
      .hint(fmt::format("set it, or give -D {}=VALUE", abbreviate(name)));
}

std::string Placeholders::expand(std::string_view text, std::string_view source) const {
  return expand(text, source,
                [](std::string_view, std::string_view, std::string_view value) { return std::string(value); });
}

std::string Placeholders::expand(std::string_view text, std::string_view source, Escape escape) const {
  const std::lock_guard lock(mutex_);
  std::string whole;
  for (size_t start = 0; (start = text.find("${")) != std::string_view::npos;) {
    const size_t end = text.find('}', start);
    if (end == std::string_view::npos)
      throw error(ErrorKind::Usage, "the address of source \"{}\" has a ${{ without its }}", printable(source));
    const std::string name(text.substr(start + 2, end - start - 2));
    const std::string value = value_of(name, source);
    whole += text.substr(0, start);
    text.remove_prefix(end + 1);
    const std::string escaped = escape(whole, text, value);
    for (const std::string& spelling : {value, escaped, percent_encoded(value)}) expanded_.emplace(spelling, name);
    whole += escaped;
  }
  return whole += text;
}

std::string Placeholders::hidden(std::string_view text) const {
  // A shorter value is no secret, and would be found in every other word.
  constexpr size_t kShortest = 4;
  const std::lock_guard lock(mutex_);
  if (expanded_.empty()) return std::string(text);
  std::string shown;
  while (!text.empty()) {
    // In descending order, a value comes before those that it starts with.
    const auto found = std::find_if(expanded_.rbegin(), expanded_.rend(), [&](const auto& entry) {
      return entry.first.size() >= kShortest && text.starts_with(entry.first);
    });
    shown += found == expanded_.rend() ? std::string(1, text[0]) : fmt::format("${{{}}}", found->second);
    text.remove_prefix(found == expanded_.rend() ? 1 : found->first.size());
  }
  return shown;
}

std::string Placeholders::expand_address(std::string_view address, std::string_view source) const {
  return expand(address, source, [](std::string_view before, std::string_view after, std::string_view value) {
    if (before.starts_with("odbc:")) {
      if (!before.ends_with('=') || value.find_first_of(";{} ") == std::string_view::npos) return std::string(value);
      return '{' + replaced(value, "}", "}}") + '}';
    }
    const bool is_in_url = before.find("://") != std::string_view::npos && !before.starts_with("sqlite:");
    const bool is_credential = after.find('@') != std::string_view::npos;
    const bool is_option = before.find_first_of("?#") != std::string_view::npos && before.ends_with('=');
    return is_in_url && (is_credential || is_option) ? percent_encoded(value) : std::string(value);
  });
}

}  // namespace weft
