#pragma once

#include <Keyfold/spgemm/detail/team/Forecast.hpp>
#include <Keyfold/spgemm/detail/team/RowClasses.hpp>
#include <Keyfold/spgemm/detail/team/RowSteps.hpp>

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
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool count_narrow(const Worker& worker,
                                                              Arena<int> memory, bool active,
                                                              Index row, int most_products) const {
    Walk<Worker> walk{operands,
                      active ? operands.a.begin(row) : 0,
                      {active ? static_cast<int>(operands.a.length(row)) : 0}};
    const RowShape<Index> shape = measure(worker, walk, false);
    active = active && shape.products <= most_products;
    walk.share.length = active ? walk.share.length : 0;
    RowCount sum;
    active = hash_columns(worker, memory, walk, shape.products, sum) && active;
    store(worker, active, row, shape, sum);
    return active;
  }

  template <class Worker>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool count(const Worker& worker, Arena<int> memory,
                                                       Index row, int most_products) const {
    using Bitmap = BitmapColumns<Index>;
    const Findings& findings = tables.tally->findings;
    Walk<Worker> walk{operands, operands.a.begin(row), {static_cast<int>(operands.a.length(row))}};
    const RowShape<Index> shape =
        measure(worker, walk, findings.sorted() && operands.b.columns > few_columns);
    if (shape.products == 0 || shape.products > most_products) {
      return shape.products == 0;
    }

    const Index words = Bitmap::words_in(shape.span);
    const int window = (memory.left() - Bitmap::fixed_bytes) / Bitmap::count_bytes;
    const bool bitmap_fits =
        words <= static_cast<Index>(window) * (Worker::is_team ? most_windows : 1);

    const Forecast<Index> forecast(operands.b, findings);
    const auto tiles = forecast.usable(tiled);
    const int steps = tiles.tiles != nullptr ? forecast.tiles_in(shape.products) : shape.products;
    walk.share = share_of(worker, walk.share.length, steps);

    RowCount sum;
    bool counted = false;
    if (words > static_cast<Index>(Kokkos::min(window, words_per_step * steps)) &&
        forecast.hashmap_fits(shape.products, bitmap_fits ? memory.left() : 2 * memory.left())) {
      counted = forecast.clustered() ? hash_tiles(worker, memory, walk, tiles,
                                                  forecast.tiles_in(shape.products), sum)
                                     : hash_columns(worker, memory, walk, shape.products, sum);
    }
    if (!counted && bitmap_fits) {
      KEYFOLD_DO_NOT_UNROLL
      for (int first = 0; first < static_cast<int>(words); first += window) {
        Arena<int> rest = memory;
        const Bitmap set(rest, shape.span, first,
                         Kokkos::min(window, static_cast<int>(words) - first));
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
    part.products = lanes::sum(
        static_cast<int>(Kokkos::min<std::int64_t>(mine.products, most_team_products + 1)));
    if (tight) {
      part.span = {lanes::min(mine.span.first), lanes::max(mine.span.last)};
    }
    return worker.combine(part, [](RowShape<Index>& shape, const RowShape<Index>& other) {
      shape.span.first = Kokkos::min(shape.span.first, other.span.first);
      shape.span.last = Kokkos::max(shape.span.last, other.span.last);
      shape.products += other.products;
    });
  }

  /// Clearing a slot costs far less than a second probe, for which all lanes wait.
  template <class Set>
  KOKKOS_FORCEINLINE_FUNCTION static int slots_for(int keys, int bytes) {
    const int room = (bytes - Set::fixed_bytes) / Set::count_bytes;
    return Kokkos::min(room, (Set::slots_per_key * keys) + most_probes);
  }

  template <class Worker>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION static bool hash_columns(const Worker& worker,
                                                                     Arena<int> memory,
                                                                     const Walk<Worker>& walk,
                                                                     int products, RowCount& sum) {
    using Set = DistinctColumns<Index>;
    Set set(memory, slots_for<Set>(products, memory.left()));
    set.clear(worker);
    walk.columns([&](Index column, int) { set.mark(column); });
    worker.barrier();
    return finish(worker, set, sum);
  }

  template <class Worker>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION static bool hash_tiles(
      const Worker& worker, Arena<int> memory, const Walk<Worker>& walk,
      const TiledRows<Index, Offset>& tiles, int expected, RowCount& sum) {
    using Set = HashedColumns<Index, true>;
    Set set(memory, slots_for<Set>(expected, memory.left()));
    walk.gather(worker, set, tiles);
    return finish(worker, set, sum);
  }

  template <class Worker, class Set>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION static bool finish(const Worker& worker, const Set& set,
                                                               RowCount& sum) {
    if (worker.any(set.failed())) {
      return false;
    }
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
