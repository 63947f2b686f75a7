#pragma once

#include "support/OnDevice.hpp"
#include "support/multipliers/Multipliers.hpp"

#include <Keyfold/spgemm/Spgemm.hpp>
#include <Keyfold/spgemm/SpgemmPlan.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <limits>
#include <string>

namespace Keyfold::test {

template <class Matrix>
struct MultiplierFor {
  using Value = typename Matrix::value_type;

  /// Complex values get both parts, in a ratio that the product must keep.
  static Value factor(double real, [[maybe_unused]] double imaginary) {
    if constexpr (std::floating_point<Value>) {
      return static_cast<Value>(real);
    } else {
      return {real, imaginary};
    }
  }

  static Listing once(const Listing& A, const Listing& B) {
    const auto a = on_device<Matrix>(A, factor(1, 2));
    const auto b = on_device<Matrix>(B, factor(3, 1));
    return listing_of(spgemm(Exec{}, a, b), factor(1, 2) * factor(3, 1));
  }

  static Listing planned(const Listing& A, const Listing& B, const SpgemmOptions& options) {
    const Exec exec;
    const SpgemmPlan plan(exec, on_device<Matrix>(A), on_device<Matrix>(B), options);
    const Matrix C = plan.make_result(exec);
    const auto b = on_device<Matrix>(B, factor(3, 1));
    for (const Value scale : {factor(5, 0), factor(1, 2)}) {
      const auto a = on_device<Matrix>(A, scale);
      plan.numeric(exec, a.values(), b.values(), C.values());
      exec.fence();
    }
    return listing_of(C, factor(1, 2) * factor(3, 1));
  }

  static Multiplier named(const std::string& name) {
    return {name, std::numeric_limits<typename Matrix::index_type>::max(), once, planned};
  }
};

}  // namespace Keyfold::test
