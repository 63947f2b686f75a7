#pragma once

// Each file makes a plan for the other to run. The types differ, so that one file alone has the
// code to make each plan, and the other alone the code to run it.

#include "spgemm/host/HostEngine.hpp"
#include "support/Random.hpp"

#include <Keyfold/spgemm/Spgemm.hpp>
#include <Keyfold/spgemm/SpgemmPlan.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstdint>

namespace Keyfold::test {

template <class Value>
using PlanOnHost = SpgemmPlan<HostExec, MatrixOnHost<Value>>;

PlanOnHost<double> plan_for_native(const MatrixOnHost<double>& A, const MatrixOnHost<double>& B,
                                   const SpgemmOptions& options);
PlanOnHost<float> plan_for_baseline(const MatrixOnHost<float>& A, const MatrixOnHost<float>& B,
                                    const SpgemmOptions& options);

/// Checks the plans of `make_plan`, and first products, on rows that are packed, tiled and sorted.
template <class Value>
void check_foreign_plans(PlanOnHost<Value> (*make_plan)(const MatrixOnHost<Value>&,
                                                        const MatrixOnHost<Value>&,
                                                        const SpgemmOptions&)) {
  using Matrix = MatrixOnHost<Value>;
  const HostExec exec;
  for (int seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const std::int64_t columns = seed % 2 == 0 ? 1000 : 2'000'000'000;
    const auto a = with_sevenths<Matrix>(any_matrix(random, 100, 200, 40));
    const auto b =
        with_sevenths<Matrix>(seed % 4 == 0 ? random_matrix(random, 200, columns, {1, 3, 16, 90})
                                            : any_matrix(random, 200, columns, 60));
    const auto expected = serial_product<PlusTimes>(a, b);
    CHECK((entries_of(spgemm(exec, a, b)) == expected));
    for (const SpgemmOptions& options : {SpgemmOptions{}, SpgemmOptions{.reuse_bytes = 0}}) {
      const PlanOnHost<Value> plan = make_plan(a, b, options);
      const Matrix C = plan.make_result(exec);
      plan.numeric(exec, a, b, C);
      CHECK((entries_of(C) == expected));
    }
  }
}

}  // namespace Keyfold::test
