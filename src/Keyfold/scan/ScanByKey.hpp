#pragma once

#include <Keyfold/EqualTo.hpp>
#include <Keyfold/accumulator/KeyArgument.hpp>
#include <Keyfold/accumulator/MergeRules.hpp>
#include <Keyfold/scan/Concepts.hpp>
#include <Keyfold/scan/detail/InTeam.hpp>
#include <Keyfold/scan/detail/OnDevice.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>

namespace Keyfold {

/// Sets out(i) to the fold, from left to right, of the values of i's run up to and including i. A
/// run is a stretch of equal neighbouring keys. The output may overlap the inputs in any way.
///
/// On a GPU it does not wait. Throws std::invalid_argument if `values` or `out` is shorter than
/// `keys`, and AllocationError.
template <class Exec, InputView<Exec> Keys, InputView<Exec> Values, OutputView<Exec> Out,
          RunEqualityFor<Keys> Equal = EqualTo, OperatorOn<detail::FoldOf<Values, Out>> Op = Sum>
void inclusive_scan_by_key(const Exec& exec, const Keys& keys, const Values& values, const Out& out,
                           const Equal& equal = {}, const Op& op = {}) {
  detail::scan_on<detail::FoldOf<Values, Out>>("Keyfold::inclusive_scan_by_key", exec, keys, values,
                                               out, detail::NoInit{}, equal, op);
}

/// The inclusive scan inside a kernel. The whole team calls it, and it has a barrier at each end.
/// The output may be the keys or the values. Any other overlap aborts the kernel, as does a View
/// that is shorter than `keys`.
template <TeamHandle Team, TeamInput Keys, TeamInput Values, TeamOutput Out,
          RunEqualityFor<Keys> Equal = EqualTo, OperatorOn<detail::FoldOf<Values, Out>> Op = Sum>
KOKKOS_FUNCTION void inclusive_scan_by_key(const Team& team, const Keys& keys, const Values& values,
                                           const Out& out, const Equal& equal = {},
                                           const Op& op = {}) {
  detail::scan_in_team<detail::FoldOf<Values, Out>>(team, keys, values, out, detail::NoInit{},
                                                    equal, op);
}

/// Sets out(i) to the fold of `init` and the values of i's run before i. It waits and throws as
/// inclusive_scan_by_key does.
template <class Exec, InputView<Exec> Keys, InputView<Exec> Values, OutputView<Exec> Out,
          class Init = typename Values::non_const_value_type, RunEqualityFor<Keys> Equal = EqualTo,
          OperatorOn<detail::FoldFrom<Values, Out, Init>> Op = Sum>
void exclusive_scan_by_key(const Exec& exec, const Keys& keys, const Values& values, const Out& out,
                           const Init& init = {}, const Equal& equal = {}, const Op& op = {}) {
  using Fold = detail::FoldFrom<Values, Out, Init>;
  detail::scan_on<Fold>("Keyfold::exclusive_scan_by_key", exec, keys, values, out,
                        static_cast<Fold>(init), equal, op);
}

/// The exclusive scan inside a kernel, under the same rules as a team's inclusive scan.
template <TeamHandle Team, TeamInput Keys, TeamInput Values, TeamOutput Out,
          class Init = typename Values::non_const_value_type, RunEqualityFor<Keys> Equal = EqualTo,
          OperatorOn<detail::FoldFrom<Values, Out, Init>> Op = Sum>
KOKKOS_FUNCTION void exclusive_scan_by_key(const Team& team, const Keys& keys, const Values& values,
                                           const Out& out, const Init& init = {},
                                           const Equal& equal = {}, const Op& op = {}) {
  using Fold = detail::FoldFrom<Values, Out, Init>;
  detail::scan_in_team<Fold>(team, keys, values, out, static_cast<Fold>(init), equal, op);
}

/// Writes each run's first key and the fold of its values, and returns the number of runs. Waits
/// for the instance. Throws if the outputs are too short, having written nothing beyond them.
/// The outputs may overlap the inputs, but not each other.
template <class Exec, InputView<Exec> Keys, InputView<Exec> Values, OutputView<Exec> KeysOut,
          OutputView<Exec> ValuesOut, RunEqualityFor<Keys> Equal = EqualTo,
          OperatorOn<detail::FoldOf<Values, ValuesOut>> Op = Sum>
  requires ConvertsWithoutNarrowingTo<typename Keys::non_const_value_type,
                                      typename KeysOut::value_type>
std::size_t reduce_by_key(const Exec& exec, const Keys& keys, const Values& values,
                          const KeysOut& keys_out, const ValuesOut& values_out,
                          const Equal& equal = {}, const Op& op = {}) {
  return detail::reduce_on(exec, keys, values, keys_out, values_out, equal, op);
}

/// The reduction inside a kernel. The whole team calls it, with a barrier at each end, and every
/// thread gets the number of runs. If an output is shorter than that, nothing has been written. An
/// output that overlaps another argument aborts the kernel.
template <TeamHandle Team, TeamInput Keys, TeamInput Values, TeamOutput KeysOut,
          TeamOutput ValuesOut, RunEqualityFor<Keys> Equal = EqualTo,
          OperatorOn<detail::FoldOf<Values, ValuesOut>> Op = Sum>
  requires ConvertsWithoutNarrowingTo<typename Keys::non_const_value_type,
                                      typename KeysOut::value_type>
[[nodiscard]] KOKKOS_FUNCTION std::size_t reduce_by_key(
    const Team& team, const Keys& keys, const Values& values, const KeysOut& keys_out,
    const ValuesOut& values_out, const Equal& equal = {}, const Op& op = {}) {
  return detail::reduce_in_team(team, keys, values, keys_out, values_out, equal, op);
}

}  // namespace Keyfold
