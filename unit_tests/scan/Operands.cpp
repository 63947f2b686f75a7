// What a scan's operator and equality are called with.

#include "map/OnInstance.hpp"
#include "support/Random.hpp"

#include <Keyfold/scan/ScanByKey.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace Keyfold::test {
namespace {

/// The items from `first` to `last` of one run. The initial value has none.
struct Stretch {
  int first = 0;
  int last = 0;
  int run = 0;

  bool operator==(const Stretch&) const = default;
};

/// Counts the calls on anything but neighbouring stretches of one run.
struct Join {
  static constexpr int initial = -7;
  int* strays;

  KOKKOS_FUNCTION Stretch operator()(const Stretch& a, const Stretch& b) const {
    const bool meet = a.run == initial || (a.run == b.run && a.last + 1 == b.first);
    if (!meet || b.run < 1) Kokkos::atomic_inc(strays);
    return {a.run == initial ? b.first : a.first, b.last, b.run};
  }
};

/// Counts the calls on anything but a key and the next.
struct SameRun {
  int* strays;

  KOKKOS_FUNCTION bool operator()(const Stretch& a, const Stretch& b) const {
    if (a.run < 1 || a.last + 1 != b.first) Kokkos::atomic_inc(strays);
    return a.run == b.run;
  }
};

struct Stretches {
  std::vector<Stretch> items;
  std::vector<int> runs;
  std::vector<Stretch> inclusive;
  std::vector<Stretch> exclusive;
  std::vector<Stretch> heads;
  std::vector<Stretch> reduced;

  Stretches(int count, int mean_run) {
    Random random(count);
    for (int i = 0; i < count; ++i) {
      const bool head = i == 0 || random.one_in(mean_run);
      const int run = static_cast<int>(heads.size()) + (head ? 1 : 0);
      items.push_back({i, i, run});
      runs.push_back(run);
      exclusive.push_back(head ? Stretch{0, 0, Join::initial} : reduced.back());
      if (head) heads.push_back(items.back());
      if (head) reduced.push_back(items.back());
      reduced.back().last = i;
      inclusive.push_back(reduced.back());
    }
  }
};

TEST_CASE("A scan's operator and equality see only neighbours from the input", "[scan]") {
  const int n = GENERATE(1, 31, 1025, 70'001, detail::is_cpu<Exec> || is_emulated ? 33 : 3'000'000);
  const int mean_run = GENERATE(1, 5, 700, 1 << 30);
  CAPTURE(n, mean_run);
  const Exec exec = own_instance();
  const Stretches expected(n, mean_run);
  const auto items = array_of(exec, expected.items);
  const auto runs = array_of(exec, expected.runs);
  const auto strays = array_of(exec, std::vector{0});
  const auto out = array_of(exec, std::vector<Stretch>(n));
  const Join join{strays.data()};
  const SameRun same{strays.data()};
  const auto all_three = [&](const auto& keys, const auto& keys_out, const auto& equal) {
    inclusive_scan_by_key(exec, keys, items, out, equal, join);
    CHECK((vector_of(exec, out) == expected.inclusive));
    exclusive_scan_by_key(exec, keys, items, out, Stretch{0, 0, Join::initial}, equal, join);
    CHECK((vector_of(exec, out) == expected.exclusive));
    const std::size_t count = reduce_by_key(exec, keys, items, keys_out, out, equal, join);
    CHECK((vector_of(exec, out.data(), count) == expected.reduced));
  };
  const auto heads = array_of(exec, std::vector<Stretch>(expected.heads.size()));
  all_three(runs, array_of(exec, expected.runs), EqualTo{});
  all_three(items, heads, same);
  CHECK((vector_of(exec, heads) == expected.heads));
  inclusive_scan_by_key(exec, items, array_of(exec, std::vector(n, 1)), runs, same);
  CHECK(vector_of(exec, runs).back() == n - expected.heads.back().first);
  CHECK(vector_of(exec, strays)[0] == 0);
}

}  // namespace
}  // namespace Keyfold::test
