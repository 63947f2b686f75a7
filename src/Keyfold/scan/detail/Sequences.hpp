#pragma once

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

// A View of rank one as scans take it: a pointer where the layout is contiguous, which is what CUB
// and vectorisers are fastest on, and otherwise a Strided.

namespace Keyfold::detail {

template <class T>
struct Strided {
  T* data;
  std::int64_t stride;

  KOKKOS_FORCEINLINE_FUNCTION T& operator[](std::int64_t i) const { return data[i * stride]; }
};

template <class View, class T>
KOKKOS_FORCEINLINE_FUNCTION auto laid_out_as(T* data, [[maybe_unused]] std::size_t stride) {
  using Layout = typename View::array_layout;
  if constexpr (std::same_as<Layout, Kokkos::LayoutLeft> ||
                std::same_as<Layout, Kokkos::LayoutRight>) {
    return data;
  } else {
    return Strided<T>{data, static_cast<std::int64_t>(stride)};
  }
}

template <class View>
KOKKOS_FORCEINLINE_FUNCTION auto input_of(const View& view) {
  return laid_out_as<View, typename View::const_value_type>(view.data(), view.stride(0));
}

template <class View>
KOKKOS_FORCEINLINE_FUNCTION auto output_of(const View& view) {
  return laid_out_as<View>(view.data(), view.stride(0));
}

template <class Sequence>
using ItemOf = std::remove_cvref_t<decltype(std::declval<Sequence>()[0])>;

/// The bytes of a View's first items.
struct Footprint {
  std::uintptr_t first;
  std::size_t item;
  std::size_t step;
  std::size_t count;

  template <class View>
  KOKKOS_FUNCTION Footprint(const View& view, std::size_t most)
      : first(reinterpret_cast<std::uintptr_t>(view.data())),
        item(sizeof(typename View::value_type)),
        step(item * view.stride(0)),
        count(Kokkos::min<std::size_t>(most, view.size())) {}

  /// Whether item i of the one is item i of the other.
  [[nodiscard]] KOKKOS_FUNCTION bool coincides(const Footprint& other) const {
    return first == other.first && item == other.item && step == other.step;
  }

  /// Interleaved Views count as apart only if their steps are equal, as for a matrix's columns.
  [[nodiscard]] KOKKOS_FUNCTION bool overlaps(const Footprint& other) const {
    if (count == 0 || other.count == 0) return false;
    const Footprint& low = first <= other.first ? *this : other;
    const Footprint& high = first <= other.first ? other : *this;
    const std::size_t gap = high.first - low.first;
    if (gap >= ((low.count - 1) * low.step) + low.item) return false;
    if (step != other.step || step == 0) return true;
    return gap % step < low.item || (gap % step) + high.item > step;
  }

  /// Whether a scan that writes `out` could change an item before it is read.
  [[nodiscard]] KOKKOS_FUNCTION bool spoilt_by(const Footprint& out) const {
    return overlaps(out) && !coincides(out);
  }
};

}  // namespace Keyfold::detail
