#pragma once

#include <Keyfold/backend/Allocate.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <string>

namespace Keyfold::detail {

/// Cuts arrays out of one block of memory.
template <class Size = std::size_t>
class Arena {
 public:
  /// Every array starts at a multiple of this, which suits complex<double> and vector loads.
  static constexpr Size alignment = 16;

  Arena() = default;
  KOKKOS_FUNCTION Arena(std::byte* memory, Size size) : memory_(memory), size_(size) {}

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static constexpr Size bytes_for(Size count) {
    static_assert(alignof(T) <= alignment);
    return ((count * static_cast<Size>(sizeof(T))) + (alignment - 1)) & ~(alignment - 1);
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T* take(Size count) {
    T* array = reinterpret_cast<T*>(memory_ + used_);
    used_ += bytes_for<T>(count);
    return array;
  }

  /// The `which`th piece of `size` bytes of what is left.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Arena piece(Size which, Size size) const {
    return {memory_ + used_ + (which * size), size};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Size left() const { return size_ - used_; }

 private:
  std::byte* memory_ = nullptr;
  Size size_ = 0;
  Size used_ = 0;
};

/// An Arena with memory of its own. On a GPU, each further allocation costs as much as a kernel.
template <class MemorySpace>
class OwnedArena : public Arena<> {
 public:
  template <class ExecutionSpace>
  OwnedArena(const ExecutionSpace& exec, const std::string& label, std::size_t bytes)
      : block_(allocate<std::byte, MemorySpace>(exec, label, bytes)) {
    Arena<>::operator=({block_.data(), bytes});
  }

 private:
  Kokkos::View<std::byte*, MemorySpace> block_;
};

}  // namespace Keyfold::detail
