#pragma once

#include <Keyfold/spgemm/detail/team/accumulators/RowMerger.hpp>
#include <Keyfold/spgemm/detail/team/schedule/Device.hpp>
#include <Keyfold/spgemm/detail/team/schedule/WorkerClass.hpp>

#include <Kokkos_Core.hpp>

namespace Keyfold::detail::team {

/// Fills the merged rows. Each thread stages a few entries, and its group writes them out in runs.
template <class Index, class Offset, class Arithmetic>
struct FillMergedRows {
  using Value = typename Arithmetic::value_type;

  static constexpr int round = sizeof(Value) + sizeof(Index) > 12 ? merge_round / 2 : merge_round;
  /// Odd, so that the lanes' stages start in different banks.
  static constexpr int pitch = round + 1;
  static constexpr int scratch_bytes = threads_per_team * pitch * (sizeof(Value) + sizeof(Index));

  Operands<Index, Offset> operands;
  const WorkerClass* classes;
  const Offset* row_map;
  Index* entries;
  Arithmetic values;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    using lanes = typename Team::lanes;
    auto scratch = team.scratch();
    const int first = team.part() * lanes::width * pitch;
    const Stage stage{scratch.template take<Value>(team.size() * pitch) + first,
                      scratch.template take<Index>(team.size() * pitch) + first};
    for_each_row(team, operands.a.rows, [&](bool active, Index row) {
      const bool mine = active && classes[row] == WorkerClass::merged;
      const Offset begin = mine ? operands.a.begin(row) : 0;
      const int length = mine ? static_cast<int>(operands.a.end(row) - begin) : 0;
      const Offset offset = mine ? row_map[row] : 0;
      with_enough_ways<lanes>(length, [&](auto ways) {
        merge<lanes, decltype(ways)::value>(stage, begin, length, offset);
      });
    });
  }

 private:
  struct Stage {
    Value* sums;
    Index* columns;
  };

  template <class Lanes, int Ways>
  KOKKOS_FORCEINLINE_FUNCTION void merge(const Stage& stage, Offset begin, int length,
                                         Offset offset) const {
    RowMerger<Ways, Index, Offset> merger(operands, begin, length);
    [[maybe_unused]] Value factors[Ways];
    KEYFOLD_UNROLL
    for (int way = 0; way < Ways; ++way) {
      if constexpr (Arithmetic::with_values) {
        factors[way] = way < length ? values.a[begin + way] : Value{};
      }
    }
    Index column = merger.front();
    while (Lanes::ballot(column != merger.done) != 0) {
      int staged = 0;
      KEYFOLD_DO_NOT_UNROLL
      for (; staged < round && column != merger.done; ++staged, column = merger.front()) {
        if constexpr (Arithmetic::with_values) {
          Value sum = Arithmetic::zero();
          merger.pop(
              column, [&](Offset entry) { return values.b[entry]; },
              [&](int way, const Value& b) {
                sum = Arithmetic::add(sum, Arithmetic::rounded(factors[way], b));
              });
          stage.sums[(Lanes::rank() * pitch) + staged] = sum;
        } else {
          merger.pop(column);
        }
        stage.columns[(Lanes::rank() * pitch) + staged] = column;
      }
      write_out<Lanes>(stage, offset, staged);
      offset += staged;
    }
  }

  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void write_out(const Stage& stage, Offset offset, int staged) const {
    Lanes::barrier();
    KEYFOLD_UNROLL
    for (int step = 0; step < round; ++step) {
      const int lane = ((step * Lanes::width) + Lanes::rank()) / round;
      const int i = ((step * Lanes::width) + Lanes::rank()) % round;
      const Offset start = Lanes::from(offset, lane);
      if (i < Lanes::from(staged, lane)) {
        if (entries != nullptr) entries[start + i] = stage.columns[(lane * pitch) + i];
        if constexpr (Arithmetic::with_values) values.c[start + i] = stage.sums[(lane * pitch) + i];
      }
    }
    Lanes::barrier();
  }
};

}  // namespace Keyfold::detail::team
