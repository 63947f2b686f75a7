#include "map/Driver.hpp"
#include "support/Random.hpp"

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <stdexcept>
#include <unordered_map>
#include <vector>

namespace Keyfold::test {
namespace {

using Model = std::unordered_map<int, int>;

std::vector<int> numbers(int count, int first = 0) {
  std::vector<int> ids(count);
  std::iota(ids.begin(), ids.end(), first);
  return ids;
}

int count(const std::vector<InsertResult>& results, InsertStatus status) {
  return static_cast<int>(std::ranges::count(results, status, &InsertResult::status));
}

int count_slots(const std::vector<InsertResult>& results) {
  return static_cast<int>(std::ssize(results) -
                          std::ranges::count(results, no_slot, &InsertResult::slot));
}

/// Brings `model` up to date with an insert, and says whether its results are possible: each new
/// key inserted once, and refused only by a table that ends up full and without it.
bool follow_insert(Model& model, int capacity, const std::vector<int>& ids,
                   const std::vector<InsertResult>& results, bool merges,
                   int (*amount)(std::size_t)) {
  bool possible = true;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (results[i].status == InsertStatus::inserted) {
      possible &= model.emplace(ids[i], amount(i)).second;
    }
  }
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (results[i].status == InsertStatus::full) {
      possible &= !model.contains(ids[i]) && std::ssize(model) == capacity;
    } else if (results[i].status == InsertStatus::merged) {
      model.at(ids[i]) += merges ? amount(i) : 0;
    }
  }
  return possible && std::ssize(model) <= capacity;
}

TEMPLATE_TEST_CASE("Random operations on a map agree with std::unordered_map", "[map]", Voxels,
                   WideKeys, ShortKeys) {
  for (int seed = 0; seed < 12; ++seed) {
    Random random(seed);
    const auto capacity = static_cast<int>(seed < 3 ? 6000 : random.scale(300) - 1);
    Driver<TestType> table(capacity, seed < 3 ? 5000 : static_cast<int>(random.scale(300)), true);
    const std::int64_t kinds = random.between(capacity / 2, 3 * capacity) + 1;
    Model model;
    for (int step = 0; step < 20; ++step) {
      CAPTURE(seed, step);
      table.bulk = random.one_in(2);
      std::vector<int> ids(random.below((2 * capacity) + 3));
      for (int& id : ids) id = static_cast<int>(random.below(kinds) - (kinds / 2));
      if (random.one_in(3)) std::ranges::sort(ids);  // equal keys then race within a warp
      if (random.one_in(15)) {
        table.map.clear(table.exec);
        model.clear();
      } else if (random.one_in(10)) {
        table.map.rehash(table.exec,
                         random.between(std::ssize(model), 2 * std::ssize(model) + capacity));
      } else if (random.one_in(3)) {
        const int told = count_slots(table.apply(Operation::erase, ids));
        std::size_t erased = 0;
        for (const int id : ids) erased += model.erase(id);
        REQUIRE((table.bulk || told == static_cast<int>(erased)));
      } else {
        const bool merges = table.has_values && random.one_in(2);
        const auto results = table.apply(merges ? Operation::merge : Operation::insert, ids);
        REQUIRE(follow_insert(model, table.map.capacity(), ids, results, merges, table.amount));
        REQUIRE(std::ranges::equal(results, table.apply(Operation::find, ids), {},
                                   &InsertResult::slot, &InsertResult::slot));
      }
      REQUIRE(table.map.valid(table.exec));
      REQUIRE(table.map.size(table.exec) == std::ssize(model));
      REQUIRE((table.contents() == model));
      REQUIRE(std::ranges::equal(ids, table.apply(Operation::find, ids), [&](int id, auto found) {
        return model.contains(id) == (found.slot != no_slot);
      }));
    }
  }
}

TEMPLATE_TEST_CASE("As many colliding keys fit as the capacity, and no more", "[map]", WideKeys,
                   ShortKeys) {
  for (int n = 1; n <= 64; ++n) {
    CAPTURE(n);
    Driver<TestType> table(n, 1, n % 2 == 0);
    REQUIRE(count(table.apply(Operation::insert, numbers(n)), InsertStatus::inserted) == n);
    const auto more = table.apply(Operation::insert, numbers(n + 1));
    REQUIRE(count(more, InsertStatus::merged) == n);
    REQUIRE(more.back().status == InsertStatus::full);
    REQUIRE(count_slots(table.apply(Operation::find, numbers(n + 1))) == n);
    REQUIRE(table.map.size(table.exec) == n);
  }
}

TEMPLATE_TEST_CASE("Keys offered eight times at once fill a map exactly", "[map]", Voxels,
                   WideKeys) {
  const int n = std::same_as<TestType, Voxels> && !is_emulated ? 1'000'000 : 20'000;
  const bool bulk = GENERATE(true, false);
  Driver<TestType> table(n, INT_MAX, bulk);
  std::vector<int> ids(8 * n);
  // Four copies meet within a warp, and the two halves between the threads of a CPU.
  for (int i = 0; i < 8 * n; ++i) ids[i] = i / 4 % n;
  const auto results = table.apply(Operation::merge, ids);
  CHECK(count(results, InsertStatus::inserted) == n);
  CHECK(count(results, InsertStatus::merged) == 7 * n);
  CHECK(table.map.size(table.exec) == n);
}

TEST_CASE("A key behind an erased one is not stored twice", "[map]") {
  Driver<ShortKeys> table(2, 1, GENERATE(true, false));
  table.apply(Operation::insert, {1});
  table.apply(Operation::insert, {2});
  table.apply(Operation::erase, {1});
  CHECK(table.apply(Operation::insert, {2})[0].status == InsertStatus::merged);
  CHECK(table.map.size(table.exec) == 1);
  table.apply(Operation::erase, {2});
  CHECK(count_slots(table.apply(Operation::find, {1, 2})) == 0);
}

TEST_CASE("Erased slots do not pile up and slow searches down", "[map]") {
  using Ref = Voxels::Table::ref_type;
  using Table = Ref::table_type;
  constexpr int n = 3000;
  const Exec exec = own_instance();
  const detail::TableMemory<Table, Memory> memory(exec, n, BytewiseHash{}, BytewiseEqual{});
  const Ref map(memory.table());
  const auto values = array_of(exec, numbers(n));
  const auto results = array_of(exec, std::vector<InsertResult>(n));
  for (int round = 0; round < 100; ++round) {
    std::vector<Voxels::Key> list;
    for (const int id : numbers(n, round * n)) list.push_back(Voxels::key(id, 0));
    const auto keys = array_of(exec, list);
    for (const Operation operation : {Operation::insert, Operation::erase, Operation::find}) {
      Kokkos::parallel_for(Kokkos::RangePolicy(exec, 0, n),
                           InKernel<Ref>{map, operation, keys, values, results});
      REQUIRE(count_slots(vector_of(exec, results)) == (operation == Operation::find ? 0 : n));
    }
  }
  constexpr int words_per_cell = Table::Storage::cell_bytes / sizeof(Table::Word);
  const auto words = vector_of(exec, reinterpret_cast<Table::Word*>(memory.table().cells.memory),
                               map.slot_count() * words_per_cell);
  int empty = 0;
  for (int slot = 0; slot < map.slot_count(); ++slot) empty += words[slot * words_per_cell] == 0;
  CHECK(empty >= map.slot_count() * 99 / 100);
}

TEST_CASE("Keys at any stride lie near their homes", "[map]") {
  constexpr int n = 4096;
  const Kokkos::DefaultHostExecutionSpace exec;
  using Ref = SetRef<std::uint64_t>;
  detail::TableMemory<Ref::table_type, Kokkos::HostSpace> memory(exec, 2 * n, BytewiseHash{},
                                                                 BytewiseEqual{});
  const auto table = memory.table();
  std::vector<std::uint64_t> strides{0xCFEE444D8B59A89BU, 1, 2};  // the first undoes absorb
  while (strides.size() < 90) strides.push_back(strides.back() + strides.rbegin()[1]);
  for (int shift = 2; shift < 52; ++shift) strides.push_back(std::uint64_t{1} << shift);
  for (const std::uint64_t stride : strides) {
    memory.clear(exec);
    exec.fence();
    int steps = 0;
    for (std::uint64_t key = 0; key != n * stride; key += stride) {
      steps += detail::steps_between(table.homes(table.hash(key)), Ref(table).insert(key).slot,
                                     table.homes.slots);
    }
    CAPTURE(stride);
    REQUIRE(steps <= 2 * n);
  }
}

TEST_CASE("A map stores keys that look like an empty slot", "[map]") {
  Driver<Voxels> table(4, 0, GENERATE(true, false));
  const std::vector<int> ids{0, -1, INT_MIN + 1, INT_MAX};
  CHECK(count_slots(table.apply(Operation::find, ids)) == 0);
  CHECK(count(table.apply(Operation::insert, ids), InsertStatus::inserted) == 4);
  CHECK(table.contents() == Model{{0, 1}, {-1, 2}, {INT_MIN + 1, 3}, {INT_MAX, 4}});
}

TEST_CASE("A full map throws, loses nothing, and goes on after a rehash", "[map]") {
  const Exec exec = own_instance();
  std::vector<Voxels::Key> list;
  for (const int id : numbers(5000)) list.push_back(Voxels::key(id, 0));
  const auto keys = array_of(exec, list);
  const auto values = array_of(exec, numbers(5000));
  const auto out = array_of(exec, numbers(5000));
  Voxels::Table map(exec, 3000);

  CHECK_THROWS_AS(map.insert(exec, keys, values), CapacityError);
  CHECK_THROWS_AS(map.rehash(exec, 2999), CapacityError);
  CHECK_THROWS_AS(map.rehash(exec, std::int64_t{1} << 32), std::invalid_argument);
  CHECK_THROWS_AS(map.insert(exec, keys, array_of(exec, numbers(1))), std::invalid_argument);
  CHECK_THROWS_AS(map.contains(exec, keys, array_of(exec, numbers(1))), std::invalid_argument);
  map.contains(exec, keys, out);
  CHECK(std::ranges::count(vector_of(exec, out), 1) == 3000);

  map.rehash(exec, 5000);
  static_cast<void>(map.entries(exec));
  const auto lapses = lapses_in([&] {
    map.insert(exec, keys, values);
    map.find_values(exec, keys, out, -7);
    CHECK(map.size(exec) == 5000);
    CHECK(map.valid(exec));
    static_cast<void>(map.entries(exec));
    map.erase(exec, keys);
    map.find_values(exec, keys, values, -7);
    map.clear(exec);
  });
  CAPTURE(lapses);
  CHECK(lapses.empty());
  CHECK(vector_of(exec, out) == numbers(5000));
  CHECK(vector_of(exec, values) == std::vector(5000, -7));
}

/// Adds what the test may change behind the map's back.
struct ShiftingHash {
  const int* shift;

  KOKKOS_FUNCTION int operator()(std::int64_t key) const { return static_cast<int>(key) + *shift; }
};

TEST_CASE("valid notices keys that cannot be found", "[map]") {
  const Exec exec = own_instance();
  const auto shift = array_of(exec, std::vector{0});
  Set<std::int64_t, Memory, ShiftingHash> set(exec, 8, {shift.data()});
  set.insert(exec, array_of(exec, std::vector<std::int64_t>{1, 2, 3}));
  CHECK(set.valid(exec));
  Kokkos::deep_copy(exec, shift, array_of(exec, std::vector{1}));
  CHECK_FALSE(set.valid(exec));
}

}  // namespace
}  // namespace Keyfold::test
