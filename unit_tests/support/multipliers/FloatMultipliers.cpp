#include "support/multipliers/MultipliersFor.hpp"

#include <cstddef>

namespace Keyfold::test {

Multiplier float_multiplier() {
  return MultiplierFor<CsrMatrix<float, unsigned, Memory, std::size_t>>::named(
      "float, unsigned, size_t");
}

}  // namespace Keyfold::test
