#pragma once

#include <Keyfold/sparse/pattern/Pattern.hpp>
#include <Keyfold/spgemm/detail/host/Tuning.hpp>

#include <cstddef>
#include <cstdint>

namespace Keyfold::detail::host {

/// Finds the rows of C that repeat an earlier one: each row of B that they take is the same number
/// of columns further on. Such a row has its model's pattern, shifted, and the same place for
/// every term. On a grid that is nearly every row, and with several unknowns to a node, all
/// but the node's first.
template <class Index, class Offset>
struct RepeatedRows {
  struct Shape {
    Index model;  ///< rows of B with one model are shifted copies of each other
    Index first;  ///< the row's first column
  };

  /// One for each row of B, or null if repeats are not sought.
  Shape* of_b = nullptr;

  /// Describes B's rows from `first` up to `last`.
  void describe(const Pattern<Index, Offset> b, Index first, Index last) const {
    if (of_b == nullptr) return;
    for (Index k = first; k < last; ++k) {
      Index model = k;
      for (Index back = 1; back <= Index{most_period} && back <= k - first; ++back) {
        if (is_shifted_copy(b, k - back, k)) {
          model = of_b[k - back].model;
          break;
        }
      }
      of_b[k] = {model, b.length(k) > 0 ? b.entries[b.begin(k)] : 0};
    }
  }

  /// Whether C's `row`, which has terms, repeats `model`.
  [[nodiscard]] bool repeats(const Pattern<Index, Offset>& a, std::size_t model,
                             std::size_t row) const {
    const Offset length = a.length(row);
    if (length != a.length(model)) return false;
    const Index* before = a.entries + a.begin(model);
    const Index* now = a.entries + a.begin(row);
    const std::int64_t expected = shift(a, model, row);
    for (Offset j = 0; j < length; ++j) {
      const Shape& x = of_b[before[j]];
      const Shape& y = of_b[now[j]];
      if (x.model != y.model || distance(x.first, y.first) != expected) return false;
    }
    return true;
  }

  /// How many columns C's `row` is ahead of `model`, which it repeats.
  [[nodiscard]] std::int64_t shift(const Pattern<Index, Offset>& a, std::size_t model,
                                   std::size_t row) const {
    return distance(of_b[a.entries[a.begin(model)]].first, of_b[a.entries[a.begin(row)]].first);
  }

 private:
  static std::int64_t distance(Index from, Index to) {
    return static_cast<std::int64_t>(to) - static_cast<std::int64_t>(from);
  }

  static bool is_shifted_copy(const Pattern<Index, Offset>& b, Index model, Index k) {
    const Offset length = b.length(k);
    if (length != b.length(model)) return false;
    const Index* before = b.entries + b.begin(model);
    const Index* now = b.entries + b.begin(k);
    for (Offset j = 1; j < length; ++j) {
      if (distance(before[j], now[j]) != distance(before[0], now[0])) return false;
    }
    return true;
  }
};

}  // namespace Keyfold::detail::host
