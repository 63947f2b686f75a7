#include "../Contender.hpp"
#include "../KeyfoldMatrix.hpp"

#include <Keyfold/spgemm/Spgemm.hpp>
#include <Keyfold/spgemm/SpgemmPlan.hpp>

#include <utility>

namespace bench {
namespace {

using Plan = decltype(Keyfold::SpgemmPlan(
    std::declval<ExecutionSpace>(), std::declval<KeyfoldMatrix>(), std::declval<KeyfoldMatrix>()));

/// What every phase keeps.
struct Product : Contender {
  Product(const Csr& A, const Csr& B) : a(wrap(A)), b(wrap(B)) {}

  Csr result() override { return borrow(c); }

  ExecutionSpace exec;
  KeyfoldMatrix a;
  KeyfoldMatrix b;
  KeyfoldMatrix c;
};

struct First : Product {
  using Product::Product;

  void run() override { c = Keyfold::spgemm(exec, a, b); }
  void discard() override { c = {}; }
};

struct Planning : Product {
  using Product::Product;

  void run() override { plan = std::make_unique<Plan>(exec, a, b); }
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

struct Reuse : Product {
  Reuse(const Csr& A, const Csr& B) : Product(A, B), plan(exec, a, b) {
    c = plan.make_result(exec);
  }

  void run() override { plan.numeric(exec, a, b, c); }

  Plan plan;
};

}  // namespace

std::vector<Method> keyfold_methods() {
  return {{"keyfold", Phase::first, prepare<First>},
          {"keyfold", Phase::plan, prepare<Planning>},
          {"keyfold", Phase::reuse, prepare<Reuse>}};
}

}  // namespace bench
