#include "Operands.hpp"

#include "../KeyfoldMatrix.hpp"
#include "../Scramble.hpp"

#include <Keyfold/io/MatrixMarket.hpp>
#include <Keyfold/sparse/Transpose.hpp>

#include <type_traits>

namespace bench {
namespace {

/// A copy of `size` items at `data` in `From`.
template <class From, class T>
Array<T> copy(const T* data, std::size_t size) {
  Array<T> array(Kokkos::view_alloc(Kokkos::WithoutInitializing, "bench::operand"), size);
  Kokkos::deep_copy(array, Kokkos::View<const T*, From>(data, size));
  return array;
}

template <class Matrix>
Csr copy(const Matrix& M) {
  using From = typename Matrix::memory_space;
  return {M.rows(), M.columns(), copy<From>(M.row_map().data(), M.row_map().size()),
          copy<From>(M.entries().data(), M.entries().size()),
          copy<From>(M.values().data(), M.values().size())};
}

template <class T>
struct FillValues {
  Array<T> values;

  KOKKOS_FUNCTION void operator()(Index at) const {
    values(at) = static_cast<T>(0.5 + uniform(at));
    if constexpr (std::is_same_v<T, Complex>) values(at).imag(uniform(~at) - 0.5);
  }
};

}  // namespace

Csr with_values(const Pattern& pattern) {
  Csr M{pattern.rows(), pattern.columns,
        copy<Kokkos::HostSpace>(pattern.row_map.data(), pattern.row_map.size()),
        copy<Kokkos::HostSpace>(pattern.entries.data(), pattern.entries.size()),
        Array<Value>("bench::operand", pattern.entries.size())};
  Kokkos::parallel_for("bench::fill_values", Kokkos::RangePolicy<ExecutionSpace>(0, M.nnz()),
                       FillValues<Value>{M.values});
  return M;
}

Pattern pattern_of(const Csr& M) {
  const auto to_host = [](const Array<Index>& array) {
    std::vector<Index> items(array.size());
    Kokkos::deep_copy(Kokkos::View<Index*, Kokkos::HostSpace>(items.data(), items.size()), array);
    return items;
  };
  return {M.columns, to_host(M.row_map), to_host(M.entries)};
}

Csr read_matrix(const std::filesystem::path& file) {
  using HostMatrix = Keyfold::CsrMatrix<Value, Index, Kokkos::HostSpace>;
  return copy(Keyfold::read_matrix_market<HostMatrix>(file.string()));
}

Csr transposed(const Csr& M) {
  return copy(Keyfold::transpose(ExecutionSpace(), wrap(M)));
}

}  // namespace bench
