#pragma once

#include <Keyfold/backend/gpu/Memory.hpp>
#include <Keyfold/core/Arena.hpp>
#include <Keyfold/spgemm/detail/team/reuse/RecordedArrays.hpp>
#include <Keyfold/spgemm/detail/team/reuse/ReplayOverflow.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace Keyfold::detail::team {

/// The numeric phase from a RecordedArrays, with a team to a slice.
template <class Offset, class Arithmetic>
struct ReplayTerms {
  using Value = typename Arithmetic::value_type;

  RecordedArrays<Offset> recording;
  Arithmetic values;
  int ahead;  ///< the slice that many further on starts soon, and is prefetched

  /// The sum of an entry's terms in some threads' slots, and whether the entry starts there.
  struct Carry {
    Value sum;
    int closed;
  };

  [[nodiscard]] int scratch_bytes() const {
    return Arena<>::bytes_for<Value>(recording.position(recording.slots)) +
           Arena<>::bytes_for<Carry>(groups_per_team);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    const std::int64_t thread = (std::int64_t{team.index()} * team.size()) + team.rank();
    const Slice<Offset> slice = recording.slices[team.index()];
    const Guide guide = recording.guides[thread];
    const Moves moves = load_once(recording.moves + thread);
    if (ahead < team.teams() - team.index()) {
      prefetch_global(recording.moves + thread + (ahead * team.size()));
      prefetch_global(recording.guides + thread + (ahead * team.size()));
      prefetch_global(recording.slices + team.index() + ahead);
    }
    auto scratch = team.scratch();
    auto* line = scratch.template take<Value>(recording.position(recording.slots));
    multiply(team, slice, guide, moves, line);
    team.barrier();
    add_up(team, guide, slice.terms, line, scratch.template take<Carry>(groups_per_team));
    if (slice.overflow > 0) {
      const Value sum = sum_overflow(team, recording, values, slice, 0,
                                     Kokkos::min<std::int64_t>(slice.overflow, long_entry));
      if (team.rank() == 0) line[recording.position(slice.entries - 1)] = sum;
    }
    team.barrier();
    Value* out = values.c + slice.first_entry;
    team.for_each(slice.entries, [&](int i) { out[i] = line[recording.position(i)]; });
  }

 private:
  /// Lanes past the end repeat the last term, since a branch would hold up the loads.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void multiply(const Team& team, const Slice<Offset>& slice,
                                            Guide guide, const Moves& moves, Value* line) const {
    using lanes = typename Team::lanes;

    const int first = (team.part() * lanes::width * slots_per_thread) + lanes::rank();
    const Run* slice_runs = recording.runs + slice.first_run;
    int runs_before = lanes::from(guide.runs(), 0);
    if (first - lanes::rank() >= slice.terms) return;
    Run runs[slots_per_thread];
    Value formed[slots_per_thread];
    KEYFOLD_UNROLL
    for (int i = 0; i < slots_per_thread; ++i) {
      const std::uint32_t starters = lanes::ballot((moves.items[i] & Moves::starts_run) != 0);
      runs[i] = slice_runs[runs_before + popcount(starters << (31 - lanes::rank())) - 1];
      runs_before += popcount(starters);
    }
    KEYFOLD_UNROLL
    for (int i = 0; i < slots_per_thread; ++i) {
      formed[i] = runs[i].term(values, Kokkos::min(first + (i * lanes::width), slice.terms - 1));
      keep_here(formed[i]);
    }
    KEYFOLD_UNROLL
    for (int i = 0; i < slots_per_thread; ++i) {
      if (first + (i * lanes::width) < slice.terms) {
        line[moves.items[i] & ~Moves::starts_run] = formed[i];
      }
    }
  }

  /// Replaces the terms in `line` by the sums of the entries.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void add_up(const Team& team, Guide guide, int count, Value* line,
                                          Carry* posts) const {
    const int first = team.rank() * slots_per_thread;
    const Value* terms = line + recording.position(first);
    const std::uint32_t ends = guide.ends();
    Value sums[slots_per_thread];
    Value open = Arithmetic::zero();
    KEYFOLD_UNROLL
    for (int i = 0; i < slots_per_thread; ++i) {
      sums[i] = Arithmetic::add(open, first + i < count ? terms[i] : Arithmetic::zero());
      open = (ends >> i & 1) != 0 ? Arithmetic::zero() : sums[i];
    }
    const Value carried = carry_in(team, open, ends != 0, posts);
    int entry = guide.entries();
    KEYFOLD_UNROLL
    for (int i = 0; i < slots_per_thread; ++i) {
      if ((ends >> i & 1) != 0) line[recording.position(entry++)] = sums[i];
    }
    if (ends != 0) {
      Value& sum = line[recording.position(guide.entries())];
      sum = Arithmetic::add(carried, sum);
    }
  }

  /// What earlier threads hold of the entry that is open at this thread's first slot: a scan that
  /// restarts at each end. It has a barrier.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static Value carry_in(const Team& team, Value open, bool ends,
                                                    Carry* posts) {
    using lanes = typename Team::lanes;
    const int lane = lanes::rank();
    const std::uint32_t enders = lanes::ballot(ends);
    // How many lanes back the entry that is open after this lane's slots reaches.
    const int reach = lane - Kokkos::max(lanes::rank_of_last(enders), 0);
    KEYFOLD_DO_NOT_UNROLL
    for (int distance = 1; lanes::ballot(distance <= reach) != 0; distance *= 2) {
      const Value before = lanes::from(open, lane - distance);
      open = distance <= reach ? Arithmetic::add(before, open) : open;
    }
    if (lane == lanes::width - 1) posts[team.part()] = {open, enders != 0};
    const Value before = lanes::from(open, lane - 1);
    Value carried = lane == 0 ? Arithmetic::zero() : before;
    team.barrier();
    bool closed = lanes::count_before(enders) != 0;
    KEYFOLD_DO_NOT_UNROLL
    for (int part = team.part() - 1; part >= 0 && !closed; --part) {
      carried = Arithmetic::add(posts[part].sum, carried);
      closed = posts[part].closed != 0;
    }
    return carried;
  }
};

}  // namespace Keyfold::detail::team
