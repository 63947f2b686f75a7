// Values at the edges: small integers, the ends of their range, and numbers that are not finite.

#include "spgemm/host/HostEngine.hpp"
#include "support/Messages.hpp"
#include "support/OnDevice.hpp"

#include <Keyfold/spgemm/Add.hpp>
#include <Keyfold/spgemm/Galerkin.hpp>
#include <Keyfold/spgemm/Jacobi.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <stdexcept>

namespace Keyfold::test {
namespace {

using Matrix = CsrMatrix<double>;

TEST_CASE("a path too long for an int is not the shortest", "[spgemm]") {
  using Lengths = CsrMatrix<int>;
  const auto [far, more] =
      GENERATE(table<double, double>({{1.5e9, 1.5e9}, {std::numeric_limits<int>::max(), 1}}));
  const auto C = spgemm<MinPlus>(Exec{}, on_device<Lengths>(by_rows(2, {{{0, far}, {1, 7}}})),
                                 on_device<Lengths>(by_rows(1, {{{0, more}}, {{0, 8}}})));
  CHECK(entries_of(copy_to<Kokkos::HostSpace>(Exec{}, C)) == Entries<int>{{0, 0, 15}});
}

TEMPLATE_TEST_CASE("integer semirings at the ends of the range", "[spgemm]", std::int8_t,
                   std::uint16_t, int, unsigned, std::int64_t, std::uint64_t) {
  constexpr TestType top = std::numeric_limits<TestType>::max();
  constexpr TestType bottom = std::numeric_limits<TestType>::lowest();
  const auto edges = {bottom,      TestType(bottom + 1), TestType(bottom / 2), TestType{0},
                      TestType{1}, TestType(top / 2),    TestType(top - 1),    top};
  for (const TestType a : edges) {
    for (const TestType b : edges) {
      CAPTURE(a, b);
      const auto sum = std::clamp<__int128_t>(__int128_t{a} + b, bottom, top);
      CHECK(MinPlus::multiply(a, b) == (a == top || b == top ? top : static_cast<TestType>(sum)));
    }
  }
  // The terms overflow, and the entry does not.
  CHECK(Sum{}(PlusTimes::multiply(top, top), PlusTimes::multiply(top, TestType(1 - top))) == top);
}

TEST_CASE("a zero coefficient drops values that are not finite", "[spgemm]") {
  const Exec exec;
  const double junk = GENERATE(std::nan(""), std::numeric_limits<double>::infinity());
  const Matrix good = on_device(by_rows(2, {{{0, 3}}, {{1, 4}}}));
  // Sorted, or not.
  const Matrix bad = on_device(GENERATE_COPY(by_rows(2, {{{0, junk}, {1, junk}}, {}}),
                                             by_rows(2, {{{1, junk}, {0, junk}}, {}})));
  const Listing expected = by_rows(2, {{{0, 3}, {1, 0}}, {{1, 4}}});
  CHECK(listing_of(add(exec, 1, good, 0, bad)) == expected);
  CHECK(listing_of(add(exec, 0, bad, 1, good)) == expected);
  const AddPlan sum(exec, good, bad);
  const Matrix C = sum.make_result(exec);
  sum.numeric(exec, 1, good, 0, bad, C);
  CHECK(listing_of(C) == expected);

  CHECK(listing_of(jacobi(exec, bad, good, 0, bad.values())) == expected);
  const JacobiPlan smoothing(exec, bad, good);
  Kokkos::deep_copy(C.values(), 7);
  smoothing.numeric(exec, bad, good, 0, bad.values(), C);
  CHECK(listing_of(C) == expected);

  // With no weight on A·B, the junk in B's first row stays there.
  const Listing smoothed = listing_of(jacobi(exec, on_device(ones(2, 2)), bad, 0, good.values()));
  REQUIRE(smoothed.entries.size() == 4);
  CHECK(!std::isfinite(smoothed.entries[0].value));
  CHECK(smoothed.entries[2].value == 0);
  CHECK(smoothed.entries[3].value == 0);
}

TEST_CASE("every operation takes one-byte integers on a CPU", "[spgemm][host]") {
  using Bytes = MatrixOnHost<std::int8_t>;
  const HostExec exec;
  const Listing A = by_rows(2, {{{1, 2}, {0, 1}}, {{0, -3}}});
  const auto a = on_host<Bytes>(A);
  const auto I = on_host<Bytes>(identity(2));
  const auto is = [](const Bytes& got, const Listing& expected) {
    return entries_of(got) == entries_of(on_host<Bytes>(expected));
  };
  CHECK(is(jacobi(exec, a, I, 2, I.values()), reference_sum(1, identity(2), -2, A)));
  CHECK(is(add(exec, 2.0, a, -1, I), reference_sum(2, A, -1, identity(2))));
  CHECK(is(galerkin(exec, I, a), reference_product(reference_transpose(A), A)));

  const auto refusal = says("does not fit the matrices' values");
  CHECK_THROWS_MATCHES(add(exec, 0.5, a, 1, I), std::invalid_argument, refusal);
  CHECK_THROWS_MATCHES(add(exec, 1, a, 128, I), std::invalid_argument, refusal);
  CHECK_THROWS_MATCHES(jacobi(exec, a, I, 2.0 / 3, I.values()), std::invalid_argument, refusal);
  CHECK(static_cast<std::int8_t>(Coefficient<std::int8_t>(-128)) == -128);
  CHECK(static_cast<unsigned>(Coefficient<unsigned>(-1)) == ~0U);
}

}  // namespace
}  // namespace Keyfold::test
