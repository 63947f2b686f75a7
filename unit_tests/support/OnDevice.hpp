#pragma once

#include "sparse/Entries.hpp"
#include "support/Backend.hpp"
#include "support/Reference.hpp"

#include <Keyfold/core/Loops.hpp>
#include <Keyfold/sparse/Copy.hpp>
#include <Keyfold/sparse/CsrMatrix.hpp>
#include <Keyfold/spgemm/Options.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace Keyfold::test {

inline Kokkos::View<int*, Memory> array_of(std::vector<int> items) {
  const Kokkos::View<int*, Memory> array("array", items.size());
  Kokkos::deep_copy(array, detail::borrow<Kokkos::HostSpace>(items.data(), items.size()));
  return array;
}

/// `listing`, with each value times `factor`.
template <SparseMatrix Matrix = CsrMatrix<double>>
Matrix on_device(const Listing& listing, typename Matrix::value_type factor = 1,
                 const Exec& exec = {}) {
  using Value = typename Matrix::value_type;
  Entries<Value> entries;
  for (const auto& [row, column, value] : listing.entries) {
    entries.push_back({row, column, factor * static_cast<Value>(value)});
  }
  using Host = MatrixOnHost<Value, typename Matrix::index_type, typename Matrix::offset_type>;
  return copy_to<Memory>(exec, matrix_of<Host>(listing.rows, listing.columns, entries));
}

/// `matrix`, whose values must be real multiples of `factor`, with each divided by that.
template <SparseMatrix Matrix>
Listing listing_of(const Matrix& matrix, typename Matrix::value_type factor = 1,
                   const Exec& exec = {}) {
  Listing listing{
      static_cast<std::int64_t>(matrix.rows()), static_cast<std::int64_t>(matrix.columns()), {}};
  for (const auto& [row, column, value] : entries_of(copy_to<Kokkos::HostSpace>(exec, matrix))) {
    const auto multiple = Kokkos::real(value) / Kokkos::real(factor);
    listing.entries.push_back({row, column, multiple * factor == value ? multiple : NAN});
  }
  return listing;
}

}  // namespace Keyfold::test
