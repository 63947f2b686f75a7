#include "mixed_flags/Products.hpp"

namespace Keyfold::test {

PlanOnHost<float> plan_for_baseline(const MatrixOnHost<float>& A, const MatrixOnHost<float>& B,
                                    const SpgemmOptions& options) {
  return {HostExec{}, A, B, options};
}

TEST_CASE("a file for any x86-64 runs the plans of one for this processor", "[spgemm][host]") {
  check_foreign_plans(plan_for_native);
}

}  // namespace Keyfold::test
