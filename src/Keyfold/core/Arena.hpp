#pragma once

#include <Keyfold/core/Allocate.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <string>

// Only the host's memory can be guarded.
#if defined(__SANITIZE_ADDRESS__) && !defined(KOKKOS_ENABLE_CUDA) && !defined(KOKKOS_ENABLE_HIP)
#include <sanitizer/asan_interface.h>
#define KEYFOLD_GUARD_GAPS
#endif

namespace Keyfold::detail {

/// Cuts arrays out of one block of memory. Without NDEBUG, taking more than there is aborts.
///
/// Kernels use it on scratch, whose sizes they work out beforehand. Host code uses a `Measured`
/// one: with no memory, that adds up the bytes that the same calls will take. Its arrays start on
/// cache lines, with gaps between them that AddressSanitizer guards.
template <class Size = int, bool Measured = false>
class Arena {
 public:
  /// Every array starts at a multiple of this, which suits complex<double> and vector loads.
  static constexpr Size alignment = Measured ? 64 : 16;

  Arena() = default;
  KOKKOS_FUNCTION Arena(std::byte* memory, Size size) : memory_(memory), size_(size) {}

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static constexpr Size bytes_for(Size count) {
    static_assert(alignof(T) <= alignment);
    const Size gap = Measured && count > 0 ? 8 : 0;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the items may be pointers
    return ((count * static_cast<Size>(sizeof(T))) + gap + (alignment - 1)) & ~(alignment - 1);
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T* take(Size count) {
    const Size first = used_;
    used_ += bytes_for<T>(count);
    if (Measured && memory_ == nullptr) return nullptr;
    KOKKOS_ASSERT(used_ <= size_);
    T* array = reinterpret_cast<T*>(memory_ + first);
#ifdef KEYFOLD_GUARD_GAPS
    if constexpr (Measured) {
      ASAN_POISON_MEMORY_REGION(array, used_ - first);
      ASAN_UNPOISON_MEMORY_REGION(array, count * sizeof(T));
    }
#endif
    return array;
  }

  /// The `which`th piece of `size` bytes of what is left.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Arena piece(Size which, Size size) const {
    KOKKOS_ASSERT((which + 1) * size <= left());
    return {memory_ + used_ + (which * size), size};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Size used() const { return used_; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Size left() const { return size_ - used_; }

 private:
  std::byte* memory_ = nullptr;
  Size size_ = 0;
  Size used_ = 0;
};

using HostArena = Arena<std::size_t, true>;

/// The bytes that `cut(arena)` takes.
std::size_t measure(const auto& cut) {
  HostArena arena;
  cut(arena);
  return arena.used();
}

/// Calls `cut(arena)` to measure its arrays, and then on a `buffer` of `workspace`.
void lay_out(const auto& exec, auto& workspace, int buffer, const auto& cut) {
  const std::size_t bytes = measure(cut);
  HostArena arena(workspace.reserve(exec, buffer, bytes), bytes);
  cut(arena);
}

/// Likewise on new memory, which it returns. On a GPU, each allocation costs as much as a kernel.
template <class MemorySpace>
[[nodiscard]] auto allocate_arrays(const auto& exec, const std::string& label, const auto& cut) {
  auto block = allocate<std::byte, MemorySpace>(exec, label, measure(cut));
  HostArena arena(block.data(), block.size());
  cut(arena);
  return block;
}

}  // namespace Keyfold::detail
