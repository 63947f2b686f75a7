#pragma once

#include <Keyfold/core/Arena.hpp>

#include <algorithm>
#include <cstddef>

namespace Keyfold::detail::host {

/// Scratch memory that is initialised only as far as it is used, and by the thread that uses it.
template <class T>
class LazyArray {
 public:
  LazyArray(HostArena& arena, std::size_t capacity) : items_(arena.take<T>(capacity)) {}

  /// The first `count` items. Those that no earlier call gave are set to `initial`.
  T* first(std::size_t count, const T& initial) {
    if (count > ready_) [[unlikely]] {
      std::fill(items_ + ready_, items_ + count, initial);
      ready_ = count;
    }
    return items_;
  }

  void forget() { ready_ = 0; }

 private:
  T* items_;
  std::size_t ready_ = 0;
};

}  // namespace Keyfold::detail::host
