#pragma once

#include <Keyfold/backend/cpu/Instructions.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstring>

namespace Keyfold::detail::cpu {

inline constexpr std::size_t longest_append_step = 16;

/// Copies `count` items, each times `factor` if there is one, in whole steps. A step compiles to
/// vector instructions, and up to `Step` items take no branch that could be mispredicted. In
/// return, up to `Step` items past the end are read, and as many overwritten.
template <std::size_t Step, class T, std::same_as<T>... Factor>
  requires(Step <= longest_append_step)
KEYFOLD_ALWAYS_INLINE void append(T* to, const T* from, std::size_t count, Factor... factor) {
  std::size_t done = 0;
  do {
#ifdef KEYFOLD_VECTOR_TYPES
    constexpr std::size_t bytes = std::min(Step * sizeof(T), vector_bytes);
    for (std::size_t i = 0; i < Step; i += bytes / sizeof(T)) {
      typename VectorOf<T, bytes>::type items;
      std::memcpy(&items, from + done + i, bytes);
      items = (factor * ... * items);
      std::memcpy(to + done + i, &items, bytes);
    }
#else
    for (std::size_t i = done; i < done + Step; ++i) to[i] = (factor * ... * from[i]);
#endif
    done += Step;
  } while (done < count);
}

}  // namespace Keyfold::detail::cpu
