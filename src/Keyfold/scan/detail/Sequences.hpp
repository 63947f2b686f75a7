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

}  // namespace Keyfold::detail
