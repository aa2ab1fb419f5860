#pragma once

#include <map>
#include <memory>

#include "base/text.hpp"
#include "server/postgres/failure.hpp"

namespace weft::postgres {

/// What a client keeps by name: statements or portals. The one without a name gives way to the next.
template <class T>
class Shelf {
 public:
  struct Words {
    std::string_view noun;
    std::string_view state_if_missing;
    std::string_view state_if_taken;
  };

  explicit Shelf(Words words) : words_(words) {}

  const std::shared_ptr<T>& at(std::string_view name) const {
    if (const auto found = items_.find(name); found != items_.end()) return found->second.item;
    throw Refusal(words_.state_if_missing, "there is no {} \"{}\"", words_.noun, abbreviate(name));
  }

  /// `bytes` is the length of the text that it keeps parsed, and of its values.
  void put(std::string_view name, std::shared_ptr<T> item, size_t bytes) {
    constexpr size_t kMostItems = 10'000;
    constexpr size_t kMostBytes = 8 << 20;
    if (name.empty()) erase(name);
    if (items_.contains(name))
      throw Refusal(words_.state_if_taken, "the {} \"{}\" exists already", words_.noun, abbreviate(name));
    bytes = name.empty() ? 0 : bytes + name.size();
    if (!name.empty() && (items_.size() >= kMostItems || bytes_ + bytes > kMostBytes)) {
      throw error(ErrorKind::LimitExceeded, "a client can keep {} {}s, with {} MiB of text in all", kMostItems,
                  words_.noun, kMostBytes >> 20U);
    }
    items_.emplace(name, Entry{std::move(item), bytes});
    bytes_ += bytes;
  }

  void erase(std::string_view name) {
    const auto found = items_.find(name);
    if (found == items_.end()) return;
    bytes_ -= found->second.bytes;
    items_.erase(found);
  }

  /// The same for one that must be there.
  void take(std::string_view name) {
    at(name);
    erase(name);
  }

  void erase_if(FunctionRef<bool(T&)> test) {
    std::erase_if(items_, [&](const auto& entry) {
      const bool goes = test(*entry.second.item);
      bytes_ -= goes ? entry.second.bytes : 0;
      return goes;
    });
  }
  void clear() {
    erase_if([](const T&) { return true; });
  }

  size_t count_if(FunctionRef<bool(const T&)> test) const {
    return static_cast<size_t>(
        std::ranges::count_if(items_, [&](const auto& entry) { return test(*entry.second.item); }));
  }

 private:
  struct Entry {
    std::shared_ptr<T> item;
    size_t bytes;
  };

  Words words_;
  std::map<std::string, Entry, std::less<>> items_;
  size_t bytes_ = 0;
};

}  // namespace weft::postgres
