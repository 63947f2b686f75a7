#include "support/MultipliersFor.hpp"

namespace Keyfold::test {

std::vector<Multiplier> double_multipliers() {
  return multipliers_for<CsrMatrix<double>>("double, int");
}

}  // namespace Keyfold::test
