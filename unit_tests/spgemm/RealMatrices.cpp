#include "support/OnDevice.hpp"
#include "support/SharedFolder.hpp"

#include <Keyfold.hpp>
#include <Keyfold/io/MatrixMarket.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <sstream>
#include <string>

namespace Keyfold::test {
namespace {

namespace fs = std::filesystem;

/// One type serves the real files and the complex ones.
using Value = Kokkos::complex<double>;
using HostMatrix = MatrixOnHost<Value, int, std::int64_t>;

struct Figures {
  std::string name;
  std::int64_t rows = 0, columns = 0, nnz = 0, products = 0, product_nnz = 0;
  double norm = 0;
};

template <class Matrix>
void check_figures(const Matrix& product, const Figures& figures) {
  const HostMatrix C = copy_to<Kokkos::HostSpace>(Exec{}, product);
  CHECK(C.nnz() == figures.product_nnz);
  long double squares = 0;
  for (std::int64_t i = 0; i < C.nnz(); ++i)
    squares += std::norm(std::complex<double>(C.values()(i)));
  CHECK_THAT(static_cast<double>(std::sqrt(squares)),
             Catch::Matchers::WithinRel(figures.norm, 1e-10));
  int unsorted_rows = 0;
  for (int row = 0; row < C.rows(); ++row) {
    const int* end = C.entries().data() + C.row_map()(row + 1);
    unsorted_rows +=
        std::adjacent_find(C.entries().data() + C.row_map()(row), end, std::greater_equal{}) != end;
  }
  CHECK(unsorted_rows == 0);
}

TEST_CASE("the real matrices give the figures in their README", "[spgemm][shared]") {
  const fs::path folder = shared_folder_or_skip("matrices");
  const Exec exec;
  int checked = 0;
  std::ifstream readme(folder / "README.md");
  for (std::string line; std::getline(readme, line);) {
    std::ranges::replace(line, '|', ' ');
    Figures figures;
    if (!(std::istringstream(line) >> figures.name >> figures.rows >> figures.columns >>
          figures.nnz >> figures.products >> figures.product_nnz >> figures.norm)) {
      continue;
    }
    CAPTURE(figures.name);
    const auto A =
        copy_to<Memory>(exec, read_matrix_market<HostMatrix>(folder / (figures.name + ".mtx.gz")));
    CHECK(A.nnz() == figures.nnz);
    const auto B = A.rows() == A.columns() ? A : transpose(exec, A);
    check_figures(spgemm(exec, A, B), figures);
    const SpgemmPlan plan(exec, A, B);
    CHECK(plan.products() == figures.products);
    const auto C = plan.make_result(exec);
    plan.numeric(exec, A, B, C);
    check_figures(C, figures);
    ++checked;
  }
  CHECK(checked >= 17);
}

}  // namespace
}  // namespace Keyfold::test
