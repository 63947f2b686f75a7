// A histogram for each of many lists of numbers: a team folds a list by key in scratch memory, and
// writes out its distinct keys in order, with their counts.

#include <Keyfold/accumulator/HashmapAccumulator.hpp>

#include <Kokkos_Core.hpp>

#include <iostream>

namespace {

using Accumulator = Keyfold::HashmapAccumulator<int, int, Keyfold::Pow2Mask>;
using Policy = Kokkos::TeamPolicy<>;

constexpr int lists = 1000;
constexpr int length = 500;
constexpr int most_keys = 64;

struct Histograms {
  Kokkos::View<int**, Kokkos::LayoutRight> keys{"keys", lists, most_keys};
  Kokkos::View<int**, Kokkos::LayoutRight> counts{"counts", lists, most_keys};

  KOKKOS_FUNCTION void operator()(const Policy::member_type& team) const {
    const int list = team.league_rank();
    const Accumulator table(team.team_scratch(0), most_keys);
    table.clear(team);
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, int{length}), [&](int i) {
      const int key = 1000 * ((i * i + list) % 20);
      if (table.insert(key, 1).status == Keyfold::InsertStatus::full) {
        Kokkos::abort("more than most_keys distinct keys");
      }
    });
    table.extract_sorted(team, &keys(list, 0), &counts(list, 0));
  }
};

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Histograms histograms;
  Policy policy(lists, Kokkos::AUTO);
  policy.set_scratch_size(0, Kokkos::PerTeam(Accumulator::shmem_size(most_keys)));
  Kokkos::parallel_for("histograms", policy, histograms);

  const auto keys = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, histograms.keys);
  const auto counts = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, histograms.counts);
  int total = 0;
  for (int i = 0; i < most_keys && counts(0, i) > 0; ++i) {
    std::cout << keys(0, i) << ": " << counts(0, i) << '\n';
    total += counts(0, i);
  }
  return total == length ? 0 : 1;
}
