// N rows of four coordinates, a batch and a place, drawn at random from about N/2 cells of a box.
// That gives 0.43 N distinct points.

#include "Harness.hpp"

#include <Keyfold/map/CoordinateMap.hpp>

#ifdef KEYFOLD_HAVE_THRUST
#include "Thrust.hpp"

#include <thrust/scan.h>
#include <thrust/sort.h>
#endif

#include <cmath>
#include <cstdint>
#include <limits>
#include <string>

namespace Keyfold::bench {
namespace {

constexpr int dimension = 4;
using Rows = Kokkos::View<int**, Kokkos::LayoutRight, Exec::memory_space>;

/// The rows, and their numbering by way of a dense array over the box.
struct Cloud {
  int n;
  int side = static_cast<int>(std::cbrt(n / 4));
  Rows rows{"rows", n, dimension};
  Array<int> numbers{"numbers", 2 * side * side * side};  ///< of each cell, or -1
  Array<int> unique{"unique", n};
  Array<int> inverse{"inverse", n};
  int distinct = 0;

  explicit Cloud(int count) : n(count) {}

  [[nodiscard]] KOKKOS_FUNCTION int cell(std::int64_t i) const {
    return static_cast<int>(shuffled(i) % numbers.size());
  }
};

Cloud make_cloud(std::int64_t count) {
  Cloud c(static_cast<int>(count));
  const Array<int> first("first", c.numbers.size());
  Kokkos::deep_copy(first, c.n);
  Kokkos::deep_copy(c.numbers, -1);
  Kokkos::parallel_for(
      items(c.n), KOKKOS_LAMBDA(std::int64_t i) {
        for (int axis = dimension - 1, rest = c.cell(i); axis >= 0; --axis, rest /= c.side) {
          c.rows(i, axis) = axis == 0 ? rest : rest % c.side;
        }
        Kokkos::atomic_min(&first(c.cell(i)), static_cast<int>(i));
      });
  Kokkos::parallel_scan(
      items(c.n),
      KOKKOS_LAMBDA(std::int64_t i, int& before, bool final) {
        if (first(c.cell(i)) != i) return;
        if (final) c.unique(c.numbers(c.cell(i)) = before) = static_cast<int>(i);
        ++before;
      },
      c.distinct);
  Kokkos::parallel_for(
      items(c.n), KOKKOS_LAMBDA(std::int64_t i) { c.inverse(i) = c.numbers(c.cell(i)); });
  return c;
}

bool numbered(const Cloud& c, int distinct, const Array<int>& unique, const Array<int>& inverse) {
  return distinct == c.distinct && same(unique, c.unique, distinct) &&
         same(inverse, c.inverse, c.n);
}

/// With `fresh`, the map and the outputs are allocated and freed within the time.
void time_renumber(benchmark::State& state, bool fresh) {
  const Cloud c = make_cloud(state.range(0));
  CoordinateMap map(Exec{}, c.n, dimension);
  Renumbering<Exec::memory_space> out{Array<int>("unique", c.n), Array<int>("inverse", c.n)};
  int distinct = 0;
  const auto work = [&] {
    if (fresh) {
      out = CoordinateMap(Exec{}, c.n, dimension).renumber(Exec{}, c.rows);
      distinct = out.unique.extent_int(0);
    } else {
      map.clear(Exec{});
      distinct = map.renumber(Exec{}, c.rows, out.unique, out.inverse);
    }
  };
  measure(state, {}, work, [&] { return numbered(c, distinct, out.unique, out.inverse); });
}

void time_find(benchmark::State& state) {
  const Cloud c = make_cloud(state.range(0));
  CoordinateMap map(Exec{}, c.n, dimension);
  static_cast<void>(map.renumber(Exec{}, c.rows));
  const Array<int> slots("slots", c.n);
  measure(
      state, {}, [&] { map.find(Exec{}, c.rows, slots); },
      [&] { return same(slots, c.inverse, c.n); });
}

/// The 27 neighbours of each distinct point.
void time_neighbours(benchmark::State& state) {
  const Cloud c = make_cloud(state.range(0));
  CoordinateMap map(Exec{}, c.n, dimension);
  static_cast<void>(map.renumber(Exec{}, c.rows));
  const auto points = map.coordinates();
  const Rows offsets("offsets", 27, dimension);
  Kokkos::parallel_for(
      items(27), KOKKOS_LAMBDA(std::int64_t k) {
        for (int axis = 1, rest = k; axis < dimension; ++axis, rest /= 3) {
          offsets(k, axis) = (rest % 3) - 1;
        }
      });
  const Array<int> expected("expected", 27 * c.distinct);
  int total = 0;
  Kokkos::parallel_scan(
      items(27 * c.distinct),
      KOKKOS_LAMBDA(std::int64_t item, int& before, bool final) {
        int cell = points(item % c.distinct, 0);
        for (int axis = 1; axis < dimension; ++axis) {
          const int moved = points(item % c.distinct, axis) + offsets(item / c.distinct, axis);
          if (moved < 0 || moved >= c.side) return;
          cell = (cell * c.side) + moved;
        }
        if (c.numbers(cell) < 0) return;
        if (final) expected(before) = c.numbers(cell);
        ++before;
      },
      total);
  NeighbourMap<Exec::memory_space> pairs;
  measure(
      state, [&] { pairs = {}; }, [&] { pairs = map.neighbour_map(Exec{}, points, offsets); },
      [&] { return std::ssize(pairs.slots) == total && same(pairs.slots, expected, total); });
}

#ifdef KEYFOLD_HAVE_THRUST
struct RowLess {
  const int* coordinates;
  int columns;

  KOKKOS_FUNCTION bool operator()(int i, int j) const {
    const int* a = coordinates + (std::int64_t{i} * columns);
    const int* b = coordinates + (std::int64_t{j} * columns);
    for (int axis = 0; axis < columns; ++axis) {
      if (a[axis] != b[axis]) return a[axis] < b[axis];
    }
    return false;
  }
};

/// Sorts the row numbers, and then numbers the runs of equal rows by their first. With `packed`,
/// it knows that a row fits 64 bits, which a coordinate map does not, and sorts those by radix.
void time_thrust(benchmark::State& state, bool packed) {
  const Cloud c = make_cloud(state.range(0));
  const int n = c.n;
  const Rows rows = c.rows;
  const Array<std::uint64_t> codes("codes", packed ? n : 0);
  const Array<int> order("order", n);
  const Array<int> head("head", n);
  const Array<int> rank("rank", n);
  const Array<int> unique("unique", n);
  const Array<int> inverse("inverse", n);
  const RowLess less{rows.data(), rows.extent_int(1)};
  const auto start = KOKKOS_LAMBDA(std::int64_t i) {
    order(i) = static_cast<int>(i);
    rank(i) = 0;
    if (!packed) return;
    std::uint64_t code = 0;
    for (int axis = 0; axis < dimension; ++axis) code = (code << 16) | rows(i, axis);
    codes(i) = code;
  };
  const auto mark = KOKKOS_LAMBDA(std::int64_t p) {
    const bool first = p == 0 || (packed ? codes(p - 1) != codes(p) : less(order(p - 1), order(p)));
    head(p) = first ? static_cast<int>(p) : 0;
    if (first) rank(order(p)) = 1;
  };
  const auto finish = KOKKOS_LAMBDA(std::int64_t p) {
    const int number = rank(order(head(p))) - 1;
    inverse(order(p)) = number;
    if (head(p) == p) unique(number) = order(p);
  };
  WarmAllocator memory;
  int distinct = 0;
  const auto work = [&] {
    Kokkos::parallel_for(items(n), start);
    if (packed) {
      thrust::stable_sort_by_key(memory.policy(), codes.data(), codes.data() + n, order.data());
    } else {
      thrust::stable_sort(memory.policy(), order.data(), order.data() + n, less);
    }
    Kokkos::parallel_for(items(n), mark);
    thrust::inclusive_scan(memory.policy(), head.data(), head.data() + n, head.data(), Max{});
    thrust::inclusive_scan(memory.policy(), rank.data(), rank.data() + n, rank.data());
    Kokkos::parallel_for(items(n), finish);
    Kokkos::deep_copy(distinct, Kokkos::subview(rank, n - 1));
  };
  measure(state, {}, work, [&] { return numbered(c, distinct, unique, inverse); });
}
#endif

}  // namespace

void add_coordinate_benchmarks() {
  const std::vector<std::int64_t> sizes{1'000, 100'000, 10'000'000};
  add("coordinates/renumber/reused", sizes, [](auto& state) { time_renumber(state, false); });
  add("coordinates/renumber/fresh", sizes, [](auto& state) { time_renumber(state, true); });
#ifdef KEYFOLD_HAVE_THRUST
  add("coordinates/renumber/Thrust", sizes, [](auto& state) { time_thrust(state, false); });
  add("coordinates/renumber/Thrust_packed", sizes, [](auto& state) { time_thrust(state, true); });
#endif
  add("coordinates/find", sizes, time_find);
  add("coordinates/neighbour_map", {1'000, 100'000, 1'000'000}, time_neighbours);
}

}  // namespace Keyfold::bench
