// Semirings, masks and reproducible sums.

#include "support/Messages.hpp"
#include "support/OnDevice.hpp"
#include "support/Random.hpp"

#include <Keyfold/spgemm/Spgemm.hpp>
#include <Keyfold/spgemm/SpgemmPlan.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <stdexcept>
#include <vector>

namespace Keyfold::test {
namespace {

using Matrix = CsrMatrix<double>;

/// Checks a product once, and by plans with and without a recording. `mask` is one Mask or none.
template <class Semiring = PlusTimes>
void check_ways(const Listing& A, const Listing& B, const Listing& expected, SpgemmOptions options,
                const auto&... mask) {
  const Exec exec;
  const Matrix a = on_device(A);
  const Matrix b = on_device(B);
  CHECK(listing_of(spgemm<Semiring>(exec, a, b, mask..., options)) == expected);
  for (const bool recorded : {true, false}) {
    CAPTURE(recorded);
    options.reuse_bytes = recorded ? 1 << 30 : 0;
    const SpgemmPlan plan(exec, a, b, mask..., options);
    const Matrix C = plan.make_result(exec);
    plan.template numeric<Semiring>(exec, a, b, C);
    CHECK(listing_of(C) == expected);
  }
}

struct Case {
  Random random;
  std::int64_t inner = random.scale(300);
  std::int64_t columns = random.scale(random.one_in(4) ? 2'000'000'000 : 20'000);
  Listing A = any_matrix(random, random.scale(60), inner, 100);
  Listing B = any_matrix(random, inner, columns, 200);

  explicit Case(int seed) : random(seed) {}

  /// Some entries of the product and some others, at times in disorder and repeated.
  Listing mask() {
    Listing M = any_matrix(random, A.rows, columns, 300);
    const auto odds = static_cast<int>(random.scale(20));
    for (const auto& entry : reference_product(A, B).entries) {
      if (random.one_in(odds)) M.entries.push_back(entry);
    }
    std::ranges::stable_sort(M.entries, {}, &Entry<double>::row);
    return random.one_in(3) ? M : reference_sum(1, M, 0, M);
  }
};

TEST_CASE("masks keep the entries that they admit", "[spgemm][mask][property]") {
  Case c(GENERATE(range(0, 60)));
  const Listing M = c.mask();
  const Listing C = reference_product(c.A, c.B);
  check_ways(c.A, c.B, reference_mask(C, M, false), {}, only_in(on_device(M)));
  check_ways(c.A, c.B, reference_mask(C, M, true), {}, not_in(on_device<CsrMatrix<float>>(M)));
}

TEST_CASE("masks that admit nothing, everything, or do not fit", "[spgemm][mask]") {
  const Listing A = ones(3, 3);
  check_ways(A, identity(3), {3, 3, {}}, {}, only_in(on_device({3, 3, {}})));
  check_ways(A, identity(3), {3, 3, {}}, {}, not_in(on_device(A)));
  check_ways(A, identity(3), A, {}, not_in(on_device({3, 3, {}})));
  check_ways({0, 3, {}}, A, {0, 3, {}}, {}, only_in(on_device({0, 3, {}})));
  const Matrix a = on_device(A);
  CHECK_THROWS_MATCHES(spgemm(Exec{}, a, a, only_in(on_device(ones(3, 2)))), std::invalid_argument,
                       says("the mask is 3 x 2, but the product is 3 x 3"));
  CHECK_THROWS_MATCHES(spgemm(Exec{}, a, a, only_in(on_device({3, 3, {{1, 3, 1}}}))),
                       std::invalid_argument, says("the mask has column 3 in row 1"));
}

TEST_CASE("a semiring's identity and sum are used on every path", "[spgemm][property]") {
  Case c(GENERATE(range(100, 130)));
  const auto least = [](double x, double y) { return std::min(x, y); };
  const Listing C = reference_product(c.A, c.B, least, std::plus{});
  const Listing M = c.mask();
  check_ways<MinPlus>(c.A, c.B, C, {.reproducible = c.random.one_in(3)});
  check_ways<MinPlus>(c.A, c.B, reference_mask(C, M, false), {}, only_in(on_device(M)));
}

template <class Semiring>
double dot(std::initializer_list<std::pair<double, double>> pairs) {
  auto sum = Semiring::Add::template identity<double>();
  for (const auto& [a, b] : pairs) sum = typename Semiring::Add{}(sum, Semiring::multiply(a, b));
  return sum;
}

TEST_CASE("the supplied semirings", "[spgemm]") {
  CHECK(dot<PlusTimes>({{2, 3}, {0, 4}, {-1, 1}}) == 5);
  CHECK(dot<MinPlus>({{2, 3}, {0, 4}, {7, 1}}) == 4);
  CHECK(dot<OrAnd>({{2, 0}, {0, 4}}) == 0);
  CHECK(dot<OrAnd>({{2, 0}, {-3, 4}, {1, 1}}) == 1);
  CHECK(dot<PlusPair>({{2, 3}, {0, 4}, {-1, 1}}) == 3);
}

TEST_CASE("reproducible sums have the bits of the serial reference", "[spgemm][property]") {
  Case c(GENERATE(range(200, 240)));
  for (Listing* listing : {&c.A, &c.B}) {
    for (auto& entry : listing->entries) entry.value = inexact(c.random.small_value());
  }
  const Listing C = reference_product(c.A, c.B);
  const Listing M = c.mask();
  const bool complemented = c.random.one_in(2);
  check_ways(c.A, c.B, C, {.reproducible = true});
  check_ways(c.A, c.B, reference_mask(C, M, complemented), {.reproducible = true},
             complemented ? not_in(on_device(M)) : only_in(on_device(M)));
}

TEST_CASE("sums that depend on their order", "[spgemm]") {
  // In order, each round of four loses its first 1 and keeps its second until the next round.
  std::vector<Row> column;
  for (int i = 0; i < 1024; ++i) {
    column.insert(column.end(), {{{0, 1e17}}, {{0, 1}}, {{0, -1e17}}, {{0, 1}}});
  }
  check_ways(ones(1, 4096), by_rows(1, column), ones(1, 1), {.reproducible = true});
}

TEST_CASE("reproducible sums in a row of many pieces", "[spgemm]") {
  Random random(7);
  constexpr int length = is_emulated ? 100 : 2000;
  const Listing B = random_matrix(random, 30, 30 * length,
                                  {length, 2 * length, 1, 0, false, GENERATE(true, false)});
  check_ways(ones(2, 30), B, reference_product(ones(2, 30), B), {.reproducible = true});
}

}  // namespace
}  // namespace Keyfold::test
