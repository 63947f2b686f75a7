#pragma once

#include <Keyfold/backend/Rounding.hpp>
#include <Keyfold/spgemm/Semirings.hpp>

#include <Kokkos_Core.hpp>

namespace Keyfold::detail {

/// A product, rounded before it is added. Compilers fuse a multiplication with an addition on some
/// paths and backends, and not on others.
template <class Semiring, class Value>
KOKKOS_FORCEINLINE_FUNCTION Value rounded_product(Semiring, const Value& a, const Value& b) {
  return rounded<Value>(Semiring::multiply(a, b));
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Kokkos::complex<Real> rounded_product(PlusTimes,
                                                                  const Kokkos::complex<Real>& a,
                                                                  const Kokkos::complex<Real>& b) {
  return {rounded(a.real() * b.real()) - rounded(a.imag() * b.imag()),
          rounded(a.real() * b.imag()) + rounded(a.imag() * b.real())};
}

/// `coefficient` times `value`. As in the BLAS, a zero coefficient gives zero even if the value is
/// infinite or NaN.
template <class Value>
KOKKOS_FORCEINLINE_FUNCTION Value scaled(const Value& coefficient, const Value& value) {
  return coefficient == Value{} ? Value{} : rounded_product(PlusTimes{}, coefficient, value);
}

}  // namespace Keyfold::detail
