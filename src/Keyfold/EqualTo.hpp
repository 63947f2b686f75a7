#pragma once

#include <Kokkos_Core.hpp>

namespace Keyfold {

/// The keys' own ==. Unlike std::equal_to, it can be called on a GPU.
struct EqualTo {
  /// Returns `a == b`, on the host or in a kernel.
  template <class Key>
  KOKKOS_FORCEINLINE_FUNCTION constexpr bool operator()(const Key& a, const Key& b) const {
    return a == b;
  }
};

}  // namespace Keyfold
