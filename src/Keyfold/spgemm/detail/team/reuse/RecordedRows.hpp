#pragma once

#include <Keyfold/accumulator/HashmapAccumulator.hpp>
#include <Keyfold/spgemm/detail/team/schedule/Bundles.hpp>
#include <Keyfold/spgemm/detail/team/terms/RowWalk.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

// A plan's record of rows that are short and alike. For each term, in the order of A's entries and
// then of B's, it keeps the term's place in its row of C. Replaying is then the loop of a packed
// row with no table: its sums are in order, and so reproducible. The segments of a supernode
// can share the places of its first.

namespace Keyfold::detail::team {

template <class Offset>
struct RecordedRows {
  /// Where a row starts in A and in C.
  struct alignas(2 * sizeof(Offset)) Start {
    Offset a;
    Offset c;
  };

  /// With `supernodes`, this bit of a length marks a segment that has no places of its own.
  static constexpr unsigned continuing = 1U << 15;

  std::int64_t rows = 0;
  bool supernodes = false;
  int width = 0;                        ///< the lanes to a row
  Start* starts = nullptr;              ///< of each row, and then the end
  std::int64_t* first_terms = nullptr;  ///< likewise
  std::uint32_t* b_starts = nullptr;    ///< of the row of B that each entry of A meets
  std::uint16_t* b_lengths = nullptr;   ///< likewise
  const Offset* origins = nullptr;      ///< where each entry's value is, unless null
  std::uint8_t* places = nullptr;
  int place_bytes = 1;  ///< two, if a row of C has over 256 entries

  [[nodiscard]] std::int64_t bundles() const { return divide_up(rows, group_width / width); }

  /// The calling lanes' row of a bundle, or the one so far `after` it, but at most `rows`.
  template <class Lanes>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t row(std::int64_t bundle,
                                                             int after = 0) const {
    return Kokkos::min((bundle * (group_width / Lanes::width)) + Lanes::index() + after, rows);
  }
};

/// Counts the terms that would need no places of their own. It takes A for one long row.
template <class Index, class Offset>
struct CountContinuingTerms {
  Operands<Index, Offset> operands;
  TiledRows<Index, Offset> tiled;

  KOKKOS_FUNCTION void operator()(std::int64_t k, std::int64_t& sum) const {
    if (tiled.continues(operands.a, 0, k)) sum += operands.b.length(operands.a.entries[k]);
  }
};

/// Writes the starts and each row's number of places, and finds the most steps of a row, the most
/// entries of C in a row, and the most in a bundle. It gives up on a row past `step_limit`.
template <class Index, class Offset>
struct MeasureRows {
  Operands<Index, Offset> operands;
  TiledRows<Index, Offset> tiled;
  const Offset* c_rows;
  RecordedRows<Offset> recording;
  std::int64_t step_limit;

  KOKKOS_FUNCTION void operator()(std::int64_t row, std::int64_t& most_steps, std::int64_t& longest,
                                  std::int64_t& largest_bundle) const {
    const auto entries_in = [&](std::int64_t count) {
      return static_cast<std::int64_t>(c_rows[Kokkos::min(row + count, recording.rows)] -
                                       c_rows[row]);
    };
    const Offset begin = operands.a.row_map[row];
    const Offset end = operands.a.row_map[Kokkos::min(row + 1, recording.rows)];
    const int shift = lowest_bit(static_cast<unsigned>(recording.width));
    std::int64_t terms = 0;
    auto steps = static_cast<std::int64_t>(end - begin);
    for (Offset k = steps > step_limit ? end : begin; k < end; ++k) {
      const auto length = static_cast<std::int64_t>(operands.b.length(operands.a.entries[k]));
      terms += recording.supernodes && tiled.continues(operands.a, begin, k - begin) ? 0 : length;
      steps += Kokkos::max<std::int64_t>(length - 1, 0) >> shift;
    }
    recording.starts[row] = {begin, c_rows[row]};
    recording.first_terms[row] = terms;
    most_steps = Kokkos::max(most_steps, steps);
    longest = Kokkos::max(longest, entries_in(1));
    if (const int bundle = group_width >> shift; (row & (bundle - 1)) == 0) {
      largest_bundle = Kokkos::max(largest_bundle, entries_in(bundle));
    }
  }
};

/// Writes the segments and the places. It sets `*repeats` if a step has a column twice.
template <class Index, class Offset>
struct RecordRows {
  /// A row's columns are inserted in order, so each one's slot is its place.
  using Table = HashmapAccumulator<Index, void, Modulo, Sum, LanesTogether>;

  Operands<Index, Offset> operands;
  TiledRows<Index, Offset> tiled;
  bool sorted;  ///< whether B is
  const Index* c_entries;
  int longest;  ///< row of C
  RecordedRows<Offset> recording;
  int* repeats;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t bundle, Arena<> memory) const {
    with_width(recording.width,
               [&](auto worker) { record<typename decltype(worker)::lanes>(bundle, memory); });
  }

 private:
  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void record(std::int64_t bundle, Arena<> memory) const {
    const auto begin = recording.starts[recording.template row<Lanes>(bundle)];
    const auto end = recording.starts[recording.template row<Lanes>(bundle, 1)];
    const std::int64_t first_term = recording.first_terms[recording.template row<Lanes>(bundle)];
    const auto nnz = static_cast<int>(end.c - begin.c);
    const auto bytes = static_cast<int>(Table::bytes_for(longest));
    const Table table(memory.piece(Lanes::index(), bytes).template take<std::byte>(bytes), longest);
    const LaneWorker<Lanes::width> worker{};
    table.clear(worker);
    KEYFOLD_DO_NOT_UNROLL
    for (int i = Lanes::rank(); Lanes::any_in_step(i < nnz); i += Lanes::width) {
      static_cast<void>(table.insert(worker, i < nnz, i < nnz ? c_entries[begin.c + i] : 0));
    }

    for_each_step_in_order<Lanes>(
        static_cast<int>(end.a - begin.a),
        [&](int i) {
          auto segment = segment_of(operands, static_cast<Offset>(begin.a + i));
          const bool continues = recording.supernodes && tiled.continues(operands.a, begin.a, i);
          recording.b_starts[begin.a + i] = static_cast<std::uint32_t>(segment.start);
          recording.b_lengths[begin.a + i] = static_cast<std::uint16_t>(
              segment.length + (continues ? RecordedRows<Offset>::continuing : 0));
          if (continues) segment.length = 0;
          return segment;
        },
        [&](Offset b, int) { return operands.b.entries[b]; },
        [&](bool active, Index column, Nothing, int ordinal) {
          if (!sorted && repeats_in_step<Lanes>(active, column))
            *repeats = 1;  // An atomic would slow every vote.
          if (!active) return;
          const int place = table.find(column);
          if (recording.place_bytes == 1) {
            recording.places[first_term + ordinal] = static_cast<std::uint8_t>(place);
          } else {
            reinterpret_cast<std::uint16_t*>(recording.places)[first_term + ordinal] =
                static_cast<std::uint16_t>(place);
          }
        });
  }
};

/// The numeric phase. A bundle's sums lie in scratch as they will in C.
template <class Offset, class Arithmetic, class Place, bool Supernodes>
struct ReplayRows {
  using Value = typename Arithmetic::value_type;

  RecordedRows<Offset> recording;
  Arithmetic values;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t bundle, Arena<> memory) const {
    if constexpr (Supernodes) {
      replay<Lanes<group_width>>(bundle, memory);
    } else {
      with_width(recording.width,
                 [&](auto worker) { replay<typename decltype(worker)::lanes>(bundle, memory); });
    }
  }

 private:
  struct Term {
    Value b;
    int place;
  };

  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void replay(std::int64_t bundle, Arena<> memory) const {
    using All = detail::Lanes<group_width>;
    const auto begin = recording.starts[recording.template row<Lanes>(bundle)];
    const auto end = recording.starts[recording.template row<Lanes>(bundle, 1)];
    const Place* const places = reinterpret_cast<const Place*>(recording.places) +
                                recording.first_terms[recording.template row<Lanes>(bundle)];
    const Offset start = All::from(begin.c, 0);
    const auto count = static_cast<int>(All::from(end.c, group_width - 1) - start);
    auto* const all = memory.take<Value>(count);
    for_each_then_barrier(GroupWorker{}, count, [&](int i) { all[i] = Arithmetic::zero(); });
    Value* const sums = all + (begin.c - start);

    const auto length = static_cast<int>(end.a - begin.a);
    constexpr unsigned mark = Supernodes ? RecordedRows<Offset>::continuing : 0;
    const auto segment_at = [&](int i) {
      const Offset k = begin.a + i;
      return Segment<std::uint32_t, Value>{
          recording.b_starts[k], recording.b_lengths[k] & ~mark,
          values.a[recording.origins == nullptr ? k : recording.origins[k]]};
    };
    if constexpr (Supernodes) {
      sum_supernodes(
          values, length, segment_at,
          [&](int i) { return recording.b_lengths[begin.a + i] >= mark; },
          [&](std::uint32_t, int ordinal) { return places[ordinal]; },
          [&](int place) { return sums + place; });
    } else {
      for_each_step_in_order<Lanes>(
          length, segment_at,
          [&](std::uint32_t b, int ordinal) { return Term{values.b[b], places[ordinal]}; },
          [&](bool active, const Term& term, const Value& a, int) {
            if (active)
              sums[term.place] = Arithmetic::add(sums[term.place], Arithmetic::rounded(a, term.b));
            Lanes::barrier();
          });
    }
    GroupWorker{}.for_each(count, [&](int i) { values.c[start + i] = all[i]; });
  }
};

}  // namespace Keyfold::detail::team
