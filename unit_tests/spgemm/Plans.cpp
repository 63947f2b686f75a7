// What every plan promises, whatever its caller does to the matrices or to the plan.

#include "support/Messages.hpp"
#include "support/OnDevice.hpp"
#include "support/Random.hpp"

#include <Keyfold/spgemm/Add.hpp>
#include <Keyfold/spgemm/Galerkin.hpp>
#include <Keyfold/spgemm/Jacobi.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <set>
#include <stdexcept>
#include <thread>
#include <utility>
#include <vector>

namespace Keyfold::test {
namespace {

using Matrix = CsrMatrix<double>;

/// A plan of any kind for square A and B, and what it should give.
struct AnyPlan {
  const char* name;
  Listing expected;  ///< it is linear in B
  std::function<Matrix(const Exec&)> result;
  std::function<void(const Exec&, const Matrix& A, const Matrix& B, const Matrix& C)> checked;
  std::function<void(const Exec&, const Matrix& A, const Matrix& B, const Matrix& C)> trusted;
};

/// `call(plan, exec, A, B, C)` is its numeric phase, on matrices or on values.
AnyPlan any_plan(const char* name, Listing expected, const auto& plan, const auto& call) {
  return {name, std::move(expected), [=](const Exec& exec) { return plan.make_result(exec); },
          [=](const Exec& exec, const Matrix& A, const Matrix& B, const Matrix& C) {
            call(plan, exec, A, B, C);
          },
          [=](const Exec& exec, const Matrix& A, const Matrix& B, const Matrix& C) {
            call(plan, exec, A.values(), B.values(), C.values());
          }};
}

std::vector<AnyPlan> every_plan(const Listing& A, const Listing& B) {
  const Exec exec;
  const Matrix a = on_device(A);
  const Matrix b = on_device(B);
  const Listing ab = reference_product(A, B);
  const Listing at = reference_transpose(A);
  const auto ones = on_device(identity(A.rows)).values();
  const auto in_order = [](const auto& plan, const auto&... all) { plan.numeric(all...); };
  return {
      any_plan("product", ab, SpgemmPlan(exec, a, b), in_order),
      any_plan("product, not recorded", ab, SpgemmPlan(exec, a, b, {.reuse_bytes = 0}), in_order),
      any_plan("product with a transpose", reference_product(A, reference_transpose(B)),
               SpgemmPlan(exec, a, b, {.op_b = Operation::transpose}), in_order),
      any_plan("masked product", reference_mask(ab, A, false), SpgemmPlan(exec, a, b, only_in(a)),
               in_order),
      any_plan("sum", reference_sum(0, A, 2, B), AddPlan(exec, a, b),
               [](const auto& plan, const Exec& on, const auto& x, const auto& y, const auto& z) {
                 plan.numeric(on, 0, x, 2, y, z);
               }),
      any_plan("Galerkin", reference_product(reference_product(at, B), A), GalerkinPlan(exec, b, a),
               [](const auto& plan, const Exec& on, const auto& x, const auto& y, const auto& z) {
                 plan.numeric(on, y, x, z);
               }),
      any_plan("Jacobi", reference_sum(1, B, -2, ab), JacobiPlan(exec, a, b),
               [=](const auto& plan, const Exec& on, const auto& x, const auto& y, const auto& z) {
                 plan.numeric(on, x, y, 2, ones, z);
               })};
}

/// `listing` with the same extents, and one small change to its pattern.
Listing disturbed(Listing listing, Random& random) {
  const Entries<> before = listing.entries;
  auto& entries = listing.entries;
  while (entries == before) {
    const std::int64_t i = random.below(std::ssize(entries) - 1);
    switch (random.below(3)) {
      case 0:
        entries[i].column = random.below(listing.columns);
        break;
      case 1:
        std::swap(entries[i].column, entries[i + 1].column);
        break;
      default:
        entries[i].row = entries[i + 1].row;
    }
  }
  return listing;
}

/// Writes `listing` over the arrays of `M`, which owns them.
void overwrite(const Matrix& M, const Listing& listing) {
  const Matrix from = on_device(listing);
  // NOLINTNEXTLINE(*-const-cast)
  const auto row_map = detail::borrow<Memory>(const_cast<int*>(M.row_map().data()), M.rows() + 1);
  Kokkos::deep_copy(row_map, from.row_map());
  Kokkos::deep_copy(M.writable_entries(), from.entries());
}

bool all_sevens(const Matrix& C) {
  const auto values = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, C.values());
  return std::all_of(values.data(), values.data() + values.size(), [](double x) { return x == 7; });
}

TEST_CASE("a plan for the identity refuses another pattern of three entries", "[spgemm][plan]") {
  const Exec exec;
  const Matrix I = on_device(identity(3));
  const SpgemmPlan plan(exec, I, I);
  const Matrix C = on_device(identity(3), 7);
  const Matrix A = on_device(by_rows(3, {{{1, 5}}, {{1, 1}}, {{2, 1}}}));
  CHECK_THROWS_MATCHES(plan.numeric(exec, A, I, C), PatternError, says("A's row map or columns"));
  CHECK_THROWS_MATCHES(plan.numeric(exec, I, A, C), PatternError, says("B's row map or columns"));
  const TransposePlan transposition(exec, I);
  CHECK_THROWS_MATCHES(transposition.numeric(exec, A, C), PatternError, says("A's row map"));
  CHECK_THROWS_MATCHES(transposition.numeric(exec, I, A), PatternError, says("C's row map"));
  const GalerkinPlan triple(exec, I, I, I);
  CHECK_THROWS_MATCHES(triple.numeric(exec, A, I, I, C), PatternError, says("R's row map"));
  CHECK(all_sevens(C));
}

TEST_CASE("every plan is right on its patterns, and refuses any other", "[plan][property]") {
  const Exec exec;
  Random random(GENERATE(range(0, 12)));
  const std::int64_t size = 3 + random.scale(400);
  const RowStyle style{.least_runs = 2, .most_runs = 6, .tidy = random.one_in(2)};
  const Listing A = random_matrix(random, size, size, style);
  const Listing B = random_matrix(random, size, size, style);
  for (const AnyPlan& plan : every_plan(A, B)) {
    CAPTURE(plan.name, size);
    const Matrix a = on_device(A);
    const Matrix b = on_device(B);
    const Matrix C = plan.result(exec);
    const Matrix own = on_device(plan.expected, 0);
    plan.trusted(exec, a, b, C);
    CHECK(listing_of(C) == plan.expected);
    plan.checked(exec, a, b, own);
    CHECK(listing_of(own) == plan.expected);

    // Each is changed in place, after the plan has accepted it.
    for (const auto& [matrix, listing] : {std::pair(a, A), {b, B}, {own, plan.expected}}) {
      Kokkos::deep_copy(own.values(), 7);
      overwrite(matrix, disturbed(listing, random));
      CHECK_THROWS_AS(plan.checked(exec, a, b, own), PatternError);
      CHECK(all_sevens(own));
      overwrite(matrix, listing);
      CHECK_NOTHROW(plan.checked(exec, a, b, own));
    }
  }
}

TEST_CASE("every plan refuses a C of fresh arrays, and values of another size", "[plan]") {
  const Exec exec;
  const Matrix A = on_device(ones(3, 3));
  const Matrix I = on_device(identity(3));
  for (const AnyPlan& plan : every_plan(ones(3, 3), ones(3, 3))) {
    CAPTURE(plan.name);
    const Matrix C = plan.result(exec);
    Kokkos::deep_copy(C.values(), 7);
    const auto row_map = array_of({0, 0, 0, 0});
    const auto entries = array_of(std::vector(9, 0));
    for (const Matrix& fresh : {Matrix(3, 3, row_map, entries, C.values()),
                                Matrix(3, 3, C.row_map(), entries, C.values()),
                                Matrix(3, 3, row_map, C.entries(), C.values())}) {
      CHECK_THROWS_MATCHES(plan.checked(exec, A, A, fresh), PatternError, says("make_result"));
    }
    const auto too_few = says("has 3 values, but the plan is for 9");
    CHECK_THROWS_MATCHES(plan.trusted(exec, I, A, C), PatternError, too_few);
    CHECK_THROWS_MATCHES(plan.trusted(exec, A, I, C), PatternError, too_few);
    CHECK_THROWS_MATCHES(plan.trusted(exec, A, A, I), PatternError, too_few);
    CHECK_THROWS_MATCHES(plan.trusted(exec, A, C, C), std::invalid_argument, says("overlap"));
    CHECK(all_sevens(C));
  }
}

TEST_CASE("a Galerkin plan with an R of its own does not take P for it", "[spgemm][plan]") {
  const Exec exec;
  const Listing P = by_rows(2, {{{0, 1}, {1, 2}}, {{0, 3}, {1, 4}}});
  const Matrix I = on_device(identity(2));
  const Matrix p = on_device(P);
  const GalerkinPlan plan(exec, on_device(reference_transpose(P)), I, p);
  const Matrix C = plan.make_result(exec);
  CHECK_THROWS_MATCHES(plan.numeric(exec, I, p, C), PatternError, says("an R of its own"));
  CHECK_THROWS_MATCHES(plan.numeric(exec, I.values(), p.values(), C.values()), PatternError,
                       says("an R of its own"));
}

TEST_CASE("small changes to a regular pattern have distinct fingerprints", "[plan]") {
  // Steps of +1, -2, +1 and the like cancel in any hash that is linear in columns and positions.
  using HostExec = Kokkos::DefaultHostExecutionSpace;
  constexpr int size = 9;
  constexpr int variants = 19683;  // three for each column
  std::set<std::uint64_t> seen;
  for (int variant = 0; variant < variants; ++variant) {
    std::array<int, size> columns{};
    for (int i = 0, rest = variant; i < size; ++i, rest /= 3) columns.at(i) = i + (rest % 3);
    const detail::Pattern<int, int> pattern{0, 0, size, nullptr, columns.data()};
    seen.insert(detail::fingerprints_of<HostExec, int, int>({}, {pattern}).of[0]);
  }
  CHECK(seen.size() == variants);
}

/// Has two host threads, each with an instance, call `run(exec, B, C)` again and again on multiples
/// of B. Returns how many of the results were not that multiple of `expected`.
int wrong_results_of_two_threads(const Listing& B, const Listing& expected,
                                 const std::function<Matrix(const Exec&)>& result,
                                 const auto& run) {
  constexpr int rounds = 20;
  const auto instances = Kokkos::Experimental::partition_space(Exec{}, 1, 1);
  const std::array factors{on_device(B, 2), on_device(B, 3)};
  std::array<std::vector<Matrix>, 2> results;
  for (auto& list : results) {
    for (int i = 0; i < rounds; ++i) list.push_back(result(Exec{}));
  }
  Kokkos::fence();
  const auto work = [&](int which) {
    for (Matrix& C : results.at(which)) run(instances[which], factors.at(which), C);
    instances[which].fence();
  };
  std::thread other(work, 1);
  work(0);
  other.join();
  int wrong = 0;
  for (const int which : {0, 1}) {
    for (const Matrix& C : results.at(which)) wrong += listing_of(C, 2 + which) != expected;
  }
  return wrong;
}

TEST_CASE("two host threads share one plan, or one workspace", "[spgemm][plan]") {
  Random random(8);
  const Listing A = random_matrix(random, 600, 600, {.most_runs = 8, .tidy = false});
  const Listing B = random_matrix(random, 600, 600, {.most_runs = 8, .tidy = false});
  const Matrix a = on_device(A);
  for (const AnyPlan& plan : every_plan(A, B)) {
    CAPTURE(plan.name);
    for (const auto& numeric : {plan.checked, plan.trusted}) {
      const auto run = [&](const Exec& on, const Matrix& b, Matrix& C) { numeric(on, a, b, C); };
      CHECK(wrong_results_of_two_threads(B, plan.expected, plan.result, run) == 0);
    }
  }
  Workspace<Memory> workspace;
  CHECK(wrong_results_of_two_threads(
            B, reference_product(A, B), [](const Exec&) { return Matrix{}; },
            [&](const Exec& on, const Matrix& b, Matrix& C) { C = spgemm(on, a, b, workspace); }) ==
        0);
}

// NOLINTBEGIN(bugprone-use-after-move, performance-move-const-arg): that is what is tested
TEST_CASE("what has been moved from is whole, is empty, or says so", "[spgemm][plan]") {
  const Exec exec;
  Matrix I = on_device(identity(3));
  const Matrix taken = std::move(I);
  CHECK(listing_of(I) == listing_of(taken));

  Workspace<Memory> workspace;
  static_cast<void>(spgemm(exec, I, I, workspace));
  const Workspace<Memory> next = std::move(workspace);
  CHECK(next.bytes() > 0);
  CHECK(workspace.bytes() == 0);
  CHECK(listing_of(spgemm(exec, I, I, workspace)) == identity(3));

  const Matrix C = on_device(identity(3));
  const auto check = [&](auto plan, const auto&... arguments) {
    const auto kept = std::move(plan);
    CHECK_NOTHROW(kept.numeric(exec, arguments..., C));
    const auto moved = says("moved from");
    CHECK_THROWS_MATCHES(plan.numeric(exec, arguments..., C), std::logic_error, moved);
    CHECK_THROWS_MATCHES(plan.make_result(exec), std::logic_error, moved);
    CHECK_THROWS_MATCHES(plan.bytes(), std::logic_error, moved);
    plan = kept;
    CHECK(plan.nnz() == 3);
  };
  check(SpgemmPlan(exec, I, I), I, I);
  check(TransposePlan(exec, I), I);
  check(AddPlan(exec, I, I), 1, I, 1, I);
  check(GalerkinPlan(exec, I, I), I, I);
  check(JacobiPlan(exec, I, I), I, I, 1, I.values());
}
// NOLINTEND(bugprone-use-after-move, performance-move-const-arg)

}  // namespace
}  // namespace Keyfold::test
