// Tables into which the lanes of a group insert together, and extractions that choose.

#include "map/OnInstance.hpp"
#include "support/Random.hpp"

#include <Keyfold/accumulator/TwoLevelAccumulator.hpp>
#include <Keyfold/core/TeamWorker.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <map>
#include <numeric>
#include <type_traits>
#include <utility>
#include <vector>

namespace Keyfold::test {
namespace {

enum class Choice : std::uint8_t { all, arrival, positive, lowest_keys, largest };
constexpr int most_chosen = 5;

struct Positive {
  KOKKOS_FUNCTION bool operator()(auto /*key*/, auto value) const { return value > 0; }
};

/// Each group folds `steps` of keys into a table of its own. A value of zero marks an idle lane.
template <class Table, int Width>
struct FoldSteps {
  using Key = typename Table::key_type;
  using Value = typename Table::value_type;
  using Lanes = LaneGroup<Width>;
  static constexpr int groups = 2 * Lanes::per_thread;

  LevelSizes sizes;
  int steps;
  int room;  ///< in each group's outputs
  Choice choice;
  Array<int> bounds;
  Array<Key> keys;
  Array<Value> values;
  Array<InsertResult> results{"results", keys.size()};
  Array<int> found{"found", keys.size()};
  Array<int> counts{"counts", groups};
  Array<Key> key_out{"keys", groups * static_cast<std::size_t>(room)};
  Array<Value> value_out{"values", key_out.size()};
  Array<std::byte> memory{"tables", groups * (sizes.fast_bytes + sizes.spill_bytes)};

  KOKKOS_FUNCTION void operator()(int group) const {
    const Lanes lanes;
    std::byte* block = &memory(group * (sizes.fast_bytes + sizes.spill_bytes));
    const Table table(sizes, block, block + sizes.fast_bytes, bounds(group));
    const int first = (group * steps * Lanes::width) + Lanes::rank();
    const int end = first + (steps * Lanes::width);
    // Twice, so that clear meets a table that has been used.
    for (int round = 0; round < 2; ++round) {
      table.clear(lanes);
      for (int i = first; i < end; i += Lanes::width) {
        if constexpr (requires { table.insert(keys(i)); }) {
          results(i) = values(i) == 0 ? InsertResult{InsertStatus::idle, no_slot}
                                      : table.insert(keys(i), values(i));
          lanes.barrier();
        } else {
          results(i) = table.insert(lanes, values(i) != 0, keys(i), values(i));
        }
      }
    }
    for (int i = first; i < end; i += Lanes::width) {
      const int slot = table.find(keys(i));
      found(i) =
          slot == no_slot || (table.occupied(slot) && table.key(slot) == keys(i)) ? slot : -2;
    }
    const int count =
        extract(lanes, table, key_out.data() + (group * room), value_out.data() + (group * room));
    if (Lanes::rank() == 0) counts(group) = count;
  }

  KOKKOS_FUNCTION int extract(const Lanes& lanes, const Table& table, Key* k, Value* v) const {
    if (choice == Choice::all) return table.extract_sorted(lanes, k, v);
    if (choice == Choice::arrival) return table.extract(lanes, k, v);
    if (choice == Choice::positive) return table.extract_sorted(lanes, k, v, keep_if(Positive{}));
    if (choice == Choice::largest)
      return table.extract_sorted(lanes, k, v, keep_largest(most_chosen));
    return table.extract_sorted(lanes, k, v, keep_at_most(most_chosen));
  }

  template <class Team>
    requires Team::is_team
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    if (team.part() < 2) (*this)((team.part() * Lanes::per_thread) + Lanes::index());
  }

  template <class Space = Exec>
  void run(const Space& exec) const {
    if constexpr (detail::is_cpu<Space>) {
      Kokkos::parallel_for("fold", Kokkos::RangePolicy(exec, 0, groups), *this);
    } else {
      detail::launch_teams<1>("fold", exec, 1, *this);
    }
  }
};

/// What `choice` keeps of the entries, by ascending key.
template <class Key, class Value>
auto chosen(const std::map<Key, Value>& entries, Choice choice) {
  std::vector<std::pair<Key, Value>> kept(entries.begin(), entries.end());
  if (choice == Choice::positive)
    std::erase_if(kept, [](const auto& entry) { return entry.second <= 0; });
  if (choice == Choice::largest) {
    std::ranges::stable_sort(kept, {}, [](const auto& entry) { return -std::abs(entry.second); });
  }
  if (choice >= Choice::lowest_keys && kept.size() > most_chosen) kept.resize(most_chosen);
  std::ranges::sort(kept);
  return kept;
}

/// Groups in step with each other get tables of different sizes, and some get more keys than fit.
template <class Table, int Width, bool Together = true>
void check_steps(int most_keys, std::size_t fast_bytes, Choice choice) {
  using Kernel = FoldSteps<Table, Width>;
  using Key = typename Kernel::Key;
  using Value = typename Kernel::Value;
  constexpr int width = Kernel::Lanes::width;
  Random random(most_keys + fast_bytes);
  const int steps = 2 + (3 * most_keys / width);
  std::vector<int> bounds;
  std::vector<Key> keys;
  std::vector<Value> values;
  for (int group = 0; group < Kernel::groups; ++group) {
    bounds.push_back(group == 0 ? most_keys : static_cast<int>(random.below(most_keys + 1)));
    const std::int64_t kinds =
        std::max(1, Together ? bounds.back() * (3 - (group % 3)) / 2 : bounds.back());
    const std::int64_t stride = random.scale(1000);
    for (int step = 0; step < steps; ++step) {
      const std::int64_t start = random.below(kinds);
      for (int lane = 0; lane < width; ++lane) {
        keys.push_back(static_cast<Key>(std::numeric_limits<Key>::max() - (Together ? 0 : 1) -
                                        ((start + lane) % kinds * (stride + 1))));
        const bool idle = lane >= kinds || (!Together && bounds.back() == 0);
        values.push_back(static_cast<Value>(idle ? 0 : random.between(-4, 4)));
      }
    }
  }
  const Exec exec;
  const Kernel kernel{Table::sizes_for(most_keys, fast_bytes),
                      steps,
                      4 * most_keys,
                      choice,
                      array_of(exec, bounds),
                      array_of(exec, keys),
                      array_of(exec, values)};
  kernel.run(exec);
  const auto results = vector_of(exec, kernel.results);
  const auto found = vector_of(exec, kernel.found);
  const auto counts = vector_of(exec, kernel.counts);
  const auto key_out = vector_of(exec, kernel.key_out);
  const auto value_out = vector_of(exec, kernel.value_out);

  for (int group = 0; group < Kernel::groups; ++group) {
    CAPTURE(most_keys, fast_bytes, choice, group, bounds[group]);
    std::map<Key, Value> sums;
    std::vector<std::pair<Key, Value>> expected;
    int wrong = 0;
    for (int i = group * steps * width; i < (group + 1) * steps * width; ++i) {
      using enum InsertStatus;
      InsertStatus status = std::ssize(sums) < bounds[group] ? inserted : full;
      if (sums.contains(keys[i])) status = merged;
      if (values[i] == 0) status = idle;
      if (status == inserted) expected.emplace_back(keys[i], 0);
      if (status == inserted || status == merged) sums[keys[i]] += values[i];
      wrong +=
          results[i].status != status || (status != idle && found[i] != results[i].slot) ? 1 : 0;
    }
    CHECK(wrong == 0);
    for (auto& [key, sum] : expected) sum = sums[key];
    if (choice != Choice::arrival) expected = chosen(sums, choice);
    std::vector<std::pair<Key, Value>> written;
    for (int i = group * kernel.room; std::ssize(written) < counts[group]; ++i)
      written.emplace_back(key_out[i], value_out[i]);
    CHECK((written == expected));
  }
}

template <class Key, class Value, class Sharing = LanesTogether>
using TwoLevels = TwoLevelAccumulator<Key, Value, Modulo, Sum, Sharing>;

TEMPLATE_TEST_CASE_SIG("lanes that insert together fill a table exactly, in order of arrival",
                       "[accumulator][property]", ((int Width), Width), 4, 32) {
  const int keys = GENERATE(0, 1, 5, 33, 255, 256, 257, 700);
  const std::size_t fast_bytes = GENERATE(0, 600, 1 << 20);
  check_steps<TwoLevels<int, double>, Width>(keys, fast_bytes, Choice::arrival);
  check_steps<TwoLevels<int, double>, Width>(keys, fast_bytes, Choice::all);
}

TEST_CASE("a packed table takes more keys than two bytes can number", "[accumulator]") {
  check_steps<TwoLevels<int, double>, 32>(66'000, 1 << 30, Choice::arrival);
}

TEST_CASE("an extraction keeps what it is asked to, across both levels",
          "[accumulator][property]") {
  const int keys = GENERATE(0, 4, 60);
  const std::size_t fast_bytes = GENERATE(400, 1 << 20);
  const Choice choice =
      GENERATE(Choice::all, Choice::positive, Choice::lowest_keys, Choice::largest);
  check_steps<TwoLevels<std::uint64_t, int>, 8>(keys, fast_bytes, choice);
  check_steps<TwoLevels<std::int64_t, float, DistinctKeys>, 16, false>(keys, fast_bytes, choice);
}

TEST_CASE("lanes that share a key are stopped", "[.][shared-key]") {
  using Table = TwoLevels<int, double>;
  using Kernel = FoldSteps<Table, 32>;
  const Exec exec;
  Kernel{Table::sizes_for(8, 1000),
         1,
         8,
         Choice::all,
         array_of(exec, std::vector(2, 8)),
         array_of(exec, std::vector(64, 7)),
         array_of(exec, std::vector(64, 1.0))}
      .run(exec);
  exec.fence();
  FAIL("the kernel went on");
}

TEST_CASE("keys_within gives the largest table that fits", "[accumulator]") {
  using Packed = TwoLevels<int, double>::level_type;
  STATIC_CHECK(Packed::bytes_for(256) == 4112);
  for (const std::size_t bytes : {100, 4111, 4112, 5000, 40'000}) {
    CHECK(Packed::bytes_for(Packed::keys_within(bytes)) <= bytes);
    CHECK(Packed::bytes_for(Packed::keys_within(bytes) + 1) > bytes);
  }
}

}  // namespace
}  // namespace Keyfold::test
