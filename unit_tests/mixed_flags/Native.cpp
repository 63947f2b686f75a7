#include "mixed_flags/Products.hpp"

namespace Keyfold::test {

PlanOnHost<double> plan_for_native(const MatrixOnHost<double>& A, const MatrixOnHost<double>& B,
                                   const SpgemmOptions& options) {
  return {HostExec{}, A, B, options};
}

TEST_CASE("a file for this processor runs the plans of one for any x86-64", "[spgemm][host]") {
  check_foreign_plans(plan_for_baseline);
}

}  // namespace Keyfold::test
