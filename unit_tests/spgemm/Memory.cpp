// Inputs that would take far more memory than their matrices, and memory that runs out.

#include "spgemm/host/HostEngine.hpp"
#include "support/Messages.hpp"
#include "support/OnDevice.hpp"
#include "support/Random.hpp"
#include "support/ScarceMemory.hpp"
#include "support/Trace.hpp"

#include <Keyfold/spgemm/Add.hpp>
#include <Keyfold/spgemm/Galerkin.hpp>
#include <Keyfold/spgemm/Jacobi.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace Keyfold::test {
namespace {

using Matrix = CsrMatrix<double>;

/// Kokkos adds a header to each allocation.
constexpr std::size_t header_bytes = 4096;

TEST_CASE("a plan with no memory for its recording does without", "[spgemm][plan][host]") {
  const HostExec exec;
  Random random(1);
  const Listing A = random_matrix(random, 200, 200, {120, 150});
  const auto a = on_host(A);
  const auto I = on_host(identity(200));
  const Listing square = reference_product(A, A);
  const auto check = [&](const auto& make_plan, const Listing& expected, const auto&... arguments) {
    const ScarceMemory scarce(2 << 20);
    const auto plan = make_plan();
    CHECK(ScarceMemory::refusals() > 0);
    const auto C = plan.make_result(exec);
    plan.numeric(exec, arguments..., C);
    CHECK((entries_of(C) == expected.entries));
  };
  const SpgemmOptions options{.reuse_bytes = SIZE_MAX};
  check([&] { return SpgemmPlan(exec, a, a, options); }, square, a, a);
  check([&] { return GalerkinPlan(exec, a, a, I, options); }, square, a, a, I);
  check([&] { return JacobiPlan(exec, a, a, options); }, reference_sum(1, A, -1, square), a, a, 1,
        I.values());
}

TEST_CASE("whichever block is refused, an operation throws or is right", "[spgemm][host]") {
  const HostExec exec;
  const Listing A = by_rows(3, {{{2, 1}, {0, 2}}, {{1, 3}}, {{0, 4}, {1, 5}}});
  const Listing square = reference_product(A, A);
  const auto a = on_host(A);
  const auto I = on_host(identity(3));
  const auto check = [&](const auto& operation, const Listing& expected) {
    static_cast<void>(operation());  // Kokkos takes its own scratch memory, and keeps it
    int errors = 0;
    for (int granted = 0, refusals = 1; refusals > 0; ++granted) {
      const ScarceMemory scarce(SIZE_MAX, granted);
      try {
        const auto C = operation();
        CHECK(entries_of(C) == expected.entries);
      } catch (const AllocationError&) {
        ++errors;
      }
      refusals = ScarceMemory::refusals();
    }
    CHECK(errors > 0);
  };
  check([&] { return spgemm(exec, a, a, not_in(a)); }, reference_mask(square, A, true));
  check([&] { return add(exec, 1, a, 1, I); }, reference_sum(1, A, 1, identity(3)));
  check([&] { return jacobi(exec, a, a, 1, I.values()); }, reference_sum(1, A, -1, square));
  check([&] { return galerkin(exec, a, I); }, reference_product(A, identity(3)));
  check(
      [&] {
        const GalerkinPlan plan(exec, a, a, I);
        const auto C = plan.make_result(exec);
        plan.numeric(exec, a, a, I, C);
        return C;
      },
      square);
}

TEST_CASE("one long scattered row needs less workspace than the matrices", "[spgemm]") {
  // Around the lengths at which a table's size doubles, in a matrix too wide for a bitmap or not.
  const std::int64_t inner = GENERATE(44'000, 70'000);
  const std::int64_t columns = GENERATE(std::numeric_limits<int>::max(), 30'000'000, 350'000);
  const bool alone = GENERATE(true, false);
  CAPTURE(inner, columns, alone);
  Random random(inner);
  Listing A = ones(1, inner);
  for (; !alone && A.rows < 20'000; ++A.rows) A.entries.push_back({A.rows, A.rows, 1});
  const Listing B = random_matrix(random, inner, columns, {3, 3});
  const Listing expected = reference_product(A, B);
  const std::size_t matrices =
      detail::product_bytes(on_host(A), on_host(B), expected.entries.size());

  for (const int threads : {1, 16}) {
    CAPTURE(threads);
    Workspace<Kokkos::HostSpace> workspace;
    const auto C = detail::HostEngine<HostExec, MatrixOnHost<>>::multiply<PlusTimes>(
        HostExec{}, on_host(A), on_host(B), detail::NoMask{}, {}, workspace, threads);
    CHECK((entries_of(C) == expected.entries));
    CHECK(workspace.bytes() <= matrices);
  }
  Workspace<Memory> workspace;
  const Matrix C = spgemm(Exec{}, on_device(A), on_device(B), workspace);
  CHECK(listing_of(C) == expected);
  CHECK(workspace.bytes() <= matrices);
}

/// R·A is dense, while R, A, P and the result are small.
struct DenseIntermediate {
  static constexpr int size = 1000;
  Listing R{size, size, {{0, 0, 1}}};
  Listing A = arrow(size);
  Listing P = ones(size, 1);

  DenseIntermediate() {
    for (int i = 1; i < size; ++i) R.entries.insert(R.entries.end(), {{i, 0, 1}, {i, i, 1}});
  }
};

TEST_CASE_METHOD(DenseIntermediate, "a Galerkin product's limit holds for the whole call",
                 "[spgemm][tools]") {
  const SpgemmOptions options{.workspace_bytes = GENERATE(400'000, 4'000'000),
                              .reproducible = GENERATE(true, false)};
  const Matrix r = on_device(R);
  const Matrix a = on_device(A);
  const Matrix p = on_device(P);
  Matrix C;
  const Trace trace = trace_of([&] { C = galerkin(Exec{}, r, a, p, options); });
  CHECK(listing_of(C) == reference_product(R, reference_product(A, P)));
  CHECK(static_cast<std::size_t>(trace.peak) <=
        *options.workspace_bytes + detail::matrix_bytes<Matrix>(size, size) + header_bytes);
}

TEST_CASE("a dense intermediate product is not stored, however many threads there are",
          "[spgemm][host]") {
  const auto a = on_host(arrow(5000));
  using Fused = detail::host::FusedProduct<HostExec, MatrixOnHost<>>;
  CHECK(Fused::multiply(HostExec{}, a, a, on_host(ones(5000, 1)), 16).has_value());
}

TEST_CASE_METHOD(DenseIntermediate, "a Galerkin plan refuses an intermediate past its limit",
                 "[spgemm][tools]") {
  const Matrix r = on_device(R);
  const Matrix a = on_device(A);
  const Matrix p = on_device(P);
  SpgemmOptions options{.workspace_bytes = 4'000'000, .reproducible = true};
  const Trace trace = trace_of([&] {
    CHECK_THROWS_MATCHES(GalerkinPlan(Exec{}, r, a, p, options), AllocationError,
                         says("more than workspace_bytes allows"));
  });
  CHECK(trace.peak <= 4'000'000);
  options.workspace_bytes = 16'000'000;
  CHECK(GalerkinPlan(Exec{}, r, a, p, options).nnz() == size);
}

TEST_CASE("Galerkin products in batches are right, and within the limit", "[spgemm][property]") {
  Random random(GENERATE(range(0, 8)));
  const Listing R = random_matrix(random, 700, 1500, {.most_runs = 40, .skewed = true});
  const Listing A = random_matrix(random, 1500, 1500, {5, 30, 1, 0, false, random.one_in(2)});
  const Listing P = random_matrix(random, 1500, random.between(100, 2000), {0, 4});
  const Listing expected = reference_product(reference_product(R, A), P);
  const std::size_t limit = random.between(500'000, 1'000'000);
  const Matrix r = on_device(R);
  const Matrix a = on_device(A);
  const Matrix p = on_device(P);
  Matrix C;
  // Otherwise a GPU starts with A·P, which fits.
  const SpgemmOptions options{.workspace_bytes = limit, .reproducible = true};
  const Trace trace = trace_of([&] { C = galerkin(Exec{}, r, a, p, options); });
  CHECK(listing_of(C) == expected);
  CHECK(static_cast<std::size_t>(trace.peak) <=
        limit + detail::matrix_bytes<Matrix>(R.rows, C.nnz()) + header_bytes);
  const auto is_batch = [](const Event& kernel) { return kernel.label.ends_with("shift_offsets"); };
  CHECK(std::ranges::count_if(trace.kernels, is_batch) > 3);
  CHECK_THROWS_MATCHES(galerkin(Exec{}, r, a, p, {.workspace_bytes = 1000}), AllocationError,
                       says("more than workspace_bytes allows"));
}

}  // namespace
}  // namespace Keyfold::test
