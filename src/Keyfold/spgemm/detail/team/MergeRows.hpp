#pragma once

#include <Keyfold/backend/Arena.hpp>
#include <Keyfold/spgemm/detail/Operands.hpp>
#include <Keyfold/spgemm/detail/team/RowClasses.hpp>
#include <Keyfold/spgemm/detail/team/Tuning.hpp>

#include <Kokkos_Core.hpp>

#include <limits>
#include <type_traits>

namespace Keyfold::detail::team {

/// One thread's merge of up to `Ways` sorted rows of B, with the cursors in registers.
template <int Ways, class Index, class Offset>
class Merger {
 public:
  static constexpr Index done = std::numeric_limits<Index>::max();

  KOKKOS_FORCEINLINE_FUNCTION Merger(const Operands<Index, Offset>& operands, Offset begin,
                                     int length)
      : entries_(operands.b.entries) {
    KEYFOLD_UNROLL
    for (int way = 0; way < Ways; ++way) {
      const Index row = way < length ? operands.a.entries[begin + way] : 0;
      next_[way] = way < length ? operands.b.begin(row) : 0;
      stop_[way] = way < length ? operands.b.end(row) : 0;
    }
    KEYFOLD_UNROLL
    for (int way = 0; way < Ways; ++way) {
      look(way);
    }
  }

  /// The least column that is left, or `done`.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index front() const {
    Index least = heads_[0];
    KEYFOLD_UNROLL
    for (int way = 1; way < Ways; ++way) {
      least = Kokkos::min(least, heads_[way]);
    }
    return least;
  }

  /// Moves past `column`, calling `use(way, load(entry of B))` for each row that has it, in order.
  template <class Load, class Use>
  KOKKOS_FORCEINLINE_FUNCTION void pop(Index column, const Load& load, const Use& use) {
    bool hits[Ways];
    decltype(load(Offset{})) items[Ways] = {};
    KEYFOLD_UNROLL
    for (int way = 0; way < Ways; ++way) {
      hits[way] = heads_[way] == column;
      if (hits[way]) {
        items[way] = load(next_[way]++);
        look(way);
      }
    }
    KEYFOLD_UNROLL
    for (int way = 0; way < Ways; ++way) {
      if (hits[way]) {
        use(way, items[way]);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void pop(Index column) {
    pop(column, [](Offset) { return false; }, [](int, bool) {});
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void look(int way) {
    heads_[way] = next_[way] < stop_[way] ? entries_[next_[way]] : done;
  }

  const Index* entries_;
  Offset next_[Ways];
  Offset stop_[Ways];
  Index heads_[Ways];
};

/// Calls `body(ways)` with a constant that covers the `length` of each lane.
template <class Lanes, class Body>
KOKKOS_FORCEINLINE_FUNCTION void with_enough_ways(int length, const Body& body) {
  const int longest = Lanes::max(length);
  if (longest > 3 * merge_ways / 4) {
    body(std::integral_constant<int, merge_ways>{});
  } else if (longest > merge_ways / 2) {
    body(std::integral_constant<int, 3 * merge_ways / 4>{});
  } else if (longest > 0) {
    body(std::integral_constant<int, merge_ways / 2>{});
  }
}

/// The entries in the calling lane's row. Lanes with no row to merge pass a length of zero.
template <class Lanes, class Index, class Offset>
KOKKOS_FORCEINLINE_FUNCTION int count_merged(const Operands<Index, Offset>& operands, Offset begin,
                                             int length) {
  int nnz = 0;
  with_enough_ways<Lanes>(length, [&](auto ways) {
    Merger<decltype(ways)::value, Index, Offset> merger(operands, begin, length);
    for (Index column = merger.front(); column != merger.done; column = merger.front()) {
      merger.pop(column);
      ++nnz;
    }
  });
  return nnz;
}

/// Fills the merged rows. Each thread stages a few entries, and its group writes them out in runs.
template <class Index, class Offset, class Arithmetic>
struct FillMerged {
  using Value = typename Arithmetic::value_type;

  /// Odd, so that the lanes' stages start in different banks.
  static constexpr int round = sizeof(Value) + sizeof(Index) > 12 ? merge_round / 2 : merge_round;
  static constexpr int pitch = round + 1;

  Operands<Index, Offset> operands;
  const RowClass* classes;
  const Offset* row_map;
  Index* entries;
  Arithmetic values;

  static int scratch_bytes(int threads) {
    return Arena<int>::bytes_for<Value>(threads * pitch) +
           Arena<int>::bytes_for<Index>(threads * pitch);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    using lanes = typename Team::lanes;
    auto scratch = team.scratch();
    const int first = team.part() * lanes::width * pitch;
    const Stage stage{scratch.template take<Value>(team.size() * pitch) + first,
                      scratch.template take<Index>(team.size() * pitch) + first};
    for_each_row(team, operands.a.rows, [&](bool active, Index row) {
      const bool mine = active && classes[row] == RowClass::merged;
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
    Merger<Ways, Index, Offset> merger(operands, begin, length);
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
                sum = Arithmetic::add(sum, Arithmetic::multiply(factors[way], b));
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
        if (entries != nullptr) {
          entries[start + i] = stage.columns[(lane * pitch) + i];
        }
        if constexpr (Arithmetic::with_values) {
          values.c[start + i] = stage.sums[(lane * pitch) + i];
        }
      }
    }
    Lanes::barrier();
  }
};

}  // namespace Keyfold::detail::team
