#pragma once

#include <Keyfold/accumulator/Groups.hpp>
#include <Keyfold/core/Search.hpp>
#include <Keyfold/core/TeamWorker.hpp>
#include <Keyfold/sparse/pattern/Entries.hpp>
#include <Keyfold/spgemm/detail/engine/Operands.hpp>
#include <Keyfold/spgemm/detail/team/schedule/WorkerClass.hpp>
#include <Keyfold/spgemm/detail/team/terms/DealTerms.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace Keyfold::detail::team {

/// Reproducible values for a known pattern of C. A row is cut into pieces by its columns, and one
/// lane group adds a piece's terms in their order. A group takes the pieces that start among its
/// `ordered_chunk` entries.
template <class Index, class Offset, class Arithmetic>
struct SumInOrder {
  using Value = typename Arithmetic::value_type;

  Operands<Index, Offset> operands;
  bool sorted;  ///< whether B is
  Pattern<Index, Offset> c;
  Arithmetic values;
  const WorkerClass* classes =
      nullptr;  ///< unless null, rows that were filled in order are left alone

  void run(const auto& exec) const {
    const auto teams = divide_up<std::int64_t>(c.nnz, ordered_chunk * groups_per_team);
    launch_teams("Keyfold::spgemm::sum_in_order", exec, teams, *this);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    std::int64_t entry =
        ((std::int64_t{team.index()} * team.parts()) + team.part()) * ordered_chunk;
    const auto end = Kokkos::min<std::int64_t>(entry + ordered_chunk, c.nnz);
    KEYFOLD_DO_NOT_UNROLL
    for (Index row = 0; entry < end; entry = static_cast<std::int64_t>(c.end(row))) {
      row = row_of(c, static_cast<Offset>(entry), row);
      const auto begin = static_cast<std::int64_t>(c.begin(row));
      const auto length = static_cast<std::int64_t>(c.length(row));
      const auto piece = Kokkos::max<std::int64_t>(ordered_piece, divide_up(length, most_pieces));
      const std::int64_t first = begin + round_up(entry - begin, piece);
      const bool wanted = classes == nullptr || !sums_in_order(classes[row], sorted);
      if (wanted && first < Kokkos::min(end, begin + length)) {
        sum<typename Team::lanes>(row, static_cast<Offset>(first),
                                  static_cast<Offset>(Kokkos::min(first + piece, begin + length)),
                                  sorted && length > piece);
      }
    }
  }

 private:
  struct Entry {
    Value value;
    Index column;
  };

  /// Sums the entries from `first` up to `end`. With `clip`, it reads only their columns of B.
  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void sum(Index row, Offset first, Offset end, bool clip) const {
    for_each_then_barrier(LaneWorker<Lanes::width>{}, static_cast<int>(end - first),
                          [&](int i) { values.c[first + i] = Arithmetic::zero(); });
    const Index* columns = operands.b.entries;
    for_each_step<Lanes>(
        Share<std::int64_t>{static_cast<std::int64_t>(operands.a.length(row))},
        [&](std::int64_t i) {
          const auto k = static_cast<Offset>(operands.a.begin(row) + i);
          auto segment = segment_of(operands, k, values.a[k]);
          if (clip) {
            const Offset stop = segment.start + segment.length;
            segment.start = first_at_least(columns, segment.start, stop, c.entries[first]);
            segment.length = first_at_least<Offset, Index>(columns, segment.start, stop,
                                                           c.entries[end - 1] + 1) -
                             segment.start;
          }
          return segment;
        },
        [&](Offset b) { return Entry{values.b[b], columns[b]}; },
        [&](bool active, const Entry& b, const Value& a, std::int64_t) {
          const Offset place = first_at_least(c.entries, first, active ? end : first, b.column);
          const bool hit = active && place < end && c.entries[place] == b.column;
          const int turn =
              Lanes::equals_before(hit ? static_cast<int>(place - first) : -1 - Lanes::rank());
          const int last_turn = Lanes::max(turn);
          KEYFOLD_DO_NOT_UNROLL
          for (int now = 0; now <= last_turn; ++now) {
            if (hit && turn == now) {
              values.c[place] = Arithmetic::add(values.c[place], Arithmetic::rounded(a, b.value));
            }
            Lanes::barrier();
          }
        });
  }
};

}  // namespace Keyfold::detail::team
