#pragma once

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

// Whether arrays share memory.

namespace Keyfold::detail {

/// The bytes of an array's first items.
struct Footprint {
  std::uintptr_t first;
  std::size_t item;
  std::size_t step;
  std::size_t count;

  /// No items if `items` is null.
  template <class T>
  KOKKOS_FUNCTION Footprint(const T* items, std::size_t length, std::size_t stride = 1)
      : first(reinterpret_cast<std::uintptr_t>(items)),
        item(sizeof(T)),
        step(item * stride),
        count(items == nullptr ? 0 : length) {}

  template <class View>
    requires Kokkos::is_view_v<View>
  KOKKOS_FUNCTION Footprint(const View& view, std::size_t most)
      : Footprint(view.data(), Kokkos::min<std::size_t>(most, view.extent(0)), view.stride(0)) {}

  /// Whether item i of the one is item i of the other.
  [[nodiscard]] KOKKOS_FUNCTION bool coincides(const Footprint& other) const {
    return first == other.first && item == other.item && step == other.step;
  }

  /// Interleaved Views count as apart only if their steps are equal, as for a matrix's columns.
  [[nodiscard]] KOKKOS_FUNCTION bool overlaps(const Footprint& other) const {
    if (count == 0 || other.count == 0) return false;
    const Footprint low = first <= other.first ? *this : other;
    const Footprint high = first <= other.first ? other : *this;
    const std::size_t gap = high.first - low.first;
    if (gap >= ((low.count - 1) * low.step) + low.item) return false;
    if (step != other.step || step <= low.item) return true;
    return gap % step < low.item || (gap % step) + high.item > step;
  }

  /// Whether a kernel that reads item i of this, and then writes item i of `out`, could change an
  /// item before it is read.
  [[nodiscard]] KOKKOS_FUNCTION bool spoilt_by(const Footprint& out) const {
    return overlaps(out) && !coincides(out);
  }
};

/// Whether two Views of rank one have a byte in common.
bool share_memory(const auto& x, const auto& y) {
  return Footprint(x, x.size()).overlaps({y, y.size()});
}

/// Whether `test` holds for the Footprint of the first `rows` items of any column of a View of rank
/// one or two. Anything else stands for a View that was left out.
template <class View, class Test>
bool any_column([[maybe_unused]] const View& view, [[maybe_unused]] std::size_t rows,
                [[maybe_unused]] const Test& test) {
  if constexpr (!Kokkos::is_view_v<View>) {
    return false;
  } else if constexpr (int{View::rank} == 1) {
    return test(Footprint(view, rows));
  } else {
    Footprint column(view, rows);
    for (std::size_t j = 0; j < view.extent(1); ++j) {
      if (test(column)) return true;
      column.first += column.item * view.stride(1);
    }
    return false;
  }
}

/// An output of which an operation writes the first `rows` rows. Each check is of as many rows of
/// another argument, and throws std::invalid_argument.
template <class View>
class Written {
 public:
  Written(const char* operation, const char* name, const View& view, std::size_t rows)
      : operation_(operation), name_(name), view_(view), rows_(rows) {}

  void apart_from(const char* name, const auto& other) const { apart_from(name, other, rows_); }

  void apart_from(const char* name, const auto& other, std::size_t its_rows) const {
    refuse(name, other, its_rows, /*in_place=*/false);
  }

  /// For a kernel that is done with row i of `input` when it writes row i.
  void in_place_of_or_apart_from(const char* name, const auto& input) const {
    refuse(name, input, rows_, /*in_place=*/true);
  }

 private:
  void refuse(const char* name, const auto& other, std::size_t its_rows, bool in_place) const {
    const auto spoils = [&](const Footprint& out) {
      return any_column(other, its_rows, [&](const Footprint& in) {
        return in_place ? in.spoilt_by(out) : in.overlaps(out);
      });
    };
    if (any_column(view_, rows_, spoils)) {
      throw std::invalid_argument(std::string(operation_) + ": " + name_ + " overlaps " + name);
    }
  }

  const char* operation_;
  const char* name_;
  const View& view_;
  std::size_t rows_;
};

}  // namespace Keyfold::detail
