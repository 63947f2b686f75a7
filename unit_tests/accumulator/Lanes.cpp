// Tables that a group of lanes shares, several to a wavefront, or that a whole team does.

#include "map/OnInstance.hpp"
#include "support/Random.hpp"

#include <Keyfold/accumulator/HashmapAccumulator.hpp>
#include <Keyfold/core/TeamWorker.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <map>
#include <type_traits>
#include <vector>

namespace Keyfold::test {
namespace {

/// Each worker of `Width` lanes, or the team, folds a list of its own twice.
template <int Width>
struct FoldLists {
  int length;
  int capacity;
  Array<int> keys;
  Array<int> sorted;
  Array<double> sums;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    if constexpr (Width == detail::threads_per_team) {
      fold(team, team.scratch(), 0);
    } else {
      const int list = team.rank() / Width;
      fold(detail::LaneWorker<Width>{}, team.scratch().piece(list, bytes()), list);
    }
  }

  [[nodiscard]] KOKKOS_FUNCTION int bytes() const { return (12 * capacity) + 16; }

  template <class Worker>
  KOKKOS_FUNCTION void fold(const Worker& worker, detail::Arena<> memory, int list) const {
    const HashmapAccumulator<int, double, Modulo> table(
        memory.take<int>(capacity), memory.take<double>(capacity), memory.take<int>(1), capacity);
    for (int round = 0; round < 2; ++round) {
      table.clear(worker);
      worker.for_each(
          length, [&](int i) { static_cast<void>(table.insert(keys((list * length) + i), i)); });
      table.extract_sorted(worker, &sorted(list * capacity), &sums(list * capacity));
    }
  }
};

TEMPLATE_TEST_CASE_SIG("workers of any width fold their lists as a std::map does",
                       "[accumulator][property]", ((int Width), Width), 8, 32, 256) {
  constexpr int lists = detail::threads_per_team / Width;
  const int capacity = Width * GENERATE(1, 3, 10);
  const int length = 3 * capacity;
  Random random(capacity);
  std::vector<int> keys;
  std::vector<int> sorted(lists * capacity);
  std::vector<double> sums(lists * capacity);
  for (int list = 0; list < lists; ++list) {
    std::map<int, double> expected;
    const auto kinds = random.between(1, capacity);
    for (int i = 0; i < length; ++i) expected[keys.emplace_back(1000 * random.below(kinds))] += i;
    for (int place = list * capacity; const auto& [key, sum] : expected) {
      sorted[place] = key;
      sums[place++] = sum;
    }
  }
  const Exec exec;
  const FoldLists<Width> kernel{length, capacity, array_of(exec, keys),
                                Array<int>("sorted", sorted.size()),
                                Array<double>("sums", sums.size())};
  detail::launch_teams<1>("fold", exec, 1, kernel, lists * kernel.bytes());
  CHECK((vector_of(exec, kernel.sorted) == sorted));
  CHECK((vector_of(exec, kernel.sums) == sums));
}

}  // namespace
}  // namespace Keyfold::test
