#include "support/Messages.hpp"
#include "support/OnDevice.hpp"
#include "support/Random.hpp"

#include <Keyfold/spgemm/Spgemm.hpp>
#include <Keyfold/spgemm/SpgemmPlan.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <cstddef>
#include <stdexcept>
#include <utility>
#include <vector>

namespace Keyfold::test {
namespace {

using Matrix = CsrMatrix<double>;

TEST_CASE("a plan runs again on new value arrays", "[spgemm][plan]") {
  const Exec exec;
  const Matrix B = on_device(by_rows(1, {{{0, 3}}, {{0, 4}}}));
  const SpgemmPlan plan(exec, on_device(ones(1, 2)), B);
  CHECK(plan.products() == 2);
  const Matrix C = plan.make_result(exec);
  plan.numeric(exec, on_device(by_rows(2, {{{0, 1}, {1, 2}}})), B, C);
  CHECK(listing_of(C) == by_rows(1, {{{0, 11}}}));
  plan.numeric(exec, on_device(by_rows(2, {{{0, 2}, {1, 0}}})), B, C);
  CHECK(listing_of(C) == by_rows(1, {{{0, 6}}}));
  plan.numeric(exec, on_device(by_rows(2, {{{0, 4}, {1, -3}}})), B, C);
  CHECK(listing_of(C) == by_rows(1, {{{0, 0}}}));
}

TEST_CASE("a plan refuses other extents, and leaves C untouched", "[spgemm][plan]") {
  const Exec exec;
  const Matrix I = on_device(identity(3));
  const Matrix small = on_device(identity(2));
  const SpgemmPlan plan(exec, I, I);
  const Matrix C = on_device(identity(3), 7);
  CHECK_THROWS_MATCHES(plan.numeric(exec, small, small, C), std::invalid_argument,
                       says("A is 2 x 2 with 2 entries, but the plan is for 3 x 3 with 3"));
  CHECK_THROWS_MATCHES(plan.numeric(exec, I, on_device(ones(3, 3)), C), std::invalid_argument,
                       says("B is 3 x 3 with 9"));
  CHECK_THROWS_MATCHES(plan.numeric(exec, I, I, small), std::invalid_argument, says("C is 2 x 2"));
  CHECK_THROWS_MATCHES(plan.numeric(exec, I, C, C), std::invalid_argument, says("overlap B's"));
  CHECK(listing_of(C, 7) == identity(3));
}

TEST_CASE("a plan outlives a move, and a change to the patterns that it was made from",
          "[spgemm][plan]") {
  const Exec exec;
  Random random(3);
  const Listing listing = random_matrix(random, 300, 300, {.most_runs = 100, .skewed = true});
  const Matrix intact = on_device(listing);
  const Kokkos::View<int*, Memory> entries("entries", intact.nnz());
  Kokkos::deep_copy(entries, intact.entries());
  const Matrix A(300, 300, intact.row_map(), entries, intact.values());
  SpgemmPlan first(exec, A, A, GENERATE(SpgemmOptions{}, SpgemmOptions{0}));
  const auto plan = std::move(first);
  Kokkos::deep_copy(entries, 1 << 30);
  const Matrix C = plan.make_result(exec);
  plan.numeric(exec, A.values(), A.values(), C.values());
  CHECK(listing_of(C) == reference_product(listing, listing));
}

TEST_CASE("a workspace carries over between products of any size", "[spgemm]") {
  Workspace<Memory> workspace;
  Random random(4);
  for (const int size : {50, 2000, 10, 500}) {
    const Listing listing = random_matrix(random, size, size, {.most_runs = 20});
    const Matrix A = on_device(listing);
    CHECK(listing_of(spgemm(Exec{}, A, A, workspace)) == reference_product(listing, listing));
  }
}

TEST_CASE("many products into a small C need a small workspace", "[spgemm]") {
  Workspace<Memory> workspace;
  const Matrix A = on_device(ones(600, 600));
  CHECK(listing_of(spgemm(Exec{}, A, A, workspace), 600) == ones(600, 600));
  CHECK(workspace.bytes() < 3 * A.values().size() * (sizeof(double) + sizeof(int)));
}

TEST_CASE("many empty rows need no more workspace than their offsets", "[spgemm]") {
  constexpr int size = 1'000'000;
  const Listing listing{size, size, {{5, 5, 1}, {5, 900'000, 2}, {900'000, 7, 3}}};
  Workspace<Memory> workspace;
  const Matrix A = on_device(listing);
  CHECK(listing_of(spgemm(Exec{}, A, A, workspace)) ==
        Listing{size, size, {{5, 5, 1}, {5, 7, 6}, {5, 900'000, 2}}});
  CHECK(workspace.bytes() < 3 * sizeof(int) * size);
}

TEST_CASE("shapes that do not fit are both named", "[spgemm][errors]") {
  const Matrix A = on_device(ones(2, 3));
  CHECK_THROWS_MATCHES(spgemm(Exec{}, A, A), std::invalid_argument,
                       says("A is 2 x 3 and B is 2 x 3"));
  CHECK_THROWS_MATCHES(SpgemmPlan(Exec{}, A, A), std::invalid_argument,
                       says("A is 2 x 3 and B is 2 x 3"));
}

TEST_CASE("a malformed pattern is refused, with its cause", "[spgemm][errors]") {
  struct Fault {
    std::vector<int> row_map;
    std::vector<int> entries;
    std::string cause;
  };
  const Fault fault = GENERATE(values<Fault>({
      {{0, 1, 2, 3}, {0, 3, 2}, " has column 3 in row 1, out of range for 3 columns"},
      {{0, 1, 2, 3}, {-1, 1, 2}, " has column -1 in row 0"},
      {{0, 1, 2, 3}, {0, 1, 1 << 30}, " has column 1073741824 in row 2"},
      {{0, 2, 1, 3}, {0, 1, 2}, "'s row map decreases at row 1, from 2 to 1"},
      {{0, 1 << 30, 2, 3}, {0, 1, 2}, "'s row map decreases at row 1"},
      {{0, -5, 2, 3}, {0, 1, 2}, "'s row map decreases at row 0"},
      {{1, 1, 2, 3}, {0, 1, 2}, "'s row map starts at 1"},
      {{0, 1, 2, 2}, {0, 1, 2}, "'s row map ends at 2, but there are 3 entries"},
      {{0, 1, 2, 900}, {0, 1, 2}, "'s row map ends at 900"},
  }));
  const Exec exec;
  const Matrix good = on_device(identity(3));
  const Matrix bad(3, 3, array_of(fault.row_map), array_of(fault.entries), good.values());
  CHECK_THROWS_MATCHES(spgemm(exec, bad, good), std::invalid_argument, says("A" + fault.cause));
  CHECK_THROWS_MATCHES(spgemm(exec, good, bad), std::invalid_argument, says("B" + fault.cause));
  CHECK_THROWS_MATCHES(SpgemmPlan(exec, bad, bad), std::invalid_argument, says(fault.cause));
  CHECK(listing_of(good) == identity(3));
}

TEST_CASE("extents that do not fit together are refused", "[sparse][errors]") {
  const Matrix I = on_device(identity(3));
  CHECK_THROWS_MATCHES(Matrix(4, 3, I.row_map(), I.entries(), I.values()), std::invalid_argument,
                       says("4 offsets for 4 rows"));
  CHECK_THROWS_MATCHES(Matrix(3, -1, I.row_map(), I.entries(), I.values()), std::invalid_argument,
                       says("columns, -1,"));
  CHECK_THROWS_MATCHES(Matrix(3, std::size_t{1} << 32, I.row_map(), I.entries(), I.values()),
                       std::invalid_argument, says("4294967296"));
  CHECK_THROWS_MATCHES(Matrix(3, 3, I.row_map(), I.entries(), {}), std::invalid_argument,
                       says("3 entries but 0 values"));
  CHECK(spgemm(Exec{}, Matrix{}, Matrix{}).nnz() == 0);
}

TEST_CASE("an empty row map is not read, wherever it points", "[sparse]") {
  const auto sevens = array_of({7, 7});
  const Matrix none(0, 0, Matrix::row_map_type(sevens.data(), 0), {}, {});
  CHECK(spgemm(Exec{}, none, none).nnz() == 0);
  CHECK(transpose(Exec{}, none).nnz() == 0);
}

TEST_CASE("too many entries for the offset type get an error that names the cure",
          "[spgemm][errors]") {
  CHECK_THROWS_MATCHES(spgemm(Exec{}, on_device(ones(46341, 1)), on_device(ones(1, 46341))),
                       std::overflow_error,
                       says("C has 2147488281 entries, but its offset type holds at most "
                            "2147483647; use 64-bit offsets"));
}

TEST_CASE("a failed allocation names the array and its size", "[errors]") {
  const std::size_t count = GENERATE(std::size_t{1} << 50, std::size_t{1} << 62);
  CHECK_THROWS_MATCHES((detail::allocate<double, Memory>(Exec{}, "Keyfold::test", count)),
                       AllocationError,
                       says("Keyfold::test: cannot allocate " + std::to_string(count)));
}

TEST_CASE("two instances each fill, multiply and copy back", "[spgemm]") {
  const auto instances = Kokkos::Experimental::partition_space(Exec{}, 1, 1);
  Random random(5);
  std::vector<Listing> listings;
  std::vector<Matrix> inputs;
  std::vector<Matrix> products;
  std::vector<Workspace<Memory>> workspaces(2);
  for (int i = 0; i < 2; ++i) {
    listings.push_back(random_matrix(random, 1000, 1000, {.most_runs = 30}));
    inputs.push_back(on_device(listings[i], 1, instances[i]));
  }
  products.reserve(2);
  for (int i = 0; i < 2; ++i) {
    products.push_back(spgemm(instances[i], inputs[i], inputs[i], workspaces[i]));
  }
  for (int i = 0; i < 2; ++i) {
    CHECK(listing_of(products[i], 1, instances[i]) == reference_product(listings[i], listings[i]));
  }
}

TEST_CASE("over 2^31 products", "[spgemm][.large]") {
  const Matrix A = on_device(ones(1300, 1300));
  CHECK(listing_of(spgemm(Exec{}, A, A), 1300) == ones(1300, 1300));
  const SpgemmPlan plan(Exec{}, A, A);
  CHECK(plan.products() == 2'197'000'000);
  const Matrix C = plan.make_result(Exec{});
  plan.numeric(Exec{}, A, A, C);
  CHECK(listing_of(C, 1300) == ones(1300, 1300));
}

}  // namespace
}  // namespace Keyfold::test
