#include "map/OnInstance.hpp"
#include "support/Random.hpp"

#include <Keyfold/map/CoordinateMap.hpp>

#include <catch2/catch_test_macros.hpp>

#include <climits>
#include <cstddef>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <vector>

namespace Keyfold::test {
namespace {

using List = std::vector<int>;

/// Points of one dimension, one after another.
struct Points {
  Array<int> memory;
  Kokkos::View<int**, Kokkos::LayoutRight, Memory> rows;

  Points(const Exec& exec, const List& list, int dimension)
      : memory(array_of(exec, list)), rows(memory.data(), list.size() / dimension, dimension) {}
};

struct FindOwnPoints {
  CoordinateMapRef<int> map;
  Array<int> slots;

  KOKKOS_FUNCTION void operator()(int slot) const { slots(slot) = map.find(map.coordinates(slot)); }
};

TEST_CASE("Coordinates are numbered by their first occurrence", "[map][coordinates]") {
  const Exec exec = own_instance();
  CoordinateMap map(exec, 4, 2);
  const Points points(exec, {0, 5, 0, -1, 0, 5, 1, 5}, 2);
  const auto repeated = map.renumber(exec, points.rows);
  CHECK(vector_of(exec, repeated.unique) == List{0, 1, 3});
  CHECK(vector_of(exec, repeated.inverse) == List{0, 1, 0, 2});

  const auto slots = array_of(exec, List(3));
  Kokkos::parallel_for(Kokkos::RangePolicy(exec, 0, 3), FindOwnPoints{map.ref(), slots});
  CHECK(vector_of(exec, slots) == List{0, 1, 2});
  CHECK_THROWS_AS(map.find(exec, points.rows, slots), std::invalid_argument);
  CHECK_THROWS_AS(map.renumber(exec, Points(exec, {1, 2, 3}, 3).rows), std::invalid_argument);
  CHECK_THROWS_AS(CoordinateMap(exec, 4, 0), std::invalid_argument);

  const auto unique = array_of(exec, List(4, -9));
  const auto lapses = lapses_in([&] {
    map.clear(exec);
    CHECK(map.renumber(exec, points.rows, unique, repeated.inverse) == 3);
    map.clear(exec);
  });
  CAPTURE(lapses);
  CHECK(lapses.empty());
  CHECK(vector_of(exec, unique) == List{0, 1, 3, -9});
  const Points eight(exec, {7, 0, 6, 0, 5, 0, 4, 0, 3, 0, 2, 0, 1, 0, 0, 0}, 2);
  const auto distinct = map.renumber(exec, eight.rows);
  CHECK(vector_of(exec, distinct.unique) == List{0, 1, 2, 3, 4, 5, 6, 7});
  CHECK(vector_of(exec, distinct.inverse) == List{0, 1, 2, 3, 4, 5, 6, 7});
}

TEST_CASE("A neighbour beyond the range of a coordinate is absent", "[map][coordinates]") {
  const Exec exec = own_instance();
  CoordinateMap map(exec, 0, 1);
  const Points points(exec, {INT_MAX, INT_MIN, -1, 0}, 1);
  static_cast<void>(map.renumber(exec, points.rows));
  const auto pairs = map.neighbour_map(exec, points.rows, Points(exec, {1, -1, INT_MIN}, 1).rows);
  CHECK(vector_of(exec, pairs.starts) == List{0, 1, 2, 4});
  CHECK(vector_of(exec, pairs.rows) == List{2, 3, 0, 3});
  CHECK(vector_of(exec, pairs.slots) == List{3, 2, 2, 1});
}

TEST_CASE("Batches of random coordinates agree with a serial numbering", "[map][coordinates]") {
  const Exec exec = own_instance();
  for (int seed = 0; seed < 20; ++seed) {
    Random random(seed);
    const int dimension = 1 + (seed % 5);
    const std::int64_t reach = random.scale(dimension == 1 ? 20000 : 60 / dimension);
    const auto draw = [&](std::int64_t rows, std::int64_t most) {
      List list(rows * dimension);
      for (int& coordinate : list) coordinate = static_cast<int>(random.between(-most, most));
      return list;
    };
    const auto point = [&](const List& list, int row) {
      return List(list.begin() + (row * dimension), list.begin() + ((row + 1) * dimension));
    };
    CoordinateMap map(exec, random.scale(30000) - 1, dimension);
    std::map<List, int> model;
    List stored;
    for (int batch = 0; batch < 4; ++batch) {
      CAPTURE(seed, batch);
      const auto n = static_cast<int>(seed < 5 && batch == 1 ? 12000 : random.scale(3000) - 1);
      const List list = draw(n, reach);
      const Points points(exec, list, dimension);
      const auto slot_of = [&](const List& sought) {
        return model.contains(sought) ? model.at(sought) : no_slot;
      };
      List known(n);
      List slots(n);
      List flags(n);
      for (int i = 0; i < n; ++i) known[i] = slot_of(point(list, i));
      for (int i = 0; i < n; ++i) {
        const auto [place, fresh] = model.emplace(point(list, i), static_cast<int>(model.size()));
        if (fresh) stored.insert(stored.end(), place->first.begin(), place->first.end());
        slots[i] = place->second;
        flags[i] = fresh;
      }
      const auto out = array_of(exec, List(n, -9));
      const auto inserted = array_of(exec, List(n, -9));
      map.find(exec, points.rows, out);
      REQUIRE((vector_of(exec, out) == known));
      map.insert(exec, points.rows, inserted, out);
      REQUIRE((vector_of(exec, out) == slots));
      REQUIRE((vector_of(exec, inserted) == flags));
      REQUIRE((vector_of(exec, map.coordinates()) == stored));

      const List offsets = draw(batch, 1);
      List starts{0};
      List rows;
      List neighbours;
      for (int k = 0; k < batch; ++k) {
        for (int i = 0; i < n; ++i) {
          List moved = point(list, i);
          for (int axis = 0; axis < dimension; ++axis) moved[axis] += offsets[k * dimension + axis];
          if (const int slot = slot_of(moved); slot != no_slot) {
            rows.push_back(i);
            neighbours.push_back(slot);
          }
        }
        starts.push_back(static_cast<int>(rows.size()));
      }
      const auto pairs =
          map.neighbour_map(exec, points.rows, Points(exec, offsets, dimension).rows);
      REQUIRE(vector_of(exec, pairs.starts) == starts);
      REQUIRE((vector_of(exec, pairs.rows) == rows));
      REQUIRE((vector_of(exec, pairs.slots) == neighbours));
    }
  }
}

}  // namespace
}  // namespace Keyfold::test
