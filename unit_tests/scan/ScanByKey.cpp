#include "map/FailingNew.hpp"
#include "map/OnInstance.hpp"
#include "support/Random.hpp"

#include <Keyfold/scan/ScanByKey.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <stdexcept>
#include <utility>
#include <vector>

namespace Keyfold::test {
namespace {

using List = std::vector<int>;

/// The function x -> scale x + shift. Composition is associative, but not commutative.
struct Affine {
  unsigned scale = 0;
  unsigned shift = 0;

  bool operator==(const Affine&) const = default;
};

struct Compose {
  KOKKOS_FUNCTION Affine operator()(const Affine& f, const Affine& g) const {
    return {f.scale * g.scale, (f.shift * g.scale) + g.shift};
  }
};

struct SameGroup {
  int width;

  KOKKOS_FUNCTION bool operator()(int a, int b) const { return a / width == b / width; }
};

struct Outcome {
  std::vector<Affine> inclusive;
  std::vector<Affine> exclusive;
  std::vector<Affine> reduced;
  List heads;

  bool operator==(const Outcome&) const = default;
};

Outcome serially(const List& keys, const std::vector<Affine>& values, Affine init, SameGroup same) {
  Outcome out;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (i == 0 || !same(keys[i - 1], keys[i])) {
      out.exclusive.push_back(init);
      out.reduced.push_back(values[i]);
      out.heads.push_back(keys[i]);
    } else {
      out.exclusive.push_back(Compose{}(init, out.reduced.back()));
      out.reduced.back() = Compose{}(out.reduced.back(), values[i]);
    }
    out.inclusive.push_back(out.reduced.back());
  }
  return out;
}

/// All three operations, by an instance or a team. The exclusive scan overwrites its values.
struct AllThree {
  Kokkos::View<int*, Kokkos::LayoutStride, Memory> keys;
  Array<Affine> values;
  Array<Affine> inclusive;
  Array<Affine> reduced;
  Array<int> heads;
  Array<int> runs;
  Affine init;
  SameGroup same;

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<Exec>::member_type& team) const {
    inclusive_scan_by_key(team, keys, values, inclusive, same, Compose{});
    const std::size_t count = reduce_by_key(team, keys, values, heads, reduced, same, Compose{});
    exclusive_scan_by_key(team, keys, values, values, init, same, Compose{});
    if (team.team_rank() == team.team_size() - 1) Kokkos::atomic_max(runs.data(), int(count));
  }

  [[nodiscard]] std::size_t on(const Exec& exec) const {
    inclusive_scan_by_key(exec, keys, values, inclusive, same, Compose{});
    const std::size_t count = reduce_by_key(exec, keys, values, heads, reduced, same, Compose{});
    exclusive_scan_by_key(exec, keys, values, values, init, same, Compose{});
    return count;
  }
};

/// `threads` is the size of the team, or zero for the whole instance.
Outcome in_parallel(const Exec& exec, const List& keys, const std::vector<Affine>& values,
                    Affine init, SameGroup same, int threads, int lanes = 1) {
  const std::size_t n = keys.size();
  List spaced(2 * n, -1);
  for (std::size_t i = 0; i < n; ++i) spaced[2 * i] = keys[i];
  const auto key_memory = array_of(exec, spaced);
  const std::vector<Affine> blank(n);
  const AllThree work{decltype(AllThree::keys)(key_memory.data(), Kokkos::LayoutStride(n, 2)),
                      array_of(exec, values),
                      array_of(exec, blank),
                      array_of(exec, blank),
                      array_of(exec, List(n)),
                      array_of(exec, List{0}),
                      init,
                      same};
  std::size_t runs = 0;
  if (threads == 0) {
    runs = work.on(exec);
  } else {
    using Teams = Kokkos::TeamPolicy<Exec>;
    const int most = Teams(exec, 1, 1, lanes).team_size_max(work, Kokkos::ParallelForTag{});
    Kokkos::parallel_for(Teams(exec, 1, std::min(threads, most), lanes), work);
    runs = vector_of(exec, work.runs)[0];
  }
  return {vector_of(exec, work.inclusive), vector_of(exec, work.values),
          vector_of(exec, work.reduced.data(), runs), vector_of(exec, work.heads.data(), runs)};
}

TEST_CASE("Scans by key with any equality and operator agree with a serial scan", "[scan]") {
  const Exec exec = own_instance();
  for (int seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const std::int64_t n =
        seed % 6 == 0 ? random.between(1 << 14, 1 << 18) : random.scale(3000) - 1;
    const auto length = static_cast<int>(random.scale(2 * n + 1));
    List keys(n);
    std::vector<Affine> values(n);
    for (std::int64_t i = 0, group = 0; i < n; ++i) {
      if (random.one_in(length) || (seed % 4 == 0 && i == n / 2)) group = (group + 1) % 3;
      keys[i] = static_cast<int>((4 * group) + random.below(4));
      values[i] = {static_cast<unsigned>(random.below(999) | 1), static_cast<unsigned>(i)};
    }
    const Outcome expected = serially(keys, values, {3, 5}, {4});
    const auto threads = static_cast<int>(random.scale(300) + 1);
    CAPTURE(seed, n, length, threads);
    REQUIRE((in_parallel(exec, keys, values, {3, 5}, {4}, 0) == expected));
    REQUIRE((in_parallel(exec, keys, values, {3, 5}, {4}, threads, 1 << seed % 5) == expected));
  }
}

TEST_CASE("Sums by key agree with a serial scan", "[scan]") {
  const Exec exec = own_instance();
  for (int seed = 0; seed < 40; ++seed) {
    Random random(seed);
    const std::int64_t n = seed % 4 == 0 ? random.between(1 << 14, 1 << 16) : random.scale(100);
    const auto length = static_cast<int>(random.scale(2 * n));
    List keys(n);
    List values(n);
    List inclusive(n);
    List exclusive(n);
    for (std::int64_t i = 0; i < n; ++i) {
      const bool head = i == 0 || random.one_in(length);
      if (i > 0) keys[i] = head ? ~keys[i - 1] : keys[i - 1];
      values[i] = static_cast<int>(random.between(-99, 99));
      inclusive[i] = (head ? 0 : inclusive[i - 1]) + values[i];
      exclusive[i] = 7 + inclusive[i] - values[i];
    }
    CAPTURE(seed, n, length);
    const auto over_keys = array_of(exec, keys);
    const auto over_values = array_of(exec, values);
    inclusive_scan_by_key(exec, over_keys, over_values, over_keys);
    exclusive_scan_by_key(exec, array_of(exec, keys), over_values, over_values, 7);
    REQUIRE((vector_of(exec, over_keys) == inclusive));
    REQUIRE((vector_of(exec, over_values) == exclusive));
  }
}

TEST_CASE("A scan by key takes another operator", "[scan]") {
  const auto factors = [](const std::vector<unsigned>& scales) {
    std::vector<Affine> list(scales.size());
    for (std::size_t i = 0; i < list.size(); ++i) list[i].scale = scales[i];
    return list;
  };
  for (const int threads : {0, 2}) {
    const Outcome got = in_parallel(own_instance(), {0, 1, 1, 1, 2, 3, 3},
                                    factors({1, 2, 3, 4, 5, 6, 7}), {10, 0}, {1}, threads);
    CHECK(got.inclusive == factors({1, 2, 6, 24, 5, 6, 42}));
    CHECK(got.exclusive == factors({10, 10, 20, 60, 10, 10, 60}));
  }
}

TEST_CASE("A key that comes back starts a new run", "[scan]") {
  const Exec exec = own_instance();
  const auto keys = array_of(exec, List{7, 7, 2, 7});
  const auto values = array_of(exec, List{1, 2, 3, 4});
  const auto inclusive = array_of(exec, List(4));
  const auto exclusive = array_of(exec, List(4));
  const auto heads = array_of(exec, List(3));
  const auto sums = array_of(exec, List(3));
  const auto lapses = lapses_in([&] {
    inclusive_scan_by_key(exec, keys, values, inclusive);
    exclusive_scan_by_key(exec, keys, values, exclusive, 10);
    CHECK(reduce_by_key(exec, keys, values, heads, sums) == 3);
  });
  CAPTURE(lapses);
  CHECK(lapses.empty());
  CHECK(vector_of(exec, inclusive) == List{1, 3, 3, 4});
  CHECK(vector_of(exec, exclusive) == List{10, 11, 10, 10});
  CHECK(vector_of(exec, heads) == List{7, 2, 7});
  CHECK(vector_of(exec, sums) == List{3, 3, 4});

  CHECK_THROWS_AS(inclusive_scan_by_key(exec, keys, values, sums), std::invalid_argument);
  CHECK_THROWS_AS(inclusive_scan_by_key(exec, keys, heads, inclusive), std::invalid_argument);
  CHECK_THROWS_AS(reduce_by_key(exec, keys, values, sums, sums), std::invalid_argument);
  const auto guarded = array_of(exec, List{0, 0, -9});
  CHECK_THROWS_AS(reduce_by_key(exec, keys, values, heads, Array<int>(guarded.data(), 2)),
                  std::invalid_argument);
  CHECK(vector_of(exec, guarded)[2] == -9);
}

TEST_CASE("The outputs of scans by key may overlap their inputs", "[scan]") {
  constexpr int n = 1 << 22;
  const Exec exec = own_instance();
  const List all_ones(n, 1);
  List counting(n);
  std::iota(counting.begin(), counting.end(), 0);
  const auto ones = array_of(exec, all_ones);

  const auto keys = array_of(exec, all_ones);
  exclusive_scan_by_key(exec, keys, ones, keys);
  CHECK((vector_of(exec, keys) == counting));

  const auto both = array_of(exec, List(n + 1, 1));
  const Array<int> front(both.data(), n);
  const Array<int> back(both.data() + 1, n);
  exclusive_scan_by_key(exec, front, front, back);
  CHECK((vector_of(exec, back) == counting));

  List pairs(n);
  for (int i = 0; i < n; ++i) pairs[i] = i / 2;
  const auto paired = array_of(exec, pairs);
  REQUIRE(reduce_by_key(exec, paired, ones, paired, ones) == n / 2);
  counting.resize(n / 2);
  CHECK((vector_of(exec, paired.data(), n / 2) == counting));
  CHECK((vector_of(exec, ones.data(), n / 2) == List(n / 2, 2)));
}

TEST_CASE("A failed allocation in a scan is an exception", "[scan]") {
  if (!detail::is_cpu<Exec>) SKIP("a GPU build keeps the standard operator new");
  const Exec exec;
  const auto keys = array_of(exec, List{7, 7, 2});
  const auto memory = array_of(exec, List(4));
  const Array<int> front(memory.data(), 3);
  const Array<int> back(memory.data() + 1, 3);
  const auto heads = array_of(exec, List(2));
  const auto work = [&] {
    inclusive_scan_by_key(exec, keys, keys, front);
    exclusive_scan_by_key(exec, keys, front, back, 1);
    reduce_by_key(exec, keys, back, heads, front);
  };
  CHECK(fail_each_allocation(work, [] {}) > 0);
  CHECK(vector_of(exec, front.data(), 2) == List{9, 1});
}

/// Sums bytes into words, over one long run and then a run of three.
void check_long_run(std::size_t length) {
  const Exec exec = own_instance();
  std::vector<std::uint8_t> list(length + 3, 1);
  std::fill_n(list.rbegin(), 3, 200);
  const auto bytes = array_of(exec, list);
  const Array<unsigned> sums(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "sums"),
                             list.size());
  const auto last = static_cast<unsigned>(length);
  inclusive_scan_by_key(exec, bytes, bytes, sums);
  CHECK(vector_of(exec, sums.data() + length - 1, 4) == std::vector<unsigned>{last, 200, 400, 600});
  const auto heads = array_of(exec, List(2));
  REQUIRE(reduce_by_key(exec, bytes, bytes, heads, sums) == 2);
  CHECK(vector_of(exec, heads) == List{1, 200});
  CHECK(vector_of(exec, sums.data(), 2) == std::vector<unsigned>{last, 600});
}

TEST_CASE("Values are summed in the output's type if that is wider", "[scan]") {
  check_long_run(70000);
  static_assert(std::same_as<detail::FoldFrom<Array<float>, Array<int>, int>, float>);
}

TEST_CASE("Scans by key take more than 2^31 items", "[scan][.large]") {
  check_long_run((std::size_t{1} << 31) + 12345);
}

}  // namespace
}  // namespace Keyfold::test
