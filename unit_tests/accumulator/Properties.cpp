#include "accumulator/Folding.hpp"
#include "support/Random.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <utility>
#include <vector>

namespace Keyfold::test {
namespace {

/// Folds a random stream, which may overfill the table, and compares with a std::map.
template <class Table, Users Who, bool Spill = false, class Merge>
void check_against_map(int seed, Merge merge, bool distinct = false) {
  using Key = typename Table::key_type;
  using Value = typename Table::value_type;
  Random random(seed);
  const Setup setup{static_cast<int>(random.scale(Who == Users::team ? 1000 : 100)),
                    Spill ? static_cast<int>(random.scale(2000)) : 0};
  const std::int64_t kinds = random.between(1, 3 * (setup.scratch_keys + setup.spill_keys) / 2);
  const int shift = static_cast<int>(random.below((8 * sizeof(Key)) - 14));
  std::vector<std::pair<Key, Value>> stream(distinct ? kinds : random.below(4 * kinds));
  for (std::int64_t i = 0; i < std::ssize(stream); ++i) {
    const std::int64_t kind = (distinct ? i : random.below(kinds)) - kinds - 1;
    stream[i] = {static_cast<Key>(kind * (std::int64_t{1} << shift) - 1),
                 static_cast<Value>(random.between(-99, 99))};
    if constexpr (requires { stream[i].second.imag(); })
      stream[i].second.imag() = random.small_value();
  }
  auto outcome = fold<Table, Who, Spill>(stream, setup).front();

  std::map<Key, Value> stored;
  std::vector<Key> refused;
  for (std::size_t i = 0; i < stream.size(); ++i) {
    const auto& [key, value] = stream[i];
    if (outcome.statuses[i] == InsertStatus::full) {
      refused.push_back(key);
    } else if (const auto [place, fresh] = stored.emplace(key, value); !fresh) {
      place->second = merge(place->second, value);
    }
  }
  CAPTURE(seed, outcome.capacity, stream.size());
  CHECK(outcome.capacity >= setup.scratch_keys + setup.spill_keys);
  CHECK(outcome.size == std::ssize(stored));
  CHECK(outcome.occupied == outcome.size);
  CHECK(outcome.misplaced == 0);
  CHECK(std::ranges::count(outcome.statuses, InsertStatus::inserted) == outcome.size);
  CHECK((refused.empty() || outcome.size == outcome.capacity));
  CHECK(std::ranges::none_of(refused, [&](Key key) { return stored.contains(key); }));
  CHECK(outcome.sorted == decltype(stream)(stored.begin(), stored.end()));
  std::ranges::sort(outcome.packed, {}, &std::pair<Key, Value>::first);
  CHECK(outcome.packed == outcome.sorted);
}

TEST_CASE("random streams fold as they do in a std::map", "[accumulator][property]") {
  using Complex = Kokkos::complex<double>;
  using std::int64_t;
  using std::uint64_t;
  const int seed = GENERATE(range(0, 40));
  const auto least = [](auto x, auto y) { return std::min(x, y); };
  const auto greatest = [](auto x, auto y) { return std::max(x, y); };
  check_against_map<HashmapAccumulator<int, double>, Users::team>(seed, std::plus{});
  check_against_map<HashmapAccumulator<int64_t, Complex, Modulo>, Users::team>(seed, std::plus{});
  check_against_map<HashmapAccumulator<unsigned, float, Modulo, Min>, Users::team>(seed, least);
  check_against_map<HashmapAccumulator<uint64_t, int64_t, Pow2Mask, Max>, Users::team, true>(
      seed, greatest);
  check_against_map<HashmapAccumulator<int, int, Modulo, Or>, Users::lanes>(seed, std::bit_or{});
  check_against_map<HashmapAccumulator<int, float, Pow2Mask, Sum, DistinctKeys>, Users::team>(
      seed, std::plus{}, true);
  check_against_map<HashmapAccumulator<int64_t, double, Modulo, Sum, Sequential>, Users::thread,
                    true>(seed, std::plus{});
}

}  // namespace
}  // namespace Keyfold::test
