// What Kokkos Tools see of each operation: labels, instances and memory.

#include "support/Messages.hpp"
#include "support/OnDevice.hpp"
#include "support/Random.hpp"
#include "support/Trace.hpp"

#include <Keyfold/spgemm/Add.hpp>
#include <Keyfold/spgemm/Galerkin.hpp>
#include <Keyfold/spgemm/Jacobi.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <concepts>
#include <cstddef>
#include <regex>
#include <string>

namespace Keyfold::test {
namespace {

using Matrix = CsrMatrix<double>;

/// Rows of every length, in disorder, so that every kernel runs.
Listing varied_matrix() {
  Random random(11);
  Listing A = random_matrix(random, 9000, 9000, {.most_runs = 30, .skewed = true, .tidy = false});
  for (int i = 0; i < 9000; ++i) A.entries.push_back({8999, i, 1});
  return A;
}

TEST_CASE("all work is labelled, and on the caller's instance", "[spgemm][tools]") {
  const Exec exec = Kokkos::Experimental::partition_space(Exec{}, 1, 1)[1];
  const Matrix A = on_device(varied_matrix());
  const Matrix I = on_device(identity(9000));
  const Trace trace = trace_of([&] {
    static_cast<void>(spgemm(exec, A, A, {.reproducible = true}));
    static_cast<void>(spgemm(exec, A, A, only_in(A)));
    static_cast<void>(spgemm(exec, A, A, not_in(I)));
    static_cast<void>(add(exec, 1, A, 1, I));
    static_cast<void>(jacobi(exec, A, I, 1, I.values()));
    static_cast<void>(galerkin(exec, I, I));
    const GalerkinPlan plan(exec, A, I);
    const Matrix C = plan.make_result(exec);
    plan.numeric(exec, A, I, C);
    exec.fence("Keyfold::test");
  });
  REQUIRE(trace.kernels.size() > 20);
  for (const std::string& label : trace.allocations) CHECK(label.starts_with("Keyfold::"));
  // Kokkos names a kernel that has no label after its functor's type.
  const std::regex named("Keyfold(::(?!detail)\\w+){1,2}|Kokkos::.*");
  // A CPU's instances all have one id.
  const bool told_apart = Tools::device_id(exec) != Tools::device_id(Exec{});
  CHECK((told_apart || std::same_as<Memory, Kokkos::HostSpace>));
  for (const auto& [label, device] : trace.kernels) {
    CAPTURE(label);
    CHECK(std::regex_match(label, named));
    if (told_apart) CHECK(device == Tools::device_id(exec));
  }
  for (const auto& [label, device] : trace.fences) {
    CAPTURE(label);
    CHECK(label.find("Unnamed") == std::string::npos);
    // This tells a wait for one instance from a wait for all, on a CPU too.
    CHECK(device == Tools::device_id(exec));
  }
}

TEST_CASE("a numeric phase on values allocates nothing and, on a GPU, does not wait",
          "[spgemm][tools]") {
  const Exec exec;
  const Matrix A = on_device(varied_matrix());
  const Matrix I = on_device(identity(9000));
  const auto check = [&](const auto& plan, const auto&... arguments) {
    const Matrix C = plan.make_result(exec);
    const Trace trace = trace_of([&] { plan.numeric(exec, arguments..., C.values()); });
    exec.fence();
    CHECK(!trace.kernels.empty());
    CHECK(trace.allocations.empty());
    for (const Event& kernel : trace.kernels) CHECK(!kernel.label.ends_with("fingerprints"));
    if (!detail::is_cpu<Exec>) CHECK(trace.fences.empty());
  };
  for (const SpgemmOptions& options : {SpgemmOptions{}, SpgemmOptions{.reuse_bytes = 0},
                                       SpgemmOptions{.op_b = Operation::transpose}}) {
    check(SpgemmPlan(exec, A, A, options), A.values(), A.values());
  }
  check(TransposePlan(exec, A), A.values());
  check(AddPlan(exec, A, I), 1, A.values(), 1, I.values());
  check(GalerkinPlan(exec, A, I), A.values(), I.values());
  check(JacobiPlan(exec, A, I), A.values(), I.values(), 1, I.values());
}

TEST_CASE("a numeric phase on matrices checks all of them in one kernel", "[spgemm][tools]") {
  const Exec exec;
  const Matrix A = on_device(varied_matrix());
  const Matrix I = on_device(identity(9000));
  const GalerkinPlan plan(exec, A, I);
  const Matrix C = plan.make_result(exec);
  const Trace checked = trace_of([&] { plan.numeric(exec, A, I, C); });
  const Trace trusted = trace_of([&] { plan.numeric(exec, A.values(), I.values(), C.values()); });
  CHECK(checked.kernels.size() == trusted.kernels.size() + 1);
  CHECK(checked.allocations.empty());
}

TEST_CASE("a product stays within its workspace limit, or refuses", "[spgemm][tools]") {
  const Listing listing = varied_matrix();
  const Matrix A = on_device(listing);
  const Operation op_a = GENERATE(Operation::none, Operation::transpose);
  const Listing expected = reference_product(listing, listing);
  const Matrix a = op_a == Operation::none ? A : on_device(reference_transpose(listing));
  const auto result_bytes = detail::matrix_bytes<Matrix>(9000, expected.entries.size());
  constexpr std::size_t headers = 4096;  // Kokkos adds one to each allocation
  CHECK_THROWS_MATCHES(spgemm(Exec{}, a, A, {.workspace_bytes = 1000, .op_a = op_a}),
                       AllocationError, says("more than workspace_bytes allows"));
  int done = 0;
  for (std::size_t limit = 1 << 16; limit <= 1 << 23; limit *= 2) {
    CAPTURE(limit);
    Matrix C;
    try {
      const Trace trace =
          trace_of([&] { C = spgemm(Exec{}, a, A, {.workspace_bytes = limit, .op_a = op_a}); });
      CHECK(static_cast<std::size_t>(trace.peak) <= result_bytes + limit + headers);
      CHECK(listing_of(C) == expected);
      ++done;
    } catch (const AllocationError&) {
      CHECK(done == 0);
    }
  }
  CHECK(done >= 2);
}

}  // namespace
}  // namespace Keyfold::test
