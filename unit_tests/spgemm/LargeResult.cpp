#include "support/OnDevice.hpp"

#include <Keyfold.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <cstdint>

namespace Keyfold::test {
namespace {

using Matrix = CsrMatrix<float, unsigned, Memory, std::size_t>;
constexpr std::size_t side = 46341;

struct CountOnesInPlace {
  Matrix C;

  KOKKOS_FUNCTION void operator()(std::size_t i, std::size_t& count) const {
    const std::size_t row = i / side;
    count += C.row_map()(row) == row * side && C.entries()(i) == i % side && C.values()(i) == 1;
  }
};

TEST_CASE("over 2^31 entries in C, with 64-bit offsets", "[spgemm][.large]") {
  const Matrix C =
      spgemm(Exec{}, on_device<Matrix>(ones(side, 1)), on_device<Matrix>(ones(1, side)));
  REQUIRE(C.nnz() == 2'147'488'281);
  std::size_t count = 0;
  Kokkos::parallel_reduce("count", Kokkos::RangePolicy<Kokkos::IndexType<std::size_t>>(0, C.nnz()),
                          CountOnesInPlace{C}, count);
  CHECK(count == C.nnz());
}

}  // namespace
}  // namespace Keyfold::test
