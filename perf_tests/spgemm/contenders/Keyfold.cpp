#include "../Contender.hpp"
#include "../KeyfoldMatrix.hpp"
#include "../KeyfoldOptions.hpp"

#include <Keyfold/sparse/Transpose.hpp>
#include <Keyfold/spgemm/Add.hpp>
#include <Keyfold/spgemm/Galerkin.hpp>
#include <Keyfold/spgemm/Spgemm.hpp>
#include <Keyfold/spgemm/SpgemmPlan.hpp>

#include <memory>

namespace bench {
namespace {

/// What every phase keeps.
struct Matrices : Contender {
  Matrices(const Csr& A, const Csr& B) : a(wrap(A)), b(wrap(B)) {}

  Csr result() override { return borrow(c); }

  ExecutionSpace exec;
  KeyfoldMatrix a;
  KeyfoldMatrix b;
  KeyfoldMatrix c;
};

template <Operation operation>
struct First : Matrices {
  using Matrices::Matrices;

  void run() override {
    if constexpr (operation == Operation::product) {
      c = Keyfold::spgemm(exec, a, b, keyfold_options());
    } else if constexpr (operation == Operation::galerkin) {
      c = Keyfold::galerkin(exec, a, b, keyfold_options());
    } else if constexpr (operation == Operation::masked) {
      c = Keyfold::spgemm(exec, a, b, Keyfold::only_in(a), keyfold_options());
    } else if constexpr (operation == Operation::transpose) {
      c = Keyfold::transpose(exec, a);
    } else {
      c = Keyfold::add(exec, Value(add_factor), a, Value(1), b);
    }
  }
  void discard() override { c = {}; }
};

template <class Plan>
struct Planning : Matrices {
  using Matrices::Matrices;

  void run() override { plan = std::make_unique<Plan>(exec, a, b, keyfold_options()); }
  void discard() override {
    plan.reset();
    c = {};
  }
  Csr result() override {
    c = plan->make_result(exec);
    plan->numeric(exec, a, b, c);
    return borrow(c);
  }

  std::unique_ptr<Plan> plan;
};

template <class Plan, Phase phase>
struct Reuse : Matrices {
  Reuse(const Csr& A, const Csr& B) : Matrices(A, B), plan(exec, a, b, keyfold_options()) {
    c = plan.make_result(exec);  // NOLINT(*-prefer-member-initializer): it is the base's
  }

  void run() override {
    if constexpr (phase == Phase::checked) {
      plan.numeric(exec, a, b, c);
    } else {
      plan.numeric(exec, a.values(), b.values(), c.values());
    }
  }

  Plan plan;
};

}  // namespace

std::vector<Method> keyfold_methods() {
  using ProductPlan = Keyfold::SpgemmPlan<ExecutionSpace, KeyfoldMatrix>;
  using GalerkinPlan = Keyfold::GalerkinPlan<ExecutionSpace, KeyfoldMatrix>;
  using enum Operation;
  return {{product, "keyfold", Phase::first, prepare<First<product>>},
          {product, "keyfold", Phase::plan, prepare<Planning<ProductPlan>>},
          {product, "keyfold", Phase::reuse, prepare<Reuse<ProductPlan, Phase::reuse>>},
          {product, "keyfold", Phase::checked, prepare<Reuse<ProductPlan, Phase::checked>>},
          {galerkin, "keyfold", Phase::first, prepare<First<galerkin>>},
          {galerkin, "keyfold", Phase::plan, prepare<Planning<GalerkinPlan>>},
          {galerkin, "keyfold", Phase::reuse, prepare<Reuse<GalerkinPlan, Phase::reuse>>},
          {galerkin, "keyfold", Phase::checked, prepare<Reuse<GalerkinPlan, Phase::checked>>},
          {masked, "keyfold", Phase::first, prepare<First<masked>>},
          {transpose, "keyfold", Phase::first, prepare<First<transpose>>},
          {add, "keyfold", Phase::first, prepare<First<add>>}};
}

}  // namespace bench
