#include "support/Messages.hpp"
#include "support/OnDevice.hpp"
#include "support/Random.hpp"

#include <Keyfold/spgemm/Add.hpp>
#include <Keyfold/spgemm/Galerkin.hpp>
#include <Keyfold/spgemm/Jacobi.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include <cstdint>
#include <stdexcept>

namespace Keyfold::test {
namespace {

using Complex = Kokkos::complex<double>;
using Matrix = CsrMatrix<Complex, std::int64_t>;

const Complex twist{2, 1};

Matrix matrix(const Listing& listing, Complex factor = 1) {
  return on_device<Matrix>(listing, factor);
}

/// What `plan` gives for the arguments of its numeric phase.
template <class Plan, class... Argument>
Matrix result_of(const Plan& plan, const Argument&... arguments) {
  const Matrix C = plan.make_result(Exec{});
  plan.numeric(Exec{}, arguments..., C);
  Exec{}.fence();
  return C;
}

TEST_CASE("transposed and conjugated operands", "[spgemm][property]") {
  const auto op_a = GENERATE(Operation::none, Operation::transpose, Operation::conjugate_transpose);
  const auto op_b = GENERATE(Operation::none, Operation::transpose, Operation::conjugate_transpose);
  Random random(GENERATE(range(0, 4)));
  const Listing A = any_matrix(random, 90, 140, 60);
  const Listing B = any_matrix(random, 140, 70, 60);
  const auto stored = [](const Listing& listing, Operation op, Complex factor) {
    return matrix(op == Operation::none ? listing : reference_transpose(listing),
                  op == Operation::conjugate_transpose ? Kokkos::conj(factor) : factor);
  };
  const Matrix a = stored(A, op_a, twist);
  const Matrix b = stored(B, op_b, twist);
  const SpgemmOptions options{.op_a = op_a, .op_b = op_b};
  const Listing expected = reference_product(A, B);
  CHECK(listing_of(spgemm(Exec{}, a, b, options), twist * twist) == expected);
  const SpgemmPlan plan(Exec{}, stored(A, op_a, 0), stored(B, op_b, 0), options);
  CHECK(listing_of(result_of(plan, a, b), twist * twist) == expected);
}

TEST_CASE("a planned transpose takes new values", "[sparse]") {
  const Listing A = by_rows(3, {{{2, 1}, {0, 2}}, {{2, 3}}});
  const TransposePlan plan(Exec{}, matrix(A, 0), Conjugate::yes);
  CHECK(listing_of(result_of(plan, matrix(A, twist)), Kokkos::conj(twist)) ==
        by_rows(2, {{{0, 2}}, {}, {{0, 1}, {1, 3}}}));
}

TEST_CASE("sums equal the serial reference", "[sparse][property]") {
  Random random(GENERATE(range(0, 60)));
  const std::int64_t rows = random.scale(3000);
  const std::int64_t columns = random.scale(random.one_in(4) ? std::int64_t{1} << 50 : 50'000);
  const Listing A = any_matrix(random, rows, columns, 60'000 / rows);
  const Listing B = random.one_in(4) ? A : any_matrix(random, rows, columns, 60'000 / rows);
  const Listing expected = reference_sum(2, A, -3, B);
  CHECK(listing_of(add(Exec{}, 2 * twist, matrix(A), -3, matrix(B, twist)), twist) == expected);
  const AddPlan plan(Exec{}, matrix(A, 0), matrix(B, 0));
  CHECK(listing_of(result_of(plan, 2 * twist, matrix(A), -3, matrix(B, twist)), twist) == expected);
}

TEST_CASE("Galerkin products equal the serial reference", "[spgemm][property]") {
  Random random(GENERATE(range(0, 10)));
  const Listing A = GENERATE(true, false) ? any_matrix(random, 200, 200, 15)
                                          : random_matrix(random, 200, 200, {25, 40});
  const Listing P = any_matrix(random, 200, 30, 6);
  const Listing R = any_matrix(random, 40, 200, 30);
  const Matrix a = matrix(A);
  const Matrix p = matrix(P, twist);
  const Listing ap = reference_product(A, P);
  const Listing ptap = reference_product(reference_transpose(P), ap);
  CHECK(listing_of(galerkin(Exec{}, a, p), twist * twist) == ptap);
  CHECK(listing_of(galerkin(Exec{}, a, p, {.op_a = Operation::conjugate_transpose}), 5) == ptap);
  CHECK(listing_of(galerkin(Exec{}, matrix(R), a, p), twist) == reference_product(R, ap));
  CHECK(listing_of(result_of(GalerkinPlan(Exec{}, a, matrix(P, 0)), a, p), twist * twist) == ptap);
  CHECK(listing_of(result_of(GalerkinPlan(Exec{}, matrix(R, 0), a, p), matrix(R), a, p), twist) ==
        reference_product(R, ap));
}

TEST_CASE("a reproducible Galerkin product has the bits of (R·A)·P", "[spgemm][property]") {
  Random random(GENERATE(range(0, 4)));
  Listing A = random_matrix(random, 200, 200, {2, 8});
  Listing P = random_matrix(random, 200, 30, {1, 4});
  for (Listing* listing : {&A, &P}) {
    for (auto& entry : listing->entries)
      entry.value += 1.0 / static_cast<double>(3 + random.below(9));
  }
  const Listing expected = reference_product(reference_product(reference_transpose(P), A), P);
  const SpgemmOptions options{.reproducible = true};
  CHECK(listing_of(galerkin(Exec{}, matrix(A), matrix(P), options)) == expected);
  CHECK(listing_of(result_of(GalerkinPlan(Exec{}, matrix(A), matrix(P), options), matrix(A),
                             matrix(P))) == expected);
}

TEST_CASE("a Jacobi product needs no stored diagonal", "[spgemm]") {
  const Matrix I = matrix(identity(2));
  CHECK(listing_of(jacobi(Exec{}, matrix(by_rows(2, {{{1, 1}}, {{0, 1}}})), I, 0.5, I.values())) ==
        by_rows(2, {{{0, 1}, {1, -0.5}}, {{0, -0.5}, {1, 1}}}));
}

TEST_CASE("Jacobi products equal the serial reference", "[spgemm][property]") {
  Random random(GENERATE(range(0, 10)));
  const int ghosts = GENERATE(0, 70);
  const Listing A = any_matrix(random, 500, 500 + ghosts, 40);
  const Listing B = any_matrix(random, A.columns, 60, 10);
  const Listing own_rows = reference_product({500, A.columns, identity(500).entries}, B);
  Listing D = identity(500);
  for (auto& entry : D.entries) entry.value = random.small_value();
  const Listing expected =
      reference_sum(1, own_rows, -0.5, reference_product(reference_product(D, A), B));
  const Matrix b = matrix(B, twist);
  CHECK(listing_of(jacobi(Exec{}, matrix(A), b, 0.5, matrix(D).values()), twist) == expected);
  const JacobiPlan plan(Exec{}, matrix(A, 0), b);
  CHECK(listing_of(result_of(plan, matrix(A), b, 0.5, matrix(D).values()), twist) == expected);
}

TEST_CASE("every operation takes matrices with no rows", "[spgemm]") {
  const Exec exec;
  const Matrix none = GENERATE(true, false) ? Matrix{} : matrix({0, 0, {}});
  CHECK(add(exec, 1, none, 1, none).nnz() == 0);
  CHECK(galerkin(exec, none, none).nnz() == 0);
  CHECK(jacobi(exec, none, none, 1, none.values()).nnz() == 0);
  CHECK(result_of(AddPlan(exec, none, none), 1, none, 1, none).nnz() == 0);
  CHECK(result_of(GalerkinPlan(exec, none, none), none, none).nnz() == 0);
}

TEST_CASE("every operation names what does not fit", "[spgemm][errors]") {
  using std::invalid_argument;
  const Exec exec;
  const Matrix I = matrix(identity(3));
  const Matrix full = matrix(ones(3, 3));
  const Matrix flat = matrix(ones(2, 3));
  CHECK_THROWS_MATCHES(spgemm(exec, flat, I, {.op_a = Operation::transpose}), invalid_argument,
                       says("A's transpose is 3 x 2 and B is 3 x 3"));
  CHECK_THROWS_MATCHES(add(exec, 1, I, 1, flat), invalid_argument, says("3 x 3, but B is 2 x 3"));
  CHECK_THROWS_MATCHES(galerkin(exec, I, flat), invalid_argument, says("3 x 2, 3 x 3 and 2 x 3"));
  CHECK_THROWS_MATCHES(jacobi(exec, matrix(ones(3, 2)), flat, 1, I.values()), invalid_argument,
                       says("needs a column for each row"));
  CHECK_THROWS_MATCHES(jacobi(exec, I, I, 1, full.values()), invalid_argument,
                       says("3 rows, but the inverse diagonal has 9"));
  const auto other = says("is 3 x 3 with 9 entries, but the plan is for 3 x 3 with 3");
  CHECK_THROWS_MATCHES(result_of(TransposePlan(exec, I), full), invalid_argument, other);
  CHECK_THROWS_MATCHES(result_of(AddPlan(exec, I, I), 1, I, 1, full), invalid_argument, other);
  CHECK_THROWS_MATCHES(result_of(GalerkinPlan(exec, I, I), I, full), invalid_argument, other);
  CHECK_THROWS_MATCHES(result_of(JacobiPlan(exec, I, I), full, I, 1, I.values()), invalid_argument,
                       other);
}

}  // namespace
}  // namespace Keyfold::test
