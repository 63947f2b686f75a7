#include "support/MultipliersFor.hpp"

#include <cstdint>

namespace Keyfold::test {

std::vector<Multiplier> complex_multipliers() {
  return multipliers_for<CsrMatrix<Kokkos::complex<double>, std::int64_t>>("complex, int64");
}

}  // namespace Keyfold::test
