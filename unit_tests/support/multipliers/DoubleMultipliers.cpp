#include "support/multipliers/MultipliersFor.hpp"

namespace Keyfold::test {

Multiplier double_multiplier() {
  return MultiplierFor<CsrMatrix<double>>::named("double, int");
}

}  // namespace Keyfold::test
