#pragma once

#include <Kokkos_Core.hpp>

#include <cstddef>

namespace Keyfold::detail {

template <class View>
struct RunningMaximum {
  using value_type = typename View::value_type;
  View items;

  KOKKOS_FUNCTION void init(value_type& largest) const { largest = 0; }
  KOKKOS_FUNCTION void join(value_type& largest, const value_type& other) const {
    largest = Kokkos::max(largest, other);
  }
  KOKKOS_FUNCTION void operator()(std::size_t i, value_type& largest, bool is_final) const {
    join(largest, items(i));
    if (is_final) items(i) = largest;
  }
};

/// Replaces each item, none negative, by the largest up to it. That spreads rising marks over the
/// zeros between them, with no thread left to fill a long gap alone.
template <class ExecutionSpace, class View>
void running_maximum(const ExecutionSpace& exec, const char* label, const View& items) {
  Kokkos::parallel_scan(label, Kokkos::RangePolicy(exec, 0, items.size()),
                        RunningMaximum<View>{items});
}

}  // namespace Keyfold::detail
