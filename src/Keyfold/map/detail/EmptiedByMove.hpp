#pragma once

#include <utility>

namespace Keyfold::detail {

/// A T that a move leaves as if new. A moved-from View need not let go, and a pointer does not.
template <class T>
struct EmptiedByMove : T {
  EmptiedByMove() = default;
  EmptiedByMove(const EmptiedByMove&) = delete;
  EmptiedByMove(EmptiedByMove&& other) noexcept : T(std::exchange<T>(other, T{})) {}
  EmptiedByMove& operator=(const EmptiedByMove&) = delete;
  EmptiedByMove& operator=(EmptiedByMove&& other) noexcept {
    T::operator=(std::exchange<T>(other, T{}));
    return *this;
  }
  ~EmptiedByMove() = default;
};

}  // namespace Keyfold::detail
