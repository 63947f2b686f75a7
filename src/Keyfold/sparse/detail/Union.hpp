#pragma once

#include <Keyfold/sparse/detail/Allocate.hpp>
#include <Keyfold/sparse/detail/Checks.hpp>
#include <Keyfold/sparse/detail/Loops.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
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
struct Pieces {
  struct Cut {
    Index row;
    Offset a;
    Offset b;
  };

  Pattern<Index, Offset> a;
  Pattern<Index, Offset> b;
  std::int64_t length;  ///< rows and entries to a piece
  Cut* cuts;
  std::int64_t* starts;  ///< of each piece in the union

  /// Finds where a piece begins.
  KOKKOS_FUNCTION void operator()(std::int64_t piece) const {
    const auto before = [&](Index row) {
      return static_cast<std::int64_t>(row) + static_cast<std::int64_t>(a.begin(row)) +
             static_cast<std::int64_t>(b.begin(row));
    };
    const std::int64_t wanted = piece * length;
    const Index row =
        first_where<Index>(0, a.rows, [&](Index r) { return before(r + 1) > wanted; });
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
    auto [row, i, j] = cuts[piece];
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
      for (; i < a_end; ++i) {
        emit(place++, a.entries[i], Sources<Offset>{i, j, true, false});
      }
      for (; j < b_end; ++j) {
        emit(place++, b.entries[j], Sources<Offset>{i, j, false, true});
      }
      if (row == last.row) {
        return place;
      }
      end_row(row, place);
    }
  }
};

template <class Index, class Offset>
struct CountUnion {
  Pieces<Index, Offset> pieces;

  KOKKOS_FUNCTION void operator()(std::int64_t piece) const {
    pieces.starts[piece] = pieces.merge(
        piece, 0, [](std::int64_t, Index, Sources<Offset>) {}, [](Index, std::int64_t) {});
  }
};

template <class Index, class Offset, class Use>
struct FillUnion {
  Pieces<Index, Offset> pieces;
  Offset* row_map;
  Index* entries;
  Use use;

  KOKKOS_FUNCTION void operator()(std::int64_t piece) const {
    if (piece == 0) {
      row_map[0] = 0;
    }
    pieces.merge(
        piece, pieces.starts[piece],
        [to = entries, use_here = use](std::int64_t place, Index column, Sources<Offset> sources) {
          to[place] = column;
          use_here(place, sources);
        },
        [this](Index row, std::int64_t place) { row_map[row + 1] = static_cast<Offset>(place); });
  }
};

/// The counted union of A and B, which have one shape, checked patterns and sorted rows.
template <class ExecutionSpace, SparseMatrix Matrix>
class Union {
  using Index = typename Matrix::index_type;
  using Offset = typename Matrix::offset_type;
  using Space = typename Matrix::memory_space;
  using Cut = typename Pieces<Index, Offset>::Cut;

  /// A GPU's threads should stay near their neighbours, and a CPU's search seldom.
  static constexpr std::int64_t length = is_cpu<ExecutionSpace> ? 8192 : 16;

 public:
  Union(const ExecutionSpace& exec, const Matrix& A, const Matrix& B)
      : count_((static_cast<std::int64_t>(extents_of(A).rows + A.nnz() + B.nnz()) / length) + 1),
        cuts_(allocate<Cut, Space>(exec, "Keyfold::add::cuts", count_ + 1)),
        starts_(allocate<std::int64_t, Space>(exec, "Keyfold::add::starts", count_)),
        pieces_{pattern_of(A), pattern_of(B), length, cuts_.data(), starts_.data()} {
    Kokkos::parallel_for("Keyfold::add::cut", range(exec, count_ + 1), pieces_);
    Kokkos::parallel_for("Keyfold::add::count", range(exec, count_),
                         CountUnion<Index, Offset>{pieces_});
    const std::int64_t nnz = counts_to_starts(exec, "Keyfold::add::starts", pieces_.starts, count_);
    check_nnz_fits<Offset>(nnz, "Keyfold::add");
    row_map = allocate<Offset, Space>(exec, "Keyfold::add::row_map", extents_of(A).rows + 1);
    entries = allocate<Index, Space>(exec, "Keyfold::add::entries", nnz);
  }

  /// Writes the pattern, calls `use(place, sources)` for each entry, and waits.
  template <class Use>
  void fill(const ExecutionSpace& exec, const Use& use) const {
    Kokkos::parallel_for(
        "Keyfold::add::fill", range(exec, count_),
        FillUnion<Index, Offset, Use>{pieces_, row_map.data(), entries.data(), use});
    exec.fence("Keyfold::add::release");
  }

  Kokkos::View<Offset*, Space> row_map;
  Kokkos::View<Index*, Space> entries;

 private:
  std::int64_t count_;
  Kokkos::View<Cut*, Space> cuts_;
  Kokkos::View<std::int64_t*, Space> starts_;
  Pieces<Index, Offset> pieces_;
};

}  // namespace Keyfold::detail
