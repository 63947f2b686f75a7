#pragma once

#include <Keyfold/spgemm/detail/team/analysis/CountHeuristic.hpp>
#include <Keyfold/spgemm/detail/team/schedule/RowTables.hpp>
#include <Keyfold/spgemm/detail/team/terms/RowWalk.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace Keyfold::detail::team {

/// Counts the entries of one row with one worker. Each function says whether it could.
template <class Index, class Offset>
struct RowCounter {
  Operands<Index, Offset> operands;
  RowTables<Index> tables;
  TiledRows<Index, Offset> tiled;
  Offset* counts;

  /// Narrow groups move in step, so one with no row, or too long a row, counts an empty one.
  template <class Worker>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool count_narrow(const Worker& worker, Arena<> memory,
                                                              bool active, Index row,
                                                              int most_terms) const {
    Walk<Worker> walk{operands,
                      active ? operands.a.begin(row) : 0,
                      {active ? static_cast<int>(operands.a.length(row)) : 0}};
    const RowShape<Index> shape = measure(worker, walk, false);
    active = active && shape.terms <= most_terms;
    walk.share.length = active ? walk.share.length : 0;
    RowCount sum;
    active = hash_columns(worker, memory, walk, shape.terms, sum) && active;
    store(worker, active, row, shape, sum);
    return active;
  }

  template <class Worker>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool count(const Worker& worker, Arena<> memory,
                                                       Index row, int most_terms) const {
    using Bitmap = ColumnBitmap<Index>;
    const PatternStats& stats = tables.counters->stats;
    Walk<Worker> walk{operands, operands.a.begin(row), {static_cast<int>(operands.a.length(row))}};
    const RowShape<Index> shape =
        measure(worker, walk, stats.sorted() && operands.b.columns > few_columns);
    if (shape.terms == 0 || shape.terms > most_terms) return shape.terms == 0;

    const Index words = Bitmap::words_in(shape.span);
    const int window = (memory.left() - Bitmap::fixed_bytes) / Bitmap::count_bytes;
    const bool bitmap_fits =
        words <= static_cast<Index>(window) * (Worker::is_team ? most_windows : 1);

    const CountHeuristic<Index> heuristic(operands.b, stats);
    const auto tiles = heuristic.usable(tiled);
    const int steps = tiles.tiles != nullptr ? heuristic.tiles_in(shape.terms) : shape.terms;
    walk.share = share_of(worker, walk.share.length, steps);

    RowCount sum;
    bool counted = false;
    if (words > static_cast<Index>(Kokkos::min(window, words_per_step * steps)) &&
        heuristic.hashmap_fits(shape.terms, bitmap_fits ? memory.left() : 2 * memory.left())) {
      counted = heuristic.clustered()
                    ? hash_tiles(worker, memory, walk, tiles, heuristic.tiles_in(shape.terms), sum)
                    : hash_columns(worker, memory, walk, shape.terms, sum);
    }
    if (!counted && bitmap_fits) {
      KEYFOLD_DO_NOT_UNROLL
      for (int first = 0; first < static_cast<int>(words); first += window) {
        Arena<> rest = memory;
        const Bitmap set(rest, shape.span, first,
                         Kokkos::min(window, static_cast<int>(words) - first), /*places=*/false);
        walk.gather(worker, set, tiles);
        set.count(worker, sum);
      }
      counted = true;
    }
    store(worker, counted, row, shape, sum);
    return counted;
  }

 private:
  template <class Worker>
  using Walk = RowWalk<typename Worker::lanes, Index, Offset>;

  template <class Worker>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION RowShape<Index> measure(const Worker& worker,
                                                                    const Walk<Worker>& walk,
                                                                    bool tight) const {
    const auto mine = RowBounds<Index>::of(operands, walk.begin, walk.share.length, worker.rank(),
                                           worker.size(), tight);
    using lanes = typename Worker::lanes;
    RowShape<Index> part{mine.span, 0, 0};
    part.terms =
        lanes::sum(static_cast<int>(Kokkos::min<std::int64_t>(mine.terms, most_team_terms + 1)));
    if (tight) part.span = {lanes::min(mine.span.first), lanes::max(mine.span.last)};
    return worker.combine(part, [](RowShape<Index>& shape, const RowShape<Index>& other) {
      shape.span.first = Kokkos::min(shape.span.first, other.span.first);
      shape.span.last = Kokkos::max(shape.span.last, other.span.last);
      shape.terms += other.terms;
    });
  }

  /// Clearing a slot costs far less than a second probe, for which all lanes wait.
  template <class Set>
  KOKKOS_FORCEINLINE_FUNCTION static int slots_for(int keys, int bytes) {
    const int room = (bytes - Set::fixed_bytes) / Set::count_bytes;
    return whole_blocks(Kokkos::min(room, (Set::slots_per_key * keys) + most_probes));
  }

  template <class Worker>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION static bool hash_columns(const Worker& worker,
                                                                     Arena<> memory,
                                                                     const Walk<Worker>& walk,
                                                                     int terms, RowCount& sum) {
    using Set = ColumnHashset<Index>;
    Set set(memory, slots_for<Set>(terms, memory.left()));
    set.clear(worker);
    walk.columns([&](Index column, int) { set.mark(column); });
    worker.barrier();
    return finish(worker, set, sum);
  }

  template <class Worker>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION static bool hash_tiles(
      const Worker& worker, Arena<> memory, const Walk<Worker>& walk,
      const TiledRows<Index, Offset>& tiles, int expected, RowCount& sum) {
    using Set = TileHashmap<Index, true>;
    Set set(memory, slots_for<Set>(expected, memory.left()));
    walk.gather(worker, set, tiles);
    return finish(worker, set, sum);
  }

  template <class Worker, class Set>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION static bool finish(const Worker& worker, const Set& set,
                                                               RowCount& sum) {
    if (worker.any(set.failed())) return false;
    set.count(worker, sum);
    return true;
  }

  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void store(const Worker& worker, bool counted, Index row,
                                         RowShape<Index> shape, const RowCount& mine) const {
    using lanes = typename Worker::lanes;
    const RowCount sum = worker.combine(RowCount{lanes::sum(mine.nnz), lanes::sum(mine.tiles)},
                                        [](RowCount& x, const RowCount& y) {
                                          x.nnz += y.nnz;
                                          x.tiles += y.tiles;
                                        });
    if (counted && worker.rank() == 0) {
      shape.tiles = sum.tiles;
      counts[row] = sum.nnz;
      tables.shape_of(operands.a, row) = shape;
    }
  }
};

}  // namespace Keyfold::detail::team
