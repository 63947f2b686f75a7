#pragma once

#include <Keyfold/backend/cpu/Instructions.hpp>

#include <Kokkos_Complex.hpp>

#if defined(KEYFOLD_VECTOR_TYPES) && defined(__x86_64__)
#define KEYFOLD_COMPLEX_VECTORS

namespace Keyfold::detail::cpu::inline KEYFOLD_INSTRUCTIONS {

/// a·b with both parts in one vector. Each of the four real products is rounded on its own.
KEYFOLD_ALWAYS_INLINE Kokkos::complex<double> multiply_parts(const Kokkos::complex<double>& a,
                                                             const Kokkos::complex<double>& b) {
  using Parts = VectorOf<double, 2 * sizeof(double)>::type;
  Parts straight = Parts{a.real(), a.real()} * Parts{b.real(), b.imag()};
  Parts crossed = Parts{-a.imag(), a.imag()} * Parts{b.imag(), b.real()};
  asm("" : "+x"(straight), "+x"(crossed));  // as rounded() does
  const Parts sum = straight + crossed;
  return {sum[0], sum[1]};
}

}  // namespace Keyfold::detail::cpu::inline KEYFOLD_INSTRUCTIONS

#endif
