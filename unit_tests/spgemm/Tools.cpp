// What Kokkos Tools see of each operation: labels, instances and memory.

#include "support/Messages.hpp"
#include "support/OnDevice.hpp"
#include "support/Random.hpp"

#include <Keyfold/spgemm/Add.hpp>
#include <Keyfold/spgemm/Galerkin.hpp>
#include <Keyfold/spgemm/Jacobi.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace Keyfold::test {
namespace {

namespace Tools = Kokkos::Tools::Experimental;
using Matrix = CsrMatrix<double>;

struct Event {
  std::string label;
  std::uint32_t device;
};

struct Trace {
  std::vector<Event> kernels;
  std::vector<Event> fences;
  std::vector<std::string> allocations;
  std::int64_t held = 0;
  std::int64_t peak = 0;
};

Trace& current() {
  static Trace trace;
  return trace;
}

template <std::vector<Event> Trace::* List>
void note(const char* label, std::uint32_t device, std::uint64_t* /*id*/) {
  // Kokkos waits for everything before it calls a tool, and before it frees host memory.
  const std::string_view name = label;
  if (name.starts_with("Kokkos::Tools") || name.ends_with("before free")) return;
  (current().*List).push_back({label, device});
}

template <int Sign>
void note_memory(Kokkos::Tools::SpaceHandle space, const char* label, const void* /*block*/,
                 std::uint64_t bytes) {
  // Kokkos keeps scratch memory of its own.
  if (std::string_view(label).starts_with("Kokkos::")) return;
  if (Sign > 0) current().allocations.emplace_back(label);
  if (std::string_view(space.name) != Memory::name()) return;
  current().held += Sign * static_cast<std::int64_t>(bytes);
  current().peak = std::max(current().peak, current().held);
}

Trace trace_of(const auto& work) {
  const Tools::EventSet former = Tools::get_callbacks();
  const auto put_back = [](const Tools::EventSet* callbacks) { Tools::set_callbacks(*callbacks); };
  const std::unique_ptr<const Tools::EventSet, decltype(put_back)> restore(&former);
  current() = {};
  Tools::set_begin_parallel_for_callback(note<&Trace::kernels>);
  Tools::set_begin_parallel_reduce_callback(note<&Trace::kernels>);
  Tools::set_begin_parallel_scan_callback(note<&Trace::kernels>);
  Tools::set_begin_fence_callback(note<&Trace::fences>);
  Tools::set_allocate_data_callback(note_memory<1>);
  Tools::set_deallocate_data_callback(note_memory<-1>);
  work();
  return current();
}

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
  for (const auto& [label, device] : trace.kernels) {
    CAPTURE(label);
    CHECK((label.starts_with("Keyfold::") || label.starts_with("Kokkos::")));  // deep_copy's
    CHECK(device == Tools::device_id(exec));
  }
  for (const auto& [label, device] : trace.fences) {
    CAPTURE(label);
    CHECK(label.find("Unnamed") == std::string::npos);
    CHECK(device == Tools::device_id(exec));
  }
}

TEST_CASE("a numeric phase allocates nothing and, on a GPU, does not wait", "[spgemm][tools]") {
  const Exec exec;
  const Matrix A = on_device(varied_matrix());
  const SpgemmOptions options = GENERATE(SpgemmOptions{}, SpgemmOptions{.reuse_bytes = 0},
                                         SpgemmOptions{.op_b = Operation::transpose});
  const SpgemmPlan plan(exec, A, A, options);
  const Matrix C = plan.make_result(exec);
  const Trace trace = trace_of([&] { plan.numeric(exec, A, A, C); });
  exec.fence();
  CHECK(!trace.kernels.empty());
  CHECK(trace.allocations.empty());
  CHECK((trace.fences.empty() || detail::is_cpu<Exec>));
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
