#pragma once

#include <Keyfold/core/Search.hpp>
#include <Keyfold/sparse/pattern/Pattern.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

// The union of two patterns with sorted rows. The rows and entries of both are cut into equal
// pieces, wherever those end, and one thread merges each.

namespace Keyfold::detail {

/// Where an entry of the union is in each pattern, if it is there.
template <class Offset>
struct Sources {
  Offset a;
  Offset b;
  bool in_a;
  bool in_b;
};

template <class Index, class Offset>
struct MergePath {
  struct Cut {
    Index row;
    Offset a;
    Offset b;
  };

  Pattern<Index, Offset> a;
  Pattern<Index, Offset> b;
  std::int64_t length;  ///< rows and entries to a piece
  Cut* cuts = nullptr;
  std::int64_t* starts = nullptr;  ///< of each piece in the union

  /// Finds where a piece begins.
  KOKKOS_FUNCTION void operator()(std::int64_t piece) const {
    const auto before = [&](Index row) {
      return static_cast<std::int64_t>(row) + static_cast<std::int64_t>(a.begin(row)) +
             static_cast<std::int64_t>(b.begin(row));
    };
    const std::int64_t wanted = piece * length;
    const auto row = first_where<Index>(0, a.rows, [&](Index r) { return before(r + 1) > wanted; });
    if (row == a.rows) {
      cuts[piece] = {row, a.nnz, b.nnz};
      return;
    }
    const Index* x = a.entries + a.begin(row);
    const Index* y = b.entries + b.begin(row);
    const auto y_length = static_cast<std::int64_t>(b.length(row));
    const std::int64_t taken = wanted - before(row);
    const auto i =
        first_where<std::int64_t>(Kokkos::max<std::int64_t>(taken - y_length, 0),
                                  Kokkos::min<std::int64_t>(taken, a.length(row)),
                                  [&](std::int64_t k) { return x[k] > y[taken - k - 1]; });
    // A column that both have stays in one piece.
    const std::int64_t j = taken - i + (i > 0 && taken - i < y_length && x[i - 1] == y[taken - i]);
    cuts[piece] = {row, static_cast<Offset>(a.begin(row) + i),
                   static_cast<Offset>(b.begin(row) + j)};
  }

  /// Calls `emit(place, column, sources)` for each entry of a piece, with places from `place` on,
  /// and `end_row(row, place)` after each row. Returns the place after the last.
  template <class Emit, class EndRow>
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t merge(std::int64_t piece, std::int64_t place,
                                                 const Emit& emit, const EndRow& end_row) const {
    Index row = cuts[piece].row;
    Offset i = cuts[piece].a;
    Offset j = cuts[piece].b;
    const Cut last = cuts[piece + 1];
    for (;; ++row) {
      const Offset a_end = row == last.row ? last.a : a.end(row);
      const Offset b_end = row == last.row ? last.b : b.end(row);
      while (i < a_end && j < b_end) {
        const Index x = a.entries[i];
        const Index y = b.entries[j];
        // A CPU foresees this where the patterns agree, and then need not wait for the comparison.
        KOKKOS_IF_ON_HOST((if (x == y) {
          emit(place++, x, Sources<Offset>{i++, j++, true, true});
          continue;
        }))
        emit(place++, Kokkos::min(x, y), Sources<Offset>{i, j, x <= y, y <= x});
        i += x <= y;
        j += y <= x;
      }
      for (; i < a_end; ++i) emit(place++, a.entries[i], Sources<Offset>{i, j, true, false});
      for (; j < b_end; ++j) emit(place++, b.entries[j], Sources<Offset>{i, j, false, true});
      if (row == last.row) return place;
      end_row(row, place);
    }
  }
};

}  // namespace Keyfold::detail
