#pragma once

#include <memory>
#include <utility>
#include <vector>

namespace weft {

/// Owns the immutable nodes of one query, so that they can point at each other and die together.
class Arena {
 public:
  template <class T>
  T* own(T value) {
    Owned owned(new T(std::move(value)), [](void* object) { delete static_cast<T*>(object); });
    return static_cast<T*>(objects_.emplace_back(std::move(owned)).get());
  }

 private:
  using Owned = std::unique_ptr<void, void (*)(void*)>;
  std::vector<Owned> objects_;
};

}  // namespace weft
