#pragma once

#include <Keyfold/backend/Compiler.hpp>
#include <Keyfold/backend/gpu/Memory.hpp>
#include <Keyfold/spgemm/detail/team/Tuning.hpp>
#include <Keyfold/spgemm/detail/team/terms/DealTerms.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>

namespace Keyfold::detail::team {

/// The loop over a row's terms that gives each step to one row of B, in the order of A's row. If B
/// repeats no column, sums then need no atomics, and are reproducible. Lanes idle where B's rows
/// are short.
///
/// The row has the segments `segment_at(i)`, for i below `length`. In each step all lanes call
/// `use(active, load(entry of B, ordinal), factor, ordinal)`, where `ordinal` counts the terms.
/// Loads run a few steps ahead. If `use` returns true in any lane, its group soon stops, and gets
/// true.
template <class Lanes, class SegmentAt, class Load, class Use>
KOKKOS_FORCEINLINE_FUNCTION bool for_each_step_in_order(int length, const SegmentAt& segment_at,
                                                        const Load& load, const Use& use) {
  using Segment = decltype(segment_at(0));
  using Offset = decltype(Segment::start);
  using Item = decltype(load(Offset{}, 0));
  constexpr int steps_in_flight = Lanes::width > 4 ? terms_in_flight : short_steps_in_flight;
  int ordinal = Lanes::rank();

  KEYFOLD_DO_NOT_UNROLL
  for (int first = 0; Lanes::in_step(first < length); first += Lanes::width) {
    // Each lane fetches a segment, so that the loads overlap. Then they take turns.
    Segment mine;
    if (first + Lanes::rank() < length) mine = segment_at(first + Lanes::rank());
    int turns = Kokkos::min(length - first, int{Lanes::width});
    int turn = 0;
    Segment rest;

    KEYFOLD_DO_NOT_UNROLL
    do {
      bool active[steps_in_flight];
      int ordinals[steps_in_flight];
      Item items[steps_in_flight] = {};
      decltype(Segment::factor) factors[steps_in_flight];
      KEYFOLD_UNROLL
      for (int i = 0; i < steps_in_flight; ++i) {
        const Segment next{Lanes::from(mine.start, turn), Lanes::from(mine.length, turn),
                           Lanes::from(mine.factor, turn)};
        if (rest.length == 0 && turn < turns) {
          rest = next;
          ++turn;
        }
        const auto taken = static_cast<int>(Kokkos::min<Offset>(rest.length, int{Lanes::width}));
        active[i] = Lanes::rank() < taken;
        ordinals[i] = ordinal;
        factors[i] = rest.factor;
        if (active[i]) items[i] = load(rest.start + Lanes::rank(), ordinal);
        ordinal += taken;
        rest.start += taken;
        rest.length -= taken;
      }
      KEYFOLD_UNROLL
      for (const Item& item : items) keep_here(item);
      constexpr bool may_stop = std::same_as<decltype(use(true, items[0], factors[0], 0)), bool>;
      [[maybe_unused]] bool stop = false;
      KEYFOLD_UNROLL
      for (int i = 0; i < steps_in_flight; ++i) {
        if constexpr (may_stop) {
          stop = use(active[i], items[i], factors[i], ordinals[i]) || stop;
        } else {
          use(active[i], items[i], factors[i], ordinals[i]);
        }
      }
      if (may_stop && Lanes::ballot(stop) != 0) {
        rest.length = turns = 0;
        length = -1;
      }
    } while (Lanes::in_step(turn < turns || rest.length != 0));
  }
  return length < 0;
}

/// Whether two active lanes of the group have the same column. Each compares its own with those of
/// the half of the group after it, which covers every pair.
template <class Lanes, class Index>
KOKKOS_FORCEINLINE_FUNCTION bool repeats_in_step(bool active, Index column) {
  const Index mine = active ? column : static_cast<Index>(-1);
  bool repeats = false;
  KEYFOLD_UNROLL
  for (int distance = 1; distance <= Lanes::width / 2; ++distance) {
    repeats = Lanes::from(mine, Lanes::rank() + distance) == mine || repeats;
  }
  return Lanes::ballot(active && repeats) != 0;
}

}  // namespace Keyfold::detail::team
