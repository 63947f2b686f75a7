#pragma once

#include <Keyfold/accumulator/Groups.hpp>
#include <Keyfold/backend/Bits.hpp>
#include <Keyfold/backend/TeamArray.hpp>
#include <Keyfold/core/Arguments.hpp>
#include <Keyfold/core/Footprint.hpp>
#include <Keyfold/scan/detail/Chunked.hpp>
#include <Keyfold/scan/detail/Problem.hpp>
#include <Keyfold/scan/detail/Tuning.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>

// Scans and reductions by one team, inside a kernel.

namespace Keyfold::detail {

/// Returns the number of runs of a reduction.
template <class Team, class Runs, class Output>
KOKKOS_FUNCTION std::int64_t run_in_team(const Team& team, const Runs& runs, const Output& output) {
  using Steps = Chunked<Runs, Output>;
  using Summary = typename Steps::Summary;
  constexpr int most = divide_up(scan_tuning::team_summary_bytes, sizeof(Summary));
  team.team_barrier();
  if (runs.count == 0) return 0;
  // A GPU team does not say how many lanes it has, so all take chunks in turn.
  const int workers = is_cpu<typename Team::execution_space> ? team.team_size() : most;
  const auto chunks = static_cast<int>(Kokkos::min<std::int64_t>(
      divide_up(runs.count, scan_tuning::least_team_chunk), workers < most ? workers : most));
  std::int64_t total = 0;
  with_team_array<Summary, most>(team, [&](Summary* summaries) {
    const Steps steps{runs, output, chunks, summaries};
    if (steps.summarises()) {
      for_each_then_barrier(team, chunks,
                            [&](int chunk) { steps(typename Steps::Summarise{}, chunk); });
    }
    if constexpr (Output::reduces) total = steps.heads_before(chunks);
    for_each_then_barrier(team, chunks, [&](int chunk) { steps(typename Steps::Finish{}, chunk); });
  });
  return total;
}

template <class Fold, class Team, class Keys, class Values, class Out, class Init, class Equal,
          class Op>
KOKKOS_FUNCTION void scan_in_team(const Team& team, const Keys& keys, const Values& values,
                                  const Out& out, const Init& init, const Equal& equal,
                                  const Op& op) {
  const std::size_t count = keys.size();
  if (values.size() < count || out.size() < count) {
    Kokkos::abort("Keyfold: a team's scan by key has fewer values or outputs than keys");
  }
  const Footprint written(out, count);
  if (Footprint(keys, count).spoilt_by(written) || Footprint(values, count).spoilt_by(written)) {
    Kokkos::abort("Keyfold: the output of a team's scan by key overlaps an input in part");
  }
  run_in_team(team, runs_of<Fold>(count, input_of(keys), input_of(values), equal, op),
              Scanned<decltype(output_of(out)), Init>{output_of(out), init});
}

template <class Team, class Keys, class Values, class KeysOut, class ValuesOut, class Equal,
          class Op>
KOKKOS_FUNCTION std::size_t reduce_in_team(const Team& team, const Keys& keys, const Values& values,
                                           const KeysOut& keys_out, const ValuesOut& values_out,
                                           const Equal& equal, const Op& op) {
  const std::size_t count = keys.size();
  if (values.size() < count) {
    Kokkos::abort("Keyfold: a team's reduce_by_key has fewer values than keys");
  }
  const Footprint inputs[] = {{keys, count}, {values, count}};
  for (const Footprint& input : inputs) {
    if (input.overlaps({keys_out, count}) || input.overlaps({values_out, count})) {
      Kokkos::abort("Keyfold: an output of a team's reduce_by_key overlaps an input");
    }
  }
  if (Footprint(keys_out, count).overlaps({values_out, count})) {
    Kokkos::abort("Keyfold: the outputs of a team's reduce_by_key overlap each other");
  }
  return run_in_team(
      team, runs_of<FoldOf<Values, ValuesOut>>(count, input_of(keys), input_of(values), equal, op),
      reduced_into(keys_out, values_out));
}

}  // namespace Keyfold::detail
