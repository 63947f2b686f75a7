// Overlapping arguments, moved-from maps, keys of other types, and memory that runs out.

#include "map/FailingNew.hpp"
#include "map/OnInstance.hpp"
#include "support/Messages.hpp"

#include <Keyfold/map/CoordinateMap.hpp>
#include <Keyfold/map/Map.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <stdexcept>
#include <utility>
#include <vector>

namespace Keyfold::test {
namespace {

using Ints = std::vector<int>;
using Grid = Kokkos::View<int**, Kokkos::LayoutRight, Memory>;

Ints counting_to(int count) {
  Ints list(count);
  std::iota(list.begin(), list.end(), 0);
  return list;
}

// NOLINTNEXTLINE(cppcoreguidelines-macro-usage): a failure must name the line of the call
#define CHECK_OVERLAP(call) CHECK_THROWS_MATCHES(call, std::invalid_argument, says("overlaps"))

TEST_CASE("A map's output may replace an input item for item, and not otherwise", "[map]") {
  constexpr int n = 5000;
  const Exec exec = own_instance();
  const auto memory = array_of(exec, counting_to(2 * n));
  const Array<int> keys(memory.data(), n);
  const Array<int> shifted(memory.data() + 1, n);
  const Array<int> values(memory.data() + n, n);
  const Array<InsertResult> results(reinterpret_cast<InsertResult*>(memory.data()), n);
  const auto others = array_of(exec, counting_to(n));
  Map<int, int> map(exec, n);
  CHECK_OVERLAP(map.insert(exec, keys, others, results));
  CHECK_OVERLAP(map.insert_or_merge(exec, others, values, Sum{}, results));
  CHECK(map.size(exec) == 0);
  map.insert(exec, keys, values);
  CHECK_OVERLAP(map.find(exec, keys, shifted));
  CHECK_OVERLAP(map.find_values(exec, keys, shifted, 0));
  CHECK_OVERLAP(map.contains(exec, keys, Array<bool>(reinterpret_cast<bool*>(keys.data()), n)));
  CHECK_OVERLAP(map.extract(exec, keys, keys));
  CHECK(vector_of(exec, memory) == counting_to(2 * n));
  map.find_values(exec, keys, keys, 0);
  CHECK(vector_of(exec, keys) == vector_of(exec, values));
}

TEST_CASE("A coordinate map refuses outputs that would spoil its work", "[map][coordinates]") {
  constexpr int n = 1000;
  const Exec exec = own_instance();
  const auto memory = array_of(exec, counting_to(3 * n));
  const Grid table(memory.data(), n, 3);
  const auto rows = Kokkos::subview(table, Kokkos::ALL, std::pair(0, 2));
  const auto first_column = Kokkos::subview(table, Kokkos::ALL, 0);
  const auto spare_column = Kokkos::subview(table, Kokkos::ALL, 2);
  const Array<int> over(memory.data(), n);
  const auto apart = array_of(exec, Ints(n));
  const auto offsets = array_of(exec, Ints(n));
  CoordinateMap map(exec, n, 2);
  CHECK_OVERLAP(map.renumber(exec, rows, apart, over));
  CHECK_OVERLAP(map.renumber(exec, rows, apart, first_column));
  CHECK_OVERLAP(map.renumber(exec, rows, apart, apart));
  CHECK_OVERLAP(map.insert(exec, rows, apart, over));
  CHECK_OVERLAP(map.insert(exec, rows, over, apart));
  CHECK_OVERLAP(map.insert(exec, rows, apart, apart));
  CHECK_OVERLAP(map.find(exec, rows, over));
  CHECK_OVERLAP(map.find_neighbours(exec, rows, Grid(offsets.data(), 1, 2), table));
  CHECK_OVERLAP(
      map.find_neighbours(exec, rows, Grid(offsets.data(), 1, 2), Grid(offsets.data(), n, 1)));
  CHECK(map.size() == 0);

  CHECK(map.renumber(exec, rows, apart, spare_column) == n);
  CHECK(map.renumber(exec, map.coordinates(), apart, offsets) == 0);
  CHECK(vector_of(exec, offsets) == counting_to(n));
  map.find(exec, rows, first_column);
  const Ints after = vector_of(exec, memory);
  CHECK(Ints(after.end() - 3, after.end()) == Ints{n - 1, (3 * n) - 2, n - 1});

  const auto own = Kokkos::subview(map.coordinates(), std::pair(1, n), Kokkos::ALL);
  map.clear(exec);
  CHECK_OVERLAP(map.renumber(exec, own));
}

#undef CHECK_OVERLAP

// NOLINTBEGIN(bugprone-use-after-move)

TEST_CASE("A moved-from map is empty, and shares nothing with its heir", "[map]") {
  const Exec exec = own_instance();
  const auto keys = array_of(exec, Ints{4, 5, 6});
  const auto out = array_of(exec, Ints(3));
  Map<int, int> map(exec, 3);
  map.insert(exec, keys, keys);
  static_cast<void>(map.entries(exec));
  for (const bool assigned : {false, true}) {
    {
      Map<int, int> heir = assigned ? Map<int, int>(exec, 9) : std::move(map);
      if (assigned) heir = std::move(map);
      map.clear(exec);
      map.erase(exec, keys);
      CHECK(heir.size(exec) == 3);
    }
    CHECK(map.size(exec) == 0);
    CHECK(map.capacity() == 0);
    CHECK(map.bytes() == 0);
    CHECK(map.valid(exec));
    CHECK(map.extract(exec, out) == 0);
    static_cast<void>(map.entries(exec));
    map.find(exec, keys, out);
    CHECK(vector_of(exec, out) == Ints(3, no_slot));
    CHECK_THROWS_AS(map.insert(exec, keys, keys), CapacityError);
    map.rehash(exec, 3);
    map.insert(exec, keys, keys);
    CHECK(map.extract(exec, out) == 3);
  }
}

TEST_CASE("A moved-from coordinate map is empty, and grows again", "[map][coordinates]") {
  const Exec exec = own_instance();
  const auto memory = array_of(exec, Ints{1, 2, 3, 4, 1, 2});
  const Grid rows(memory.data(), 3, 2);
  const auto out = array_of(exec, Ints(3));
  CoordinateMap map(exec, 8, 2);
  for (int round = 0; round < 2; ++round) {
    CHECK(vector_of(exec, map.renumber(exec, rows).inverse) == Ints{0, 1, 0});
    const CoordinateMap heir = std::move(map);
    CHECK(map.size() == 0);
    CHECK(map.capacity() == 0);
    CHECK(map.coordinates().extent(0) == 0);
    map.find(exec, rows, out);
    CHECK(vector_of(exec, out) == Ints(3, no_slot));
    CHECK(map.neighbour_map(exec, rows, rows).slots.extent(0) == 0);
    if (round == 0) map.clear(exec);
    heir.find(exec, rows, out);
    CHECK(vector_of(exec, out) == Ints{0, 1, 0});
  }
}

// NOLINTEND(bugprone-use-after-move)

struct OfferLiterals {
  SetRef<std::int16_t> narrow;
  SetRef<std::uint64_t> wide;

  KOKKOS_FUNCTION void operator()(int i) const {
    const bool done = narrow.insert(-7).slot != no_slot && narrow.contains(-7) &&
                      wide.insert(5).slot != no_slot && wide.insert(i + 6).slot != no_slot;
    if (!done) wide.erase(5U);
  }
};

TEST_CASE("A key may come as any number that loses nothing", "[map]") {
  const Exec exec = own_instance();
  const Set<std::int16_t> narrow(exec, 1);
  const Set<std::uint64_t> wide(exec, 2);
  Kokkos::parallel_for(Kokkos::RangePolicy(exec, 0, 1), OfferLiterals{narrow.ref(), wide.ref()});
  const auto found = array_of(exec, Ints(3));
  wide.contains(exec, array_of(exec, std::vector<std::uint64_t>{5, 6, 7}), found);
  CHECK(vector_of(exec, found) == Ints{1, 1, 0});
}

TEST_CASE("A coordinate map keeps its points when an allocation fails", "[map][coordinates]") {
  if (!detail::is_cpu<Exec>) SKIP("a GPU build keeps the standard operator new");
  const Exec exec;
  const auto memory = array_of(exec, Ints{7, 8, 8, 9, 7});
  const Grid rows(memory.data(), 5, 1);
  const auto unique = array_of(exec, Ints(5));
  const auto slots = array_of(exec, Ints(5));
  CoordinateMap map(exec, 8, 1);
  map.renumber(exec, Grid(memory.data(), 1, 1), unique, slots);
  const int failures =
      fail_each_allocation([&] { map.insert(exec, rows, unique, slots); },
                           [&] {
                             map.find(exec, rows, slots);
                             CHECK(vector_of(exec, slots) == Ints{0, -1, -1, -1, 0});
                           });
  CHECK(failures > 0);
  CHECK(vector_of(exec, slots) == Ints{0, 1, 1, 2, 0});
}

TEST_CASE("A map stays valid when an allocation fails", "[map]") {
  if (!detail::is_cpu<Exec>) SKIP("a GPU build keeps the standard operator new");
  const Exec exec;
  const auto keys = array_of(exec, counting_to(9));
  const auto out = array_of(exec, Ints(9));
  Map<int, int> map(exec, 9);
  static_cast<void>(map.entries(exec));
  const auto work = [&] {
    map.clear(exec);
    map.insert(exec, keys, keys);
    map.extract(exec, out);
    map.find_values(exec, keys, out, -1);
    map.erase(exec, keys);
  };
  CHECK(fail_each_allocation(work, [&] { CHECK(map.valid(exec)); }) > 0);
  CHECK(vector_of(exec, out) == counting_to(9));
}

}  // namespace
}  // namespace Keyfold::test
