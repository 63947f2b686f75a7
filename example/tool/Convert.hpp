#pragma once

#include "Operand.hpp"

#include <Keyfold/io/MatrixMarketError.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <variant>

namespace tool {

inline bool is_a_double(std::int64_t whole) {
  const auto rounded = static_cast<double>(whole);
  return rounded < 0x1p63 && static_cast<std::int64_t>(rounded) == whole;
}

/// `from` if its items have the type To, or else a copy of it whose items do.
template <class To, class View>
auto converted(const View& from) {
  if constexpr (std::same_as<To, typename View::non_const_value_type>) {
    return from;
  } else {
    Kokkos::View<To*, Kokkos::HostSpace> to("Keyfold::tool::converted", from.size());
    for (std::size_t i = 0; i < from.size(); ++i) {
      if constexpr (std::integral<typename View::value_type> && std::integral<To>) {
        to(i) = static_cast<To>(from(i));
      } else {
        to(i) = static_cast<To>(Kokkos::real(from(i)));
      }
    }
    return to;
  }
}

/// Takes the matrix out of `operand`, in the types of the product, which are no narrower than its
/// own. Throws if an integer would be rounded.
template <class Value, class Index>
OnHost<Value, Index> take_as(Operand& operand) {
  const auto convert = [&]<class Matrix>(const Matrix& M) {
    if constexpr (std::integral<typename Matrix::value_type> && !std::integral<Value>) {
      for (std::int64_t i = 0; i < M.nnz(); ++i) {
        if (is_a_double(M.values()(i))) continue;
        throw Keyfold::MatrixMarketError(
            operand.path, "the value " + std::to_string(M.values()(i)) +
                              " would be rounded, since the other file is not of integers; "
                              "declare this file real to allow that");
      }
    }
    return OnHost<Value, Index>(M.rows(), M.columns(), M.row_map(), converted<Index>(M.entries()),
                                converted<Value>(M.values()));
  };
  return std::visit(convert, std::exchange(operand.matrix, {}));
}

}  // namespace tool
