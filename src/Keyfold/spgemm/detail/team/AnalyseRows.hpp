#pragma once

#include <Keyfold/sparse/detail/Inspect.hpp>
#include <Keyfold/spgemm/detail/team/Forecast.hpp>
#include <Keyfold/spgemm/detail/team/MergeRows.hpp>
#include <Keyfold/spgemm/detail/team/RowClasses.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace Keyfold::detail::team {

/// InspectPatterns as a team kernel, which takes half the time of Kokkos::parallel_reduce.
template <class ExecutionSpace, class Index, class Offset>
struct InspectOperands {
  InspectPatterns<ExecutionSpace, Index, Offset> inspect;
  std::int64_t steps;
  Findings* findings;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    using lanes = typename Team::lanes;
    Findings mine;
    for_each_row<std::int64_t>(team, steps, [&](bool active, std::int64_t step) {
      if (active) {
        inspect(step, mine);
      }
    });
    const Findings sum =
        team.combine(Findings{lanes::sum(mine.faults), lanes::sum(mine.descents),
                              lanes::sum(mine.tile_runs), lanes::sum(mine.long_rows)},
                     [&](Findings& x, const Findings& y) { inspect.join(x, y); });
    if (team.rank() == 0) {
      Kokkos::atomic_add(&findings->faults, sum.faults);
      Kokkos::atomic_add(&findings->descents, sum.descents);
      Kokkos::atomic_add(&findings->tile_runs, sum.tile_runs);
      Kokkos::atomic_add(&findings->long_rows, sum.long_rows);
    }
  }
};

/// Gives each row a class for counting, from a sample of its entries, and counts the merged rows.
/// It compresses B on the way, which saves a launch.
template <class Index, class Offset>
struct AnalyseRows {
  Operands<Index, Offset> operands;
  RowTables<Index> tables;
  Limits limits;
  TiledRows<Index, Offset> tiled;
  Offset* counts;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    using lanes = typename Team::lanes;
    const Findings findings = tables.tally->findings;
    if (findings.faults != 0) {
      return;
    }
    const Forecast<Index> forecast(operands.b, findings);
    if (forecast.usable(tiled).tiles != nullptr) {
      for_each_row(team, operands.b.rows, [&](bool active, Index row) {
        tiled.template compress<lanes>(operands.b, active, row);
      });
    }
    for_each_row(team, operands.a.rows, [&](bool active, Index row) {
      const Offset begin = active ? operands.a.begin(row) : 0;
      const Offset entries = active ? operands.a.end(row) - begin : 0;
      const bool too_long = entries > static_cast<Offset>(limits.team_length);
      const int length = too_long ? 0 : static_cast<int>(entries);
      const std::int64_t products = estimate_products(begin, length);
      const bool merged =
          findings.sorted() && limits.merge_products > 0 && merges<lanes>(begin, length, products);
      RowClass kind = RowClass::merged;
      if (products == 0) {
        kind = too_long ? RowClass::wide : RowClass::empty;
      } else if (!merged) {
        kind = forecast.worker_for(products, operands.b.columns, limits);
      }
      tables.template enlist<lanes>(tables.tally->counters.to_count,
                                    kind == RowClass::wide ? RowClass::empty : kind, row);
      const int nnz = count_merged<lanes>(operands, begin, kind == RowClass::merged ? length : 0);
      if (active) {
        tables.classes[row] = kind;
        counts[row] = nnz;
      }
    });
  }

 private:
  /// Exact for a short row, and never zero for a longer one.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t estimate_products(Offset begin,
                                                                           int length) const {
    const int spaced = Kokkos::max(length, int{sample_size});
    std::int64_t products = 0;
    KEYFOLD_UNROLL
    for (int i = 0; i < sample_size; ++i) {
      if (i < length) {
        products +=
            operands.b.length(operands.a.entries[begin + (std::int64_t{i} * spaced / sample_size)]);
      }
    }
    return length <= sample_size
               ? products
               : Kokkos::max<std::int64_t>(products * spaced / sample_size, length);
  }

  /// A merging thread reads B an entry at a time. That pays only if most of its group merges
  /// too, and either has little to read or reads rows next to its neighbours'.
  template <class Lanes>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool merges(Offset begin, int length,
                                                        std::int64_t products) const {
    const bool able = length <= merge_ways && 0 < products && products <= limits.merge_products;
    const Index middle = length > 0 ? operands.a.entries[begin + (length / 2)] : 0;
    const Index other = Lanes::across(middle, 1);
    const bool near = Kokkos::max(middle, other) - Kokkos::min(middle, other) <= tile_width;
    const int suited =
        popcount(Lanes::ballot(able && (near || products <= limits.merge_scattered)));
    return able && 4 * suited >= 3 * Lanes::width;
  }
};

}  // namespace Keyfold::detail::team
