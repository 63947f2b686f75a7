#include "support/Random.hpp"

#include <Keyfold/accumulator/HashmapAccumulator.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <cstdint>
#include <limits>
#include <type_traits>
#include <vector>

namespace Keyfold::test {
namespace {

/// The mean number of slots that it takes to find each of `count` keys that lie `stride` apart,
/// rounded up to a power of two for each key. A key that try_find cannot reach counts as 64.
template <class Table>
double mean_probes(int capacity, int count, std::uint64_t stride) {
  using Key = typename Table::key_type;
  std::vector<Key> keys(capacity);
  int used = 0;
  const Table set(keys.data(), &used, capacity);
  set.clear();
  double probes = 0;
  for (int j = 0; j < count; ++j) {
    const auto key = static_cast<Key>(j * stride);
    const int slot = set.insert(key).slot;
    int path = 1;
    while (path <= Table::max_probes && set.try_find(key, path) != slot) path *= 2;
    probes += path;
  }
  return probes / count;
}

/// A weak hash of a user's.
struct Remainder {
  KOKKOS_FUNCTION int operator()(unsigned key, int capacity) const {
    return static_cast<int>(key % capacity);
  }
};

/// The strides that one multiplication gathers, and some others.
std::vector<std::uint64_t> awkward_strides() {
  std::vector<std::uint64_t> strides{1, 2};
  while (strides.size() < 90) strides.push_back(strides.back() + strides.rbegin()[1]);
  for (int shift = 2; shift < 64; ++shift) strides.push_back(std::uint64_t{1} << shift);
  for (const std::uint64_t multiple : {1, 3, 1 << 8, 1 << 17}) {
    strides.push_back(multiple * 0x144CBC89U);          // the inverse of the 32-bit multiplier
    strides.push_back(multiple * 0xF1DE83E19937733DU);  // and of the 64-bit one
    strides.push_back(multiple * 0x100000001U);
  }
  Random random(1);
  for (int i = 0; i < 100; ++i) strides.push_back(random.scale(std::int64_t{1} << 40));
  return strides;
}

TEMPLATE_TEST_CASE("no stride of the keys and no capacity makes paths long", "[accumulator]",
                   (HashmapAccumulator<int, void, Pow2Mask>),
                   (HashmapAccumulator<int, void, Modulo, Sum, DistinctKeys>),
                   (HashmapAccumulator<unsigned, void, Pow2Mask, Sum, Sequential>),
                   (HashmapAccumulator<unsigned, void, Modulo, Sum, Sequential>),
                   (HashmapAccumulator<unsigned, void, Remainder>),
                   (HashmapAccumulator<std::int64_t, void, Modulo>),
                   (HashmapAccumulator<std::uint64_t, void, Pow2Mask, Sum, Sequential>)) {
  using Unsigned = HashmapAccumulator<unsigned, void, Pow2Mask, Sum, Sequential>;
  using AnySize = HashmapAccumulator<unsigned, void, Modulo, Sum, Sequential>;
  constexpr bool by_buckets =
      std::is_same_v<TestType, Unsigned> || std::is_same_v<TestType, AnySize>;
  const int capacity = GENERATE(255, 4095, 4096);
  for (const std::uint64_t stride : awkward_strides()) {
    CAPTURE(capacity, stride);
    REQUIRE(mean_probes<TestType>(capacity, capacity * 7 / 10, stride) <= (by_buckets ? 40 : 10));
  }
  CHECK(mean_probes<TestType>(32768, 16384, 75025) <= (by_buckets ? 20 : 4));
  CHECK(mean_probes<TestType>(65535, 45874, 40503) <= (by_buckets ? 20 : 5));
}

/// Its stride keeps a key to every second slot of an even table.
struct EverySecond {
  KOKKOS_FUNCTION int operator()(int /*key*/, int /*capacity*/) const { return 0; }
  KOKKOS_FUNCTION static int stride(int /*key*/, int /*capacity*/) { return 2; }
};

TEST_CASE("a stride that shares a factor with the capacity loses no slot", "[accumulator]") {
  std::vector<int> keys(10);
  int used = 0;
  const HashmapAccumulator<int, void, EverySecond> set(keys.data(), &used, 10);
  set.clear();
  for (int key = 0; key < 5; ++key) CHECK(set.insert(key).slot == 2 * key);
  for (int key = 5; key < 10; ++key) {
    const int slot = set.insert(key).slot;
    CHECK(set.find(key) == slot);
  }
  CHECK(set.size() == 10);
  CHECK(set.insert(10).status == InsertStatus::full);
  CHECK_FALSE(set.contains(std::numeric_limits<int>::max()));
}

}  // namespace
}  // namespace Keyfold::test
