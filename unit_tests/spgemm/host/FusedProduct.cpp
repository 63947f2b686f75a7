#include "spgemm/host/HostEngine.hpp"
#include "support/Random.hpp"

#include <Keyfold/spgemm/Galerkin.hpp>
#include <Keyfold/spgemm/detail/host/galerkin/FusedProduct.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include <cstdint>

namespace Keyfold::test {
namespace {

/// Checks that R·A·P has the bits of (R·A)·P, and says whether it was fused for so many threads.
bool is_fused_and_right(const Listing& R, const Listing& A, const Listing& P, int threads) {
  using OnHost = MatrixOnHost<>;
  CAPTURE(R, A, P, threads);
  const auto r = with_sevenths<OnHost>(R);
  const auto a = with_sevenths<OnHost>(A);
  const auto p = with_sevenths<OnHost>(P);
  const auto ra = matrix_of<OnHost>(R.rows, A.columns, serial_product<PlusTimes>(r, a));
  const Entries<> expected = serial_product<PlusTimes>(ra, p);
  CHECK((entries_of(galerkin(HostExec{}, r, a, p)) == expected));
  const auto C =
      detail::host::FusedProduct<HostExec, OnHost>::multiply(HostExec{}, r, a, p, threads);
  if (C) CHECK((entries_of(*C) == expected));
  return C.has_value();
}

TEST_CASE("a fused product takes each class of row", "[spgemm][host][property]") {
  constexpr std::int64_t fine = 3000;
  const auto [a, coarse, p] = GENERATE(table<RowStyle, std::int64_t, RowStyle>({
      {{0, 6, 1, 100}, 300, {0, 4, 1, 10}},                              // dense, gathered
      {{0, 6}, 2'000'000'000, {0, 1}},                                   // sorted
      {{2, 3, 9, 100}, 300, {0, 6, 1, 10}},                              // tiled, and in stretches
      {{0, 6, 1, 100, false, false}, 300, {0, 20, 1, 10, true, false}},  // in disorder
  }));
  Random random(1);
  const std::int64_t reach = a.run > 1 ? 160 : 6;
  const Listing R = random_matrix(random, 400, fine, {0, reach, 1, 800});
  const Listing A = random_matrix(random, fine, fine, a);
  const Listing P = random_matrix(random, fine, coarse, p);
  CHECK(is_fused_and_right(R, A, P, GENERATE(1, 16)));
}

TEST_CASE("a Galerkin product on a CPU is right, fused or not", "[spgemm][host][property]") {
  Random random(GENERATE(range(0, 40)));
  const std::int64_t fine = random.scale(2000);
  const Listing R = any_matrix(random, random.scale(300), fine, 30);
  const Listing A = any_matrix(random, fine, fine, 20);
  const Listing P = any_matrix(random, fine, random.scale(100'000), 6);
  is_fused_and_right(R, A, P, static_cast<int>(random.scale(16)));
}

TEST_CASE("a fused product makes room for rows that grow", "[spgemm][host]") {
  constexpr std::int64_t size = 600;
  Listing P{size, size, {}};
  for (std::int64_t row = 0; row < size; ++row) {
    for (std::int64_t j = 0; j < row * row / 2000; ++j) P.entries.push_back({row, j, 1});
  }
  CHECK(is_fused_and_right(identity(size), identity(size), P, 1));
}

TEST_CASE("a fused product gives way to two where it would be slow or large", "[spgemm][host]") {
  Random random(1);
  SECTION("a row is shared among threads") {
    CHECK(!is_fused_and_right(ones(1, 500), random_matrix(random, 500, 2000, {400, 500}),
                              identity(2000), 16));
  }
  SECTION("a row is too wide for the dense arrays, and too long to sort") {
    CHECK(!is_fused_and_right(ones(1, 100), identity(100),
                              random_matrix(random, 100, 2'000'000'000, {30, 40}), 1));
  }
  SECTION("C is far larger than its factors") {
    CHECK(!is_fused_and_right(ones(200, 1), identity(1), ones(1, 200), 1));
    const SpgemmOptions both{.op_a = Operation::transpose, .op_b = Operation::transpose};
    const auto C = galerkin(HostExec{}, on_host(ones(1, 200)), on_host(identity(1)),
                            on_host(ones(300, 1)), both);
    CHECK((entries_of(C) == ones(200, 300).entries));
  }
}

}  // namespace
}  // namespace Keyfold::test
