#pragma once

#include <Keyfold/io/MatrixMarketHeader.hpp>
#include <Keyfold/sparse/CsrMatrix.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <string>
#include <variant>

namespace tool {

using Complex = Kokkos::complex<double>;
using Field = Keyfold::MatrixMarketHeader::Field;

/// Offsets have 64 bits, since nothing in the files tells whether 32 would do for C.
template <class Value, class Index>
using OnHost = Keyfold::CsrMatrix<Value, Index, Kokkos::HostSpace, std::int64_t>;

template <class... Values>
using AnyOf = std::variant<OnHost<Values, std::int32_t>..., OnHost<Values, std::int64_t>...>;

/// A matrix in the types that its own file needs.
struct Operand {  // NOLINT(bugprone-exception-escape): a move copies the Views, which is not
                  // noexcept
  std::string path;
  Field field = Field::real;
  bool wide = false;  ///< whether its indices have 64 bits
  AnyOf<std::int64_t, double, Complex> matrix;

  [[nodiscard]] bool is_whole() const { return field == Field::integer || field == Field::pattern; }
};

/// Reads a file, or makes the built-in example if `path` is empty.
Operand load(const std::string& path, bool will_be_transposed);

}  // namespace tool
