#pragma once

#include <Keyfold/backend/Bits.hpp>
#include <Keyfold/core/Search.hpp>
#include <Keyfold/spgemm/detail/team/reuse/RecordedArrays.hpp>
#include <Keyfold/spgemm/detail/team/terms/VisitTerms.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

// The kernels that make a RecordedArrays, in the order in which they run. They share one word for
// each entry of C: first its number of terms, then where in the line it starts, then its NextSlot.

namespace Keyfold::detail::team {

/// A slice, above the next free slot of one of its entries. Slots past the team's are overflow.
struct NextSlot {
  static constexpr int slot_bits = 38;
  static constexpr std::int64_t most_slices = std::int64_t{1} << (63 - slot_bits);

  std::int64_t word;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int slice() const {
    return static_cast<int>(word >> slot_bits);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t slot() const {
    return word & ((std::int64_t{1} << slot_bits) - 1);
  }
};

struct CountTerms {
  std::int64_t* words;

  template <class Lanes, class Offset>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Lanes, bool active, Term<Offset> term) const {
    if (active) Kokkos::atomic_inc(words + term.c);
  }
};

template <class Offset>
struct CutSlices {
  const std::int64_t* starts;
  Offset nnz;
  RecordedArrays<Offset> recording;

  KOKKOS_FUNCTION void operator()(std::int64_t slice) const {
    const auto first = first_at_least<Offset>(starts, 0, nnz, slice * recording.stretch);
    const auto end = first_at_least<Offset>(starts, first, nnz, (slice + 1) * recording.stretch);
    const Offset fitting = starts[end] - starts[first] > recording.slots ? end - 1 : end;
    recording.slices[slice] = {0, starts[end] - starts[fitting], first,
                               static_cast<int>(end - first),
                               static_cast<int>(starts[fitting] - starts[first])};
    if (recording.slices[slice].overflow > long_entry) {
      recording.long_slices[Kokkos::atomic_fetch_add(recording.long_slices, 1) + 1] =
          static_cast<int>(slice);
    }
  }
};

/// Writes the guides' ends and entries, with a team to a slice.
template <class Offset>
struct AssignSlots {
  std::int64_t* words;
  RecordedArrays<Offset> recording;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    const Slice<Offset> slice = recording.slices[team.index()];
    std::int64_t* mine = words + slice.first_entry;
    const int fitting = slice.entries - (slice.overflow > 0 ? 1 : 0);
    const std::int64_t base = slice.entries > 0 ? mine[0] : 0;
    const int first = team.rank() * slots_per_thread;
    const int before = fitting > 0 ? first_at_least(mine + 1, 0, fitting - 1, base + first + 1) : 0;
    std::uint32_t ends = 0;
    for (int i = before; i < Kokkos::min(fitting, before + slots_per_thread); ++i) {
      const auto last = (i + 1 < fitting ? mine[i + 1] - base : slice.terms) - 1 - first;
      ends |= 0 <= last && last < slots_per_thread ? 1U << last : 0;
    }
    recording.guides[(std::int64_t{team.index()} * team.size()) + team.rank()] =
        Guide::of(ends, before, 0);
    team.barrier();
    team.for_each(slice.entries, [&](int i) {
      mine[i] = (std::int64_t{team.index()} << NextSlot::slot_bits) |
                (i < fitting ? mine[i] - base : recording.slots);
    });
  }
};

/// Counts each slice's runs or, with `Write`, records its terms. Neighbouring lanes with the
/// same slice take neighbouring numbers in it; those with the same entry of A too are a run.
template <class Offset, bool Write>
struct FormRuns {
  static constexpr int run_shift = 16;

  std::int64_t* words;
  int* taken;  ///< of each slice: its runs so far, above its terms
  RecordedArrays<Offset> recording;

  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Lanes, bool active, Term<Offset> term) const {
    NextSlot next{0};
    if (active) {
      next.word = Write ? Kokkos::atomic_fetch_add(words + term.c, std::int64_t{1}) : words[term.c];
    }
    const bool fitting = active && next.slot() < recording.slots;
    const int slice = fitting ? next.slice() : -1;
    const int lane = Lanes::rank();
    const bool leads = Lanes::from(slice, lane - 1) != slice || lane == 0;
    const bool starts_run = Lanes::from(term.a, lane - 1) != term.a || leads;

    // Bit i of these stands for the lane i after the caller.
    const std::uint32_t later_leaders = (Lanes::ballot(leads) >> lane) & ~1U;
    const int size = later_leaders != 0 ? lowest_bit(later_leaders) : Lanes::width - lane;
    const std::uint32_t starters = Lanes::ballot(starts_run);
    const int runs = popcount((starters >> lane) << (32 - size));
    int first = 0;
    if (fitting && leads) {
      first = Kokkos::atomic_fetch_add(taken + slice, (runs << run_shift) + size);
    }
    if constexpr (Write) {
      const int own = (Lanes::count_before(starters) << run_shift) + lane;
      const int leader = Lanes::rank_of_last(Lanes::ballot(leads));
      const int before = Lanes::from(first - own, leader) + own;
      if (fitting) {
        write<Lanes>(next, term, before % (1 << run_shift), before >> run_shift, starts_run);
      } else if (active) {
        const std::int64_t back = next.slot() - recording.slots + 1;
        recording.runs[recording.slices[next.slice()].first_run - back] = run_from(term, 0);
      }
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static Run run_from(Term<Offset> term, int number) {
    return {static_cast<std::uint32_t>(term.a), static_cast<std::uint32_t>(term.b) - number};
  }

  /// A lane group takes neighbouring terms, one a lane in each step.
  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void write(NextSlot next, Term<Offset> term, unsigned number,
                                         int runs_before, bool starts_run) const {
    constexpr int per_group = Lanes::width * slots_per_thread;
    const int thread = (number / per_group * Lanes::width) + (number % Lanes::width);
    Moves& moves = recording.moves[(std::int64_t{next.slice()} * threads_per_team) + thread];
    moves.items[number % per_group / Lanes::width] =
        recording.position(next.slot()) | (starts_run ? Moves::starts_run : 0);
    if (starts_run) {
      recording.runs[recording.slices[next.slice()].first_run + runs_before] =
          run_from(term, number);
    }
    if (number % per_group == 0) {
      recording.add_to_guide(next.slice(), thread, Guide::of(0, 0, runs_before));
    }
  }
};

/// Finds where each slice's runs go, once they are counted, and starts the count again.
template <class Offset>
struct PlaceRuns {
  int* taken;
  Slice<Offset>* slices;

  KOKKOS_FUNCTION void operator()(std::int64_t slice, std::int64_t& sum, bool final) const {
    const int runs = taken[slice] >> FormRuns<Offset, false>::run_shift;
    sum += slices[slice].overflow;
    if (final) {
      slices[slice].first_run = sum;
      taken[slice] = 0;
    }
    sum += runs;
  }
};

template <class Offset>
struct RedirectRuns {
  Run* runs;
  const Offset* origins;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    runs[i].a = static_cast<std::uint32_t>(origins[runs[i].a]);
  }
};

}  // namespace Keyfold::detail::team
