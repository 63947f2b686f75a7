#include "support/Random.hpp"

#include <Keyfold/backend/cpu/Append.hpp>
#include <Keyfold/backend/cpu/Complex.hpp>
#include <Keyfold/backend/cpu/Flags.hpp>
#include <Keyfold/backend/cpu/RankKeys.hpp>
#include <Keyfold/backend/cpu/SortKeys.hpp>
#include <Keyfold/spgemm/detail/engine/RoundedProduct.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <numeric>
#include <set>
#include <vector>

namespace Keyfold::test {
namespace {

namespace cpu = detail::cpu;

TEMPLATE_TEST_CASE("the network sorts any number of keys", "[backend]", std::uint32_t,
                   std::uint64_t) {
  Random random(1);
  for (std::size_t count = 0; count < 5000; count += count < 600 ? 1 : 211) {
    CAPTURE(count);
    std::vector<TestType> keys(cpu::room_to_sort<TestType>(count));
    const std::int64_t spread = random.scale(std::numeric_limits<std::int32_t>::max());
    // Around zero, so that the largest key and the top bit both turn up.
    for (TestType& key : keys) key = static_cast<TestType>(random.between(-spread, spread));
    std::vector<TestType> expected(keys.data(), keys.data() + count);
    std::ranges::sort(expected);
    cpu::sort_keys(keys.data(), count);
    keys.resize(count);
    REQUIRE(keys == expected);
  }
}

TEMPLATE_TEST_CASE("sorted keys give their distinct columns, and a move each", "[backend]",
                   std::uint32_t, std::uint64_t) {
  constexpr unsigned bits = 7;
  constexpr int low = 1000;
  constexpr cpu::Move first{300, 200};
  Random random(1);
  for (std::size_t count = 1; count <= 1U << bits; ++count) {
    CAPTURE(count);
    const std::int64_t spread = random.scale(std::int64_t{1} << (sizeof(TestType) == 4 ? 25 : 30));
    std::vector<int> given(count);
    std::vector<TestType> keys(count);
    for (std::size_t i = 0; i < count; ++i) {
      given[i] = static_cast<int>(random.below(spread));
      keys[i] = (static_cast<TestType>(given[i]) << bits) | i;
    }
    std::ranges::sort(keys);
    keys.resize(count + cpu::rank_step);
    std::vector<int> columns(count + 1, -1);
    std::vector<cpu::Move> moves(count + cpu::rank_step);
    const std::size_t distinct =
        cpu::rank_keys(keys.data(), count, bits, low, columns.data(), first, moves.data());
    REQUIRE(distinct == std::set(given.begin(), given.end()).size());
    REQUIRE(columns[distinct] == -1);
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t number = keys[i] % (1U << bits);
      REQUIRE(moves[i].from == first.from + number);
      REQUIRE(columns.at(moves[i].to - first.to) == low + given[number]);
    }
  }
}

template <std::size_t Step, class T>
void check_step() {
  CAPTURE(Step);
  std::vector<T> from(Step);
  std::iota(from.begin(), from.end(), 1);
  std::vector<T> to(1 + Step + 1, -1);
  cpu::copy_step<Step>(&to[1], from.data(), T{3});
  for (std::size_t i = 0; i < Step; ++i) CHECK(to[1 + i] == 3 * from[i]);
  cpu::copy_step<Step>(&to[1], from.data());
  CHECK(std::equal(from.begin(), from.end(), &to[1]));
  CHECK((to.front() == -1 && to.back() == -1));
}

TEMPLATE_TEST_CASE("a step copies or scales its items, and no others", "[backend]", float, double,
                   int) {
  check_step<4, TestType>();
  check_step<cpu::longest_append_step, TestType>();
}

#ifdef KEYFOLD_COMPLEX_VECTORS
TEST_CASE("a complex product in one vector has the bits of a rounded one", "[backend]") {
  Random random(1);
  const auto part = [&] { return static_cast<double>(random.between(-999, 999)) / 7; };
  for (int round = 0; round < 100; ++round) {
    const Kokkos::complex<double> a{part(), part()};
    const Kokkos::complex<double> b{part(), part()};
    REQUIRE((cpu::multiply_parts(a, b) == detail::rounded_product(PlusTimes{}, a, b)));
  }
}
#endif

TEST_CASE("raised flags are listed in order, and lowered", "[backend]") {
  constexpr std::size_t size = 3 * cpu::flag_step * cpu::flag_step;
  std::vector<cpu::Flag> items(size);
  std::vector<cpu::Flag> groups(size / cpu::flag_step);
  const cpu::FlagSet flags{items.data(), groups.data()};
  const bool grouped = GENERATE(true, false);
  Random random(1);
  for (const int one_in : {1, 2, 5, 60, 3000}) {
    std::vector<std::uint32_t> expected;
    for (std::uint32_t item = 0; item < size; ++item) {
      if (random.one_in(one_in)) expected.push_back(item);
    }
    for (const std::uint32_t item : expected) flags.raise(item);
    if (!grouped) std::ranges::fill(groups, cpu::Flag::lowered);
    std::vector<std::uint32_t> list(expected.size() + cpu::list_overrun);
    std::vector<std::uint32_t> group_list(groups.size() + cpu::list_overrun);
    const std::uint32_t* end = grouped ? flags.take(size, list.data(), group_list.data())
                                       : flags.take<false>(size, list.data(), group_list.data());
    list.resize(end - list.data());
    CHECK(list == expected);
    CHECK(std::ranges::count(items, cpu::Flag::raised) == 0);
    CHECK(std::ranges::count(groups, cpu::Flag::raised) == 0);
  }
}

}  // namespace
}  // namespace Keyfold::test
