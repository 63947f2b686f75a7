#pragma once

#include "support/Multipliers.hpp"
#include "support/OnDevice.hpp"

#include <Keyfold/spgemm/detail/Engine.hpp>
#include <Keyfold/spgemm/detail/team/TeamEngine.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <limits>
#include <string>
#include <vector>

namespace Keyfold::test {

template <class Engine, class Matrix>
struct EngineMultiplier {
  using Value = typename Matrix::value_type;
  static constexpr bool is_team = std::same_as<Engine, detail::TeamEngine<Exec, Matrix>>;

  /// Complex values get both parts, in a ratio that the product must keep.
  static Value factor(double real, [[maybe_unused]] double imaginary) {
    if constexpr (std::floating_point<Value>) {
      return static_cast<Value>(real);
    } else {
      return {real, imaginary};
    }
  }

  static Listing once(const Listing& A, const Listing& B) {
    Workspace<Memory> workspace;
    const auto a = on_device<Matrix>(A, factor(1, 2));
    const auto b = on_device<Matrix>(B, factor(3, 1));
    return listing_of(
        Engine::template multiply<PlusTimes>(Exec{}, a, b, detail::NoMask{}, {}, workspace),
        factor(1, 2) * factor(3, 1));
  }

  static Listing planned(const Listing& A, const Listing& B, const SpgemmOptions& options) {
    const Exec exec;
    const typename Engine::Plan plan(exec, on_device<Matrix>(A), on_device<Matrix>(B),
                                     detail::NoMask{},
                                     is_team ? for_team_engine(options) : options);
    const Matrix C(A.rows, B.columns, plan.row_map(), plan.entries(),
                   typename Matrix::values_type("C", plan.entries().size()));
    const auto b = on_device<Matrix>(B, factor(3, 1));
    for (const Value scale : {factor(5, 0), factor(1, 2)}) {
      const auto a = on_device<Matrix>(A, scale);
      plan.template numeric<PlusTimes>(exec, a.values().data(), b.values().data(),
                                       C.values().data());
      exec.fence();
    }
    return listing_of(C, factor(1, 2) * factor(3, 1));
  }

  static Multiplier named(const std::string& name) {
    return {name, std::numeric_limits<typename Matrix::index_type>::max(), once, planned};
  }
};

/// The engine that users get and, on a CPU, the GPU's too, with lane groups of one.
template <class Matrix>
std::vector<Multiplier> multipliers_for(const std::string& types) {
  using Default = detail::Engine<Exec, Matrix>;
  using Team = detail::TeamEngine<Exec, Matrix>;
  std::vector multipliers{EngineMultiplier<Team, Matrix>::named("team engine, " + types)};
  if constexpr (!std::same_as<Default, Team>) {
    multipliers.push_back(EngineMultiplier<Default, Matrix>::named("host engine, " + types));
  }
  return multipliers;
}

}  // namespace Keyfold::test
