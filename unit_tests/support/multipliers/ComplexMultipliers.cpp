#include "support/multipliers/MultipliersFor.hpp"

#include <cstdint>

namespace Keyfold::test {

Multiplier complex_multiplier() {
  return MultiplierFor<CsrMatrix<Kokkos::complex<double>, std::int64_t>>::named("complex, int64");
}

}  // namespace Keyfold::test
