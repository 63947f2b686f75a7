#pragma once

#include <Keyfold/sparse/pattern/Inspect.hpp>
#include <Keyfold/spgemm/detail/team/accumulators/RowMerger.hpp>
#include <Keyfold/spgemm/detail/team/analysis/CountHeuristic.hpp>
#include <Keyfold/spgemm/detail/team/schedule/RowTables.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace Keyfold::detail::team {

/// Gives each row a class for counting, from a sample of its entries, and counts the merged rows.
/// It compresses B on the way, which saves a launch.
template <class Index, class Offset>
struct AnalyseRows {
  Operands<Index, Offset> operands;
  RowTables<Index> tables;
  ClassThresholds thresholds;
  TiledRows<Index, Offset> tiled;
  Offset* counts;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    using lanes = typename Team::lanes;
    const PatternStats stats = tables.counters->stats;
    if (stats.faults != 0) return;
    const CountHeuristic<Index> heuristic(operands.b, stats);
    const bool has_tiles = heuristic.usable(tiled).tiles != nullptr;
    if (has_tiles) {
      for_each_row(team, operands.b.rows, [&](bool active, Index row) {
        tiled.template compress<lanes>(operands.b, active, row);
      });
    }
    for_each_row(team, operands.a.rows, [&](bool active, Index row) {
      const Offset begin = active ? operands.a.begin(row) : 0;
      const Offset entries = active ? operands.a.end(row) - begin : 0;
      const bool too_long = entries > static_cast<Offset>(thresholds.team_length);
      const int length = too_long ? 0 : static_cast<int>(entries);
      const std::int64_t terms = estimate_terms(begin, length);
      const bool merged =
          stats.sorted() && thresholds.merge_terms > 0 && merges<lanes>(begin, length, terms);
      const bool packed = !has_tiles && packs<lanes>(length, terms);
      WorkerClass kind = WorkerClass::merged;
      if (terms == 0) {
        kind = too_long ? WorkerClass::wide : WorkerClass::empty;
      } else if (!merged) {
        kind = packed ? WorkerClass::packed
                      : heuristic.worker_for(terms, operands.b.columns, thresholds);
      }
      tables.template enlist<lanes>(tables.counters->to_count,
                                    kind == WorkerClass::wide ? WorkerClass::empty : kind, row);
      const int nnz =
          count_merged<lanes>(operands, begin, kind == WorkerClass::merged ? length : 0);
      if (active) {
        tables.classes[row] = kind;
        counts[row] = kind == WorkerClass::packed ? static_cast<Offset>(terms) : nnz;
      }
    });
  }

 private:
  /// Exact for a short row, and never zero for a longer one.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t estimate_terms(Offset begin,
                                                                        int length) const {
    const int spaced = Kokkos::max(length, int{sample_size});
    std::int64_t terms = 0;
    KEYFOLD_UNROLL
    for (int i = 0; i < sample_size; ++i) {
      if (i < length) {
        terms +=
            operands.b.length(operands.a.entries[begin + (std::int64_t{i} * spaced / sample_size)]);
      }
    }
    return length <= sample_size ? terms
                                 : Kokkos::max<std::int64_t>(terms * spaced / sample_size, length);
  }

  /// The rows of a bundle wait for each other. So packing pays only if most neighbours meet rows of
  /// B that are about as long as a row has lanes.
  template <class Lanes>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool packs(int length, std::int64_t terms) const {
    const std::int64_t lane_steps = std::int64_t{length} * thresholds.packed_width;
    const bool able = terms <= thresholds.packed_terms;
    const bool unlike =
        !able || packed_spread * terms < lane_steps || terms > packed_spread * lane_steps;
    return popcount(Lanes::ballot(length > 0 && unlike)) <= Lanes::width - least_alike_lanes &&
           able;
  }

  /// A merging thread reads B an entry at a time. That pays only if most of its group merges
  /// too, and either has little to read or reads rows next to its neighbours'.
  template <class Lanes>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool merges(Offset begin, int length,
                                                        std::int64_t terms) const {
    const bool able = length <= merge_ways && 0 < terms && terms <= thresholds.merge_terms;
    const Index middle = length > 0 ? operands.a.entries[begin + (length / 2)] : 0;
    const Index other = Lanes::across(middle, 1);
    const bool near = Kokkos::max(middle, other) - Kokkos::min(middle, other) <= tile_width;
    const int suited =
        popcount(Lanes::ballot(able && (near || terms <= thresholds.merge_scattered)));
    return able && suited >= least_alike_lanes;
  }
};

}  // namespace Keyfold::detail::team
