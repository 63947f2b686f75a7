#pragma once

#include <Keyfold/backend/cpu/Instructions.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstring>

namespace Keyfold::detail::cpu::inline KEYFOLD_INSTRUCTIONS {

inline constexpr std::size_t longest_append_step = 16;

/// Copies `Step` items, each times `factor` if there is one, with vector instructions. For a short
/// row that costs less than the mispredicted end of an exact loop.
template <std::size_t Step, class T, std::same_as<T>... Factor>
  requires(Step <= longest_append_step)
KEYFOLD_ALWAYS_INLINE void copy_step(T* to, const T* from, Factor... factor) {
#ifdef KEYFOLD_VECTOR_TYPES
  constexpr std::size_t bytes = std::min(Step * sizeof(T), vector_bytes);
  for (std::size_t i = 0; i < Step; i += bytes / sizeof(T)) {
    typename VectorOf<T, bytes>::type items;
    std::memcpy(&items, from + i, bytes);
    items = (factor * ... * items);
    std::memcpy(to + i, &items, bytes);
  }
#else
  for (std::size_t i = 0; i < Step; ++i) to[i] = (factor * ... * from[i]);
#endif
}

}  // namespace Keyfold::detail::cpu::inline KEYFOLD_INSTRUCTIONS
