#include "accumulator/Folding.hpp"

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

namespace Keyfold::test {
namespace {

using Stream = std::vector<std::pair<int, double>>;

/// Sends every key to the last slot, so that every probe wraps around.
struct Colliding {
  KOKKOS_FUNCTION int operator()(int /*key*/, int capacity) const { return capacity - 1; }
};

int count_of(const std::vector<InsertStatus>& statuses, InsertStatus status) {
  return static_cast<int>(std::ranges::count(statuses, status));
}

TEMPLATE_TEST_CASE("many lanes insert the same new keys at once", "[accumulator]", Pow2Mask,
                   Modulo) {
  Stream stream;
  Stream expected;
  for (int j = 0; j < 32; ++j) {
    stream.insert(stream.end(), 256, {1024 * j, 1});
    expected.emplace_back(1024 * j, 256);
  }
  // A GPU's lanes take neighbouring items, and a CPU's threads take blocks of them.
  if (on_host) {
    for (int i = 0; i < std::ssize(stream); ++i) stream[i].first = 1024 * (i % 32);
  }
  const auto outcomes =
      fold<HashmapAccumulator<int, double, TestType>>(stream, {.scratch_keys = 32, .teams = 1000});
  CHECK(std::ranges::count_if(outcomes, [&](const auto& outcome) {
          return outcome.sorted == expected &&
                 count_of(outcome.statuses, InsertStatus::inserted) == 32;
        }) == 1000);
}

TEST_CASE("a table holds as many colliding keys as its capacity, and no more", "[accumulator]") {
  using Table = HashmapAccumulator<int, double, Colliding>;
  const int capacity = GENERATE(0, 1, 2, 7, 64, 100);
  const int extra = GENERATE(0, 1, 300);
  Stream stream;
  for (int key = 0; key < capacity + extra; ++key) stream.emplace_back(key, key);
  const auto outcome = fold<Table>(stream, {capacity}).front();
  CHECK(outcome.capacity == capacity);
  CHECK(outcome.size == capacity);
  CHECK(count_of(outcome.statuses, InsertStatus::full) == extra);
  CHECK(outcome.misplaced == 0);
}

TEST_CASE("two levels are full only when both are", "[accumulator]") {
  const int extra = GENERATE(0, 5);
  Stream stream;
  for (int i = 0; i < 3 * (100 + 30 + extra); ++i) stream.emplace_back(i % (100 + 30 + extra), 1);
  const auto outcome =
      fold<HashmapAccumulator<int, double, Colliding>, Users::team, true>(stream, {100, 30})
          .front();
  CHECK(outcome.size == 130);
  CHECK(count_of(outcome.statuses, InsertStatus::full) == 3 * extra);
  CHECK(std::ranges::count(outcome.sorted, 3, &Stream::value_type::second) == 130);
  CHECK(outcome.misplaced == 0);
}

TEST_CASE("only the largest key is reserved, and it is reported", "[accumulator]") {
  using Limits = std::numeric_limits<int>;
  const auto outcome = fold<HashmapAccumulator<int, double>>(
                           {{0, 1}, {-1, 2}, {Limits::min(), 3}, {Limits::max(), 4}}, {8})
                           .front();
  CHECK(outcome.sorted == Stream{{Limits::min(), 3}, {-1, 2}, {0, 1}});
  CHECK(outcome.statuses.back() == InsertStatus::reserved_key);
  CHECK(outcome.misplaced == 0);
}

struct Product {
  template <class Value>
  KOKKOS_FUNCTION static Value identity() {
    return 1;
  }
  KOKKOS_FUNCTION double operator()(double x, double y) const { return x * y; }
};

TEST_CASE("a user's merge rule works, and a NaN does not trap it", "[accumulator]") {
  Stream stream(40, {7, 2});
  stream.insert(stream.end(), 40, {9, NAN});
  const auto outcome = fold<HashmapAccumulator<int, double, Modulo, Product>>(stream, {4}).front();
  REQUIRE(outcome.size == 2);
  CHECK(outcome.sorted[0].second == std::ldexp(1.0, 40));
  CHECK(std::isnan(outcome.sorted[1].second));
}

TEST_CASE("a table of keys only, over the caller's arrays of any length", "[accumulator]") {
  std::vector<std::int64_t> keys(5);
  int used = -1;
  const HashmapAccumulator<std::int64_t, void, Pow2Mask, Sum, Sequential> set(keys.data(), &used,
                                                                              5);
  set.clear();
  for (const std::int64_t key : {50, 40, 30, 20, 10})
    CHECK(set.insert(key << 40).status == InsertStatus::inserted);
  CHECK(set.insert(std::int64_t{30} << 40).status == InsertStatus::merged);
  CHECK(set.insert(1).status == InsertStatus::full);
  CHECK(used == 5);
  CHECK_FALSE(set.contains(1));
  std::vector<std::int64_t> sorted(5);
  CHECK(set.extract_sorted(OneThread{}, sorted.data()) == 5);
  std::ranges::sort(keys);
  CHECK(sorted == keys);
}

TEMPLATE_TEST_CASE("every path reaches every slot of the caller's arrays", "[accumulator]",
                   (HashmapAccumulator<int, void, Pow2Mask>),
                   (HashmapAccumulator<int, void, Pow2Mask, Sum, Sequential>),
                   (HashmapAccumulator<unsigned, void, Modulo, Sum, Sequential>)) {
  for (int capacity = 1; capacity <= 70; ++capacity) {
    CAPTURE(capacity);
    std::vector<typename TestType::key_type> keys(capacity);
    int used = 0;
    const TestType set(keys.data(), &used, capacity);
    set.clear();
    for (int j = 0; j < capacity; ++j) {
      const InsertResult first = set.insert(j * j);
      REQUIRE(first.status == InsertStatus::inserted);
      REQUIRE(set.insert(j * j).slot == first.slot);
      REQUIRE(set.find(j * j) == first.slot);
    }
    CHECK(set.insert(2).status == InsertStatus::full);
    CHECK(set.size() == capacity);
  }
}

TEMPLATE_TEST_CASE("keys at a power-of-two stride do not pile up", "[accumulator]",
                   (HashmapAccumulator<int, void, Pow2Mask>),
                   (HashmapAccumulator<int, void, Modulo>),
                   (HashmapAccumulator<std::int64_t, void, Pow2Mask>)) {
  using Key = typename TestType::key_type;
  const int capacity = GENERATE(64, 1024, 4096);
  for (int shift = 0; shift < 8 * int{sizeof(Key)} - 12; ++shift) {
    std::vector<Key> keys(capacity);
    int used = 0;
    const TestType set(keys.data(), &used, capacity);
    set.clear();
    int probes = 0;
    for (Key j = 0; j < capacity / 2; ++j) {
      const int slot = set.insert(j << shift).slot;
      int path = 1;
      while (path < TestType::max_probes && set.try_find(j << shift, path) != slot) ++path;
      probes += path;
    }
    CAPTURE(capacity, shift);
    CHECK(probes <= 3 * capacity / 2);
  }
}

}  // namespace
}  // namespace Keyfold::test
