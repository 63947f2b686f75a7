#pragma once

#include <Keyfold/accumulator/MergeRules.hpp>
#include <Keyfold/spgemm/detail/team/reuse/RecordedArrays.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

// The entries of C that have more terms than a slice has slots for.

namespace Keyfold::detail::team {

/// The sum of a slice's overflow from `first` up to `end`, in the team's first thread.
template <class Team, class Offset, class Arithmetic>
KOKKOS_FORCEINLINE_FUNCTION auto sum_overflow(const Team& team,
                                              const RecordedArrays<Offset>& recording,
                                              const Arithmetic& values, const Slice<Offset>& slice,
                                              std::int64_t first, std::int64_t end) {
  using lanes = typename Team::lanes;
  using Value = typename Arithmetic::value_type;
  const Run* runs = recording.runs + slice.first_run - slice.overflow;
  Value sum = Arithmetic::zero();
  for (std::int64_t i = first + team.rank(); i < end; i += team.size()) {
    sum = Arithmetic::add(sum, runs[i].term(values, 0));
  }
  const auto join = [](Value& x, const Value& y) { x = Arithmetic::add(x, y); };
  for (int bit = 1; bit < lanes::width; bit *= 2) join(sum, lanes::from(sum, lanes::rank() ^ bit));
  return team.combine(sum, join);
}

/// Adds to each long entry the terms that its own slice has left.
template <class Offset, class Arithmetic>
struct FinishLongEntries {
  RecordedArrays<Offset> recording;
  Arithmetic values;
  int teams;  ///< to an entry

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    const Slice<Offset> slice = recording.slices[recording.long_slices[1 + (team.index() / teams)]];
    const auto share = divide_up<std::int64_t>(slice.overflow - long_entry, teams);
    const std::int64_t first = long_entry + (team.index() % teams * share);
    const auto sum = sum_overflow(team, recording, values, slice, first,
                                  Kokkos::min(first + share, slice.overflow));
    if (team.rank() == 0) {
      merge_globally<typename Arithmetic::Add>(values.c + slice.first_entry + slice.entries - 1,
                                               sum);
    }
  }
};

}  // namespace Keyfold::detail::team
