#include "support/MultipliersFor.hpp"

#include <cstddef>

namespace Keyfold::test {

std::vector<Multiplier> float_multipliers() {
  return multipliers_for<CsrMatrix<float, unsigned, Memory, std::size_t>>(
      "float, unsigned, size_t");
}

}  // namespace Keyfold::test
