#include "sparse/Entries.hpp"
#include "support/Random.hpp"

#include <Keyfold/sparse/Copy.hpp>
#include <Keyfold/sparse/Transpose.hpp>

#include <Kokkos_Core.hpp>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <algorithm>
#include <cstdint>
#include <random>
#include <stdexcept>
#include <utility>

namespace Keyfold::test {
namespace {

template <class Matrix>
Matrix transposed_on_device(const Matrix& A) {
  const Kokkos::DefaultExecutionSpace exec;
  const auto on_device = copy_to<Kokkos::DefaultExecutionSpace::memory_space>(exec, A);
  return copy_to<Kokkos::HostSpace>(exec, transpose(exec, on_device));
}

TEST_CASE("transpose sorts rows and keeps repeated entries in order", "[sparse]") {
  const auto T = transposed_on_device(
      matrix_of<MatrixOnHost<>>(3, 4, {{0, 3, 1}, {0, 0, 2}, {0, 3, 3}, {2, 3, 4}, {2, 1, 5}}));
  CHECK(T.rows() == 4);
  CHECK(T.columns() == 3);
  CHECK(entries_of(T) == Entries<>{{0, 0, 2}, {1, 2, 5}, {3, 0, 1}, {3, 0, 3}, {3, 2, 4}});
}

TEST_CASE("transpose takes matrices with no entries", "[sparse]") {
  CHECK(transposed_on_device(MatrixOnHost<>()).rows() == 0);
  const auto T = transposed_on_device(matrix_of<MatrixOnHost<>>(0, 5, {}));
  CHECK(T.rows() == 5);
  CHECK(entries_of(T).empty());
}

TEMPLATE_TEST_CASE("transpose agrees with a stable sort", "[sparse]", (MatrixOnHost<>),
                   (MatrixOnHost<float, unsigned, std::int64_t>)) {
  using Value = typename TestType::value_type;
  // One long row, one long column, few entries among many columns (several passes), and a square.
  const auto [rows, columns, nnz] = GENERATE(table<int, int, int>(
      {{1, 5000, 200'000}, {5000, 1, 200'000}, {70, 1'000'000, 300}, {3000, 3000, 50'000}}));
  CAPTURE(rows, columns, nnz);
  std::mt19937 random(nnz);
  Entries<Value> list;
  for (int i = 0; i < nnz; ++i) {
    list.push_back({std::uniform_int_distribution(0, rows - 1)(random),
                    std::uniform_int_distribution(0, columns - 1)(random), static_cast<Value>(i)});
  }
  std::ranges::stable_sort(list, {}, &Entry<Value>::row);
  const auto T = transposed_on_device(matrix_of<TestType>(rows, columns, list));

  for (Entry<Value>& entry : list) std::swap(entry.row, entry.column);
  std::ranges::stable_sort(list, {}, &Entry<Value>::row);
  CHECK((entries_of(T) == list));
}

TEST_CASE("a transpose cut for any number of CPU threads agrees with a stable sort", "[sparse]") {
  // A band, whose parts have few counters; and columns too many for every thread to count.
  const auto [columns, band] =
      GENERATE(table<int, int>({{30'000, 50}, {500, 0}, {40'000, 0}, {3'000'000, 0}}));
  CAPTURE(columns, band);
  Random random(columns);
  Entries<> list = random_matrix(random, 20'000, columns, {0, 9, 1, band, true, false}).entries;
  for (std::size_t i = 0; i < list.size(); ++i) list[i].value = static_cast<double>(i);
  const auto A = matrix_of<MatrixOnHost<>>(20'000, columns, list);
  for (Entry<double>& entry : list) std::swap(entry.row, entry.column);
  std::ranges::stable_sort(list, {}, &Entry<double>::row);

  const Kokkos::DefaultHostExecutionSpace exec;
  const MatrixOnHost<>::values_type values("values", list.size());
  for (const int threads : {1, 3, 16}) {
    const Kokkos::View<int*, Kokkos::HostSpace> entries("entries", list.size());
    const detail::MoveValue<int, double> move{entries.data(), A.values().data(), values.data(),
                                              false};
    const auto row_map = detail::transpose_by_counting(exec, A, move, threads);
    CHECK((entries_of(MatrixOnHost<>(columns, A.rows(), row_map, entries, values)) == list));
  }
}

TEST_CASE("transpose refuses a column out of range", "[sparse]") {
  const auto A = matrix_of<MatrixOnHost<>>(2, 2, {{1, GENERATE(-1, 2), 1}});
  CHECK_THROWS_AS(transposed_on_device(A), std::invalid_argument);
  CHECK_THROWS_WITH(transposed_on_device(A),
                    Catch::Matchers::StartsWith("Keyfold::transpose: A has column"));
}

TEST_CASE("copy_to shares the arrays of a matrix that is already there", "[sparse]") {
  const auto A = matrix_of<MatrixOnHost<>>(1, 1, {{0, 0, 7}});
  const auto same = copy_to<Kokkos::HostSpace>(Kokkos::DefaultExecutionSpace(), A);
  CHECK(same.values().data() == A.values().data());
  CHECK(same.entries().data() == A.entries().data());
}

}  // namespace
}  // namespace Keyfold::test
