#pragma once

#include <Keyfold/sparse/detail/Inspect.hpp>
#include <Keyfold/spgemm/detail/team/CountRows.hpp>
#include <Keyfold/spgemm/detail/team/MergeRows.hpp>
#include <Keyfold/spgemm/detail/team/RowClasses.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace Keyfold::detail::team {

/// The first kernel of a product. It also zeroes the counters, which saves a launch.
template <class ExecutionSpace, class Index, class Offset>
struct InspectOperands : InspectPatterns<ExecutionSpace, Index, Offset> {
  Tally<Index>* tally;

  KOKKOS_FUNCTION void operator()(std::int64_t step, Findings& sum) const {
    if (step == 0) {
      tally->counters = {};
    }
    InspectPatterns<ExecutionSpace, Index, Offset>::operator()(step, sum);
  }
};

/// Gives each row a class for counting, from a sample of its entries, and counts the merged rows.
template <class Index, class Offset>
struct AnalyseRows {
  Operands<Index, Offset> operands;
  RowTables<Index> tables;
  Limits limits;
  Offset* counts;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    using lanes = typename Team::lanes;
    const Findings findings = tables.tally->findings;
    if (findings.faults != 0) {
      return;
    }
    for_each_row(team, operands.a.rows, [&](bool active, Index row) {
      const Offset begin = active ? operands.a.begin(row) : 0;
      const Offset length = active ? operands.a.end(row) - begin : 0;
      const RowClass kind = classify(findings, begin, length);
      tables.template enlist<lanes>(tables.tally->counters.to_count,
                                    kind == RowClass::wide ? RowClass::empty : kind, row);
      const int nnz = count_merged<lanes>(operands, begin,
                                          kind == RowClass::merged ? static_cast<int>(length) : 0);
      if (active) {
        tables.classes[row] = kind;
        counts[row] = nnz;
      }
    });
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION RowClass classify(const Findings& findings,
                                                              Offset begin, Offset length) const {
    if (length > team_row_length) {
      return RowClass::wide;
    }
    const auto entries = static_cast<int>(length);
    const int spaced = Kokkos::max(entries, int{sample_size});
    std::int64_t products = 0;
    KEYFOLD_UNROLL
    for (int i = 0; i < sample_size; ++i) {
      if (i < entries) {
        products += operands.b.length(operands.a.entries[begin + (i * spaced / sample_size)]);
      }
    }
    if (entries <= sample_size && products == 0) {
      return RowClass::empty;
    }
    if (entries <= merge_ways && products <= merge_products && findings.sorted()) {
      return RowClass::merged;
    }
    return class_for_counting(operands.b, findings, limits,
                              Kokkos::max<std::int64_t>(products * spaced / sample_size, entries));
  }
};

}  // namespace Keyfold::detail::team
