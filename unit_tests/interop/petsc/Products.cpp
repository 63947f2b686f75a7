// Every rank runs every test, and none uses REQUIRE: a rank that left early would hang the others.

#include "interop/petsc/Matrices.hpp"

#include <Keyfold/interop/Petsc.hpp>

#include <sys/resource.h>
#include <catch2/catch_session.hpp>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

namespace Keyfold::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Exec = Kokkos::DefaultExecutionSpace;

/// The values are small integers, so the sums are exact in any order.
bool same(const Matrix& got, const Matrix& expected) {
  PetscBool acts_alike = PETSC_FALSE;
  check(MatMultEqual(got.get(), expected.get(), 1, &acts_alike));
  return Contents(got.get()) == Contents(expected.get()) && acts_alike == PETSC_TRUE;
}

Matrix product(const Matrix& A, const Matrix& B) {
  return make<Mat>(MatMatMult, A.get(), B.get(), MAT_INITIAL_MATRIX, PETSC_DEFAULT);
}

Matrix triple_product(const Matrix& A, const Matrix& P) {
  return make<Mat>(MatPtAP, A.get(), P.get(), MAT_INITIAL_MATRIX, PETSC_DEFAULT);
}

Listing with_new_values(Random& random, Listing listing) {
  for (auto& entry : listing.entries) entry.value = random.small_value();
  return listing;
}

Listing tridiagonal(std::int64_t n) {
  Listing listing{n, n, {}};
  for (std::int64_t i = 0; i < n; ++i) {
    for (std::int64_t j = std::max<std::int64_t>(i - 1, 0); j <= std::min(i + 1, n - 1); ++j) {
      listing.entries.push_back({i, j, i == j ? 2.0 : -1.0});
    }
  }
  return listing;
}

/// Four rows on each rank.
Matrix chain(MatType type = MATAIJ) {
  return distribute(tridiagonal(4 * ranks()), 4, 4, type);
}

TEST_CASE("Distributed products agree with PETSc's own, first and reused", "[petsc]") {
  const Exec exec;
  for (int seed = 0; seed < 24; ++seed) {
    CAPTURE(seed, rank());
    Random random(seed);
    const bool triple = seed % 2 == 1;
    const std::int64_t k = random.scale(400);
    const std::int64_t m = triple ? k : random.scale(400);
    const std::int64_t n = random.scale(200);
    const PetscInt own_k = share_of(random, k);
    const PetscInt own_m = triple ? own_k : share_of(random, m);
    const PetscInt own_n = share_of(random, n);
    const RowStyle style{
        .least_runs = 0, .most_runs = random.scale(8), .band = random.one_in(2) ? 0 : 12};
    const Listing a = random_matrix(random, m, k, style);
    const Listing b = random_matrix(random, k, n, style);
    const MatType type = seed % 3 == 0 ? MATMPIAIJ : MATAIJ;  // these differ on one rank
    Matrix A = distribute(a, own_m, own_k, type);
    Matrix B = distribute(b, own_k, own_n, type);
    const auto expected = [&] { return triple ? triple_product(A, B) : product(A, B); };
    const auto reuse = [&](auto plan) {
      const Matrix C(plan.make_result(exec));
      plan.numeric(exec, A.get(), B.get(), C.get());
      CHECK(same(C, expected()));
      check(MatScale(B.get(), 2));
      plan.numeric(exec, A.get(), B.get(), C.get(), SAME_NONZERO_PATTERN);
      CHECK(same(C, expected()));
      A = distribute(with_new_values(random, a), own_m, own_k, type);
      B = distribute(with_new_values(random, b), own_k, own_n, type);
      plan.numeric(exec, A.get(), B.get(), C.get());
      CHECK(same(C, expected()));
    };
    if (triple) {
      CHECK(same(Matrix(petsc::galerkin(exec, A.get(), B.get())), expected()));
      reuse(petsc::GalerkinPlan(exec, A.get(), B.get()));
    } else {
      CHECK(same(Matrix(petsc::spgemm(exec, A.get(), B.get())), expected()));
      reuse(petsc::SpgemmPlan(exec, A.get(), B.get()));
    }
  }
}

TEST_CASE("A distributed product may be empty", "[petsc]") {
  const Matrix A = distribute({3 * ranks(), 0, {}}, 3, 0);
  const Matrix B = distribute({0, 2 * ranks(), {}}, 0, 2);
  const Matrix C(petsc::spgemm(Exec{}, A.get(), B.get()));
  CHECK(Contents(C.get()) == Contents(distribute({3 * ranks(), 2 * ranks(), {}}, 3, 2).get()));
}

TEST_CASE("A result is an ordinary PETSc matrix", "[petsc]") {
  const Exec exec;
  const Matrix A = chain();
  check(MatSetBlockSizes(A.get(), 2, 2));
  const Matrix expected = triple_product(A, A);
  Matrix C;
  {
    petsc::GalerkinPlan plan(exec, A.get(), A.get());
    C.reset(plan.make_result(exec));
    PetscReal norm = 1;
    check(MatNorm(C.get(), NORM_FROBENIUS, &norm));
    CHECK(norm == 0);
    plan.numeric(exec, A.get(), A.get(), C.get());
    CHECK(plan.traffic().neighbours == (rank() > 0) + (rank() + 1 < ranks()));
  }
  PetscInt block = 0;
  check(MatGetBlockSize(C.get(), &block));
  CHECK(block == 2);
  for (Mat M : {C.get(), expected.get()}) {
    check(MatSetOption(M, MAT_NEW_NONZERO_LOCATION_ERR, PETSC_FALSE));
    check(MatSetOption(M, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
    check(MatSetValue(M, 0, (4 * ranks()) - 1, 5, ADD_VALUES));
    assemble(M);
    const PetscInt row = (4 * rank()) + 1;
    check(MatZeroRows(M, 1, &row, 7, nullptr, nullptr));
  }
  CHECK(same(make<Mat>(MatDuplicate, C.get(), MAT_COPY_VALUES), expected));
}

TEST_CASE("No memory grows with the global number of columns", "[petsc]") {
  const auto peak_kilobytes = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;  // NOLINT(cppcoreguidelines-pro-type-union-access)
  };
  // Beyond 32 bits where PetscInt is. The last rank owns nearly all, and has no entries in them.
  constexpr std::int64_t wide = sizeof(PetscInt) == 8 ? std::int64_t{1} << 40 : 2'000'000'000;
  const auto own = static_cast<PetscInt>(rank() + 1 < ranks() ? 1 : wide - ranks() + 1);
  const std::int64_t n = 4 * ranks();
  Listing b{n, wide, {}};
  Listing c = b;
  for (std::int64_t i = 0; i < n; ++i) {
    for (const std::int64_t column : {std::int64_t{0}, wide - 1}) {
      b.entries.push_back({i, column, 1});
      c.entries.push_back({i, column, i == 0 || i == n - 1 ? 1.0 : 0.0});
    }
  }
  const Matrix A = chain();
  const Matrix B = distribute(b, 4, own);
  const auto before = peak_kilobytes();
  const Matrix C(petsc::spgemm(Exec{}, A.get(), B.get()));
  const petsc::SpgemmPlan plan(Exec{}, A.get(), B.get());
  CHECK(peak_kilobytes() - before < 100'000);
  CHECK(Contents(C.get()) == Contents(distribute(c, 4, own).get()));
}

TEST_CASE("An error on one rank is thrown on all", "[petsc]") {
  const Exec exec;
  const bool last = rank() + 1 == ranks();
  const std::int64_t n = 4 * ranks();
  const Matrix matrix = chain();
  Mat A = matrix.get();

  SpgemmOptions starved;
  if (last) starved.workspace_bytes = 1;
  CHECK_THROWS_WITH(petsc::spgemm(exec, A, A, starved),
                    ContainsSubstring("on rank " + std::to_string(ranks() - 1)));
  CHECK_THROWS_AS(petsc::GalerkinPlan(exec, A, A, starved), petsc::Error);
  CHECK_THROWS_AS(petsc::spgemm(exec, A, last ? nullptr : A), petsc::Error);
  CHECK_THROWS_AS(petsc::spgemm(exec, A, A, {.op_a = Operation::transpose}), petsc::Error);
  CHECK_THROWS_WITH(petsc::spgemm(exec, A, chain(MATBAIJ).get()), ContainsSubstring("not an AIJ"));
  const Matrix tall = distribute({n + 1, n, {}}, last ? 5 : 4, 4);
  CHECK_THROWS_WITH(petsc::spgemm(exec, A, tall.get()), ContainsSubstring("as many columns"));
  CHECK_THROWS_WITH(petsc::galerkin(exec, tall.get(), A), ContainsSubstring("square"));
  if (ranks() > 1) {
    const Matrix shifted = distribute(tridiagonal(n), 4 + last - (rank() + 2 == ranks()), 4);
    CHECK_THROWS_WITH(petsc::spgemm(exec, A, shifted.get()), ContainsSubstring("as many columns"));
  }

  // One entry of the last rank moves, and the counts stay.
  Listing moved = tridiagonal(n);
  moved.entries.back().column = n - 4;
  const Matrix other = distribute(moved, 4, 4);
  petsc::SpgemmPlan plan(exec, A, A);
  petsc::GalerkinPlan triple(exec, A, A);
  const Matrix C(plan.make_result(exec));
  const Matrix D(triple.make_result(exec));
  plan.numeric(exec, A, A, C.get());
  CHECK_THROWS_WITH(plan.numeric(exec, A, other.get(), C.get()), ContainsSubstring("pattern"));
  CHECK_THROWS_WITH(triple.numeric(exec, A, other.get(), D.get()), ContainsSubstring("P does not"));
  CHECK_THROWS_WITH(triple.numeric(exec, other.get(), A, D.get()), ContainsSubstring("A does not"));
  CHECK_THROWS_WITH(plan.numeric(exec, A, A, D.get()), ContainsSubstring("make_result"));
  CHECK(same(C, product(matrix, matrix)));

  check(MatSetValue(A, 0, 3, 1, ADD_VALUES));
  CHECK_THROWS_WITH(plan.numeric(exec, A, A, C.get()), ContainsSubstring("not assembled"));
  assemble(A);
  CHECK_THROWS_WITH(plan.numeric(exec, A, A, C.get()), ContainsSubstring("pattern"));
  CHECK_THROWS_WITH(plan.numeric(exec, A, A, C.get(), SAME_NONZERO_PATTERN),
                    ContainsSubstring("pattern"));
}

TEST_CASE("A result has the type of A", "[petsc]") {
  const Exec exec;
  const auto type_of = [](const Matrix& M) {
    MatType type = nullptr;
    check(MatGetType(M.get(), &type));
    return std::string(type);
  };
  const Matrix plain = chain();
  // The last two keep a copy of the values, as the types for GPUs do.
  for (const MatType type : {MATMPIAIJ, MATAIJPERM, MATAIJSELL, MATAIJCRL}) {
    CAPTURE(type);
    const Matrix A = chain(type);
    const auto require_like_a = [&](const Matrix& C, const Matrix& expected) {
      CHECK(type_of(C) == type_of(A));
      CHECK(same(C, expected));
    };
    const auto reuse = [&](auto plan, const Matrix& expected) {
      const Matrix C(plan.make_result(exec));
      CHECK(!same(C, expected));
      plan.numeric(exec, A.get(), plain.get(), C.get());
      require_like_a(C, expected);
    };
    require_like_a(Matrix(petsc::spgemm(exec, A.get(), plain.get())), product(plain, plain));
    require_like_a(Matrix(petsc::galerkin(exec, A.get(), plain.get())),
                   triple_product(plain, plain));
    reuse(petsc::SpgemmPlan(exec, A.get(), plain.get()), product(plain, plain));
    reuse(petsc::GalerkinPlan(exec, A.get(), plain.get()), triple_product(plain, plain));
    CHECK(type_of(Matrix(petsc::galerkin(exec, plain.get(), A.get()))) == type_of(plain));
  }
}

/// A diagonal matrix with three rows on each rank, in arrays that PETSc only borrows.
struct Lent {
  std::array<PetscInt, 4> starts{0, 1, 2, 3};
  std::array<PetscInt, 3> entries{0, 1, 2};
  std::array<PetscScalar, 3> values{5, 1, 1};
  std::array<PetscInt, 4> none{};
  std::array<PetscScalar, 1> no_values{};

  Matrix matrix() {
    return make<Mat>(MatCreateMPIAIJWithSplitArrays, PETSC_COMM_WORLD, 3, 3, PETSC_DECIDE,
                     PETSC_DECIDE, starts.data(), entries.data(), values.data(), none.data(),
                     none.data(), no_values.data());
  }
};

TEMPLATE_TEST_CASE("A plan sees a pattern that has changed in place", "[petsc]",
                   petsc::SpgemmPlan<Exec>, petsc::GalerkinPlan<Exec>) {
  const Exec exec;
  std::array<Lent, 3> arrays;
  const Matrix A = arrays[0].matrix();
  const Matrix B = arrays[1].matrix();
  const Matrix C = arrays[2].matrix();
  TestType plan(exec, A.get(), B.get());
  const auto numeric = [&](const Matrix& result) {
    plan.numeric(exec, A.get(), B.get(), result.get());
  };
  const Matrix made(plan.make_result(exec));
  numeric(made);
  const Contents before(made.get());
  for (const int factor : {0, 1}) {
    if (rank() + 1 == ranks()) arrays.at(factor).entries[0] = 1;
    CHECK_THROWS_WITH(numeric(made), ContainsSubstring("planned pattern"));
    CHECK(Contents(made.get()) == before);
    arrays.at(factor).entries[0] = 0;
  }

  CHECK_THROWS_WITH(numeric(C), ContainsSubstring("make_result"));
  CHECK(arrays[2].values == Lent{}.values);
  CHECK_THROWS_WITH(plan.numeric(exec, made.get(), B.get(), made.get()),
                    ContainsSubstring("C is a factor"));
  CHECK_THROWS_AS(plan.numeric(exec, rank() == 0 ? nullptr : A.get(), B.get(), made.get()),
                  petsc::Error);
}

TEMPLATE_TEST_CASE("A plan that is in use, or has been moved from, throws", "[petsc]",
                   petsc::SpgemmPlan<Exec>, petsc::GalerkinPlan<Exec>) {
  const Exec exec;
  const Matrix A = chain();
  TestType first(exec, A.get(), A.get());
  const Matrix C(first.make_result(exec));
  const Matrix D(first.make_result(exec));
  TestType plan = std::move(first);
  // NOLINTBEGIN(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
  CHECK_THROWS_WITH(first.numeric(exec, A.get(), A.get(), C.get()), ContainsSubstring("moved"));
  CHECK_THROWS_WITH(first.make_result(exec), ContainsSubstring("moved"));
  CHECK_THROWS_WITH(first.traffic(), ContainsSubstring("moved"));
  // NOLINTEND(bugprone-use-after-move,clang-analyzer-cplusplus.Move)

  // A second thread calls while the first is in the middle of its product.
  static std::function<void()> intrude;
  std::string refusal;
  intrude = [&] {
    try {
      plan.numeric(exec, A.get(), A.get(), D.get());
    } catch (const petsc::Error& error) {
      refusal = error.what();
    }
  };
  Kokkos::Tools::Experimental::set_push_region_callback([](const char* name) {
    if (intrude && std::string_view(name) == petsc::detail::multiplying) {
      std::thread(std::exchange(intrude, nullptr)).join();
    }
  });
  plan.numeric(exec, A.get(), A.get(), C.get());
  Kokkos::Tools::Experimental::set_push_region_callback(nullptr);
  CHECK_THAT(refusal, ContainsSubstring("another thread"));
  plan.numeric(exec, A.get(), A.get(), D.get());
  CHECK(same(C, D));
}

}  // namespace
}  // namespace Keyfold::test

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const Kokkos::ScopeGuard kokkos(argc, argv);
  Keyfold::test::check(PetscInitializeNoArguments());
  // All ranks must take the tests in one order.
  Catch::Session session;
  session.configData().runOrder = Catch::TestRunOrder::Declared;
  const int status = session.run(argc, argv);
  Keyfold::test::check(PetscFinalize());
  return status;
}
