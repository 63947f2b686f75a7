#pragma once

#include <Keyfold/sparse/detail/Identity.hpp>
#include <Keyfold/sparse/detail/Union.hpp>
#include <Keyfold/spgemm/Spgemm.hpp>
#include <Keyfold/spgemm/SpgemmPlan.hpp>
#include <Keyfold/spgemm/detail/RoundedProduct.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <stdexcept>

// The operands of a sum: their order, and their values.

namespace Keyfold::detail {

template <SparseMatrix Matrix>
void check_same_shape(const Matrix& A, const Matrix& B) {
  if (A.rows() != B.rows() || A.columns() != B.columns()) {
    throw std::invalid_argument("Keyfold::add: A is " + extents_of(A).shape() + ", but B is " +
                                extents_of(B).shape());
  }
}

/// Checks `M`, and gives it sorted rows with no repeated column.
template <class ExecutionSpace, SparseMatrix Matrix>
Matrix sorted(const ExecutionSpace& exec, const char* subject, const Matrix& M) {
  return check_pattern(exec, subject, M).sorted()
             ? M
             : spgemm(exec, identity<Matrix>(exec, M.rows()), M);
}

/// Likewise for a plan.
template <class ExecutionSpace, SparseMatrix Matrix>
class PlannedSort {
 public:
  PlannedSort(const ExecutionSpace& exec, const char* subject, const Matrix& M) {
    if (!check_pattern(exec, subject, M).sorted()) {
      identity_ = identity<Matrix>(exec, M.rows());
      sorted_ = plan_.emplace(exec, identity_, M).make_result(exec);
    }
  }

  [[nodiscard]] const Matrix& pattern(const Matrix& M) const { return plan_ ? sorted_ : M; }

  [[nodiscard]] const auto* values(const ExecutionSpace& exec, const Matrix& M) const {
    if (plan_) {
      plan_->numeric(exec, identity_, M, sorted_);
    }
    return pattern(M).values().data();
  }

  [[nodiscard]] std::size_t bytes() const {
    const std::size_t rows = identity_.rows();
    return plan_ ? plan_->bytes() + matrix_bytes<Matrix>(2 * rows, rows + sorted_.nnz()) : 0;
  }

 private:
  Matrix identity_;
  std::optional<SpgemmPlan<ExecutionSpace, Matrix>> plan_;
  Matrix sorted_;
};

template <class Value>
struct AddValues {
  Value alpha;
  Value beta;
  const Value* a;
  const Value* b;
  Value* c;

  template <class Offset>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t place, Sources<Offset> from) const {
    c[place] = (from.in_a ? rounded_product(PlusTimes{}, alpha, a[from.a]) : Value{}) +
               (from.in_b ? rounded_product(PlusTimes{}, beta, b[from.b]) : Value{});
  }
};

/// Sources as a plan keeps them.
template <class Offset>
struct alignas(2 * sizeof(Offset)) Origins {
  static constexpr Offset none = std::numeric_limits<Offset>::max();

  Offset a;
  Offset b;

  struct Record {
    Origins* origins;

    KOKKOS_FUNCTION void operator()(std::int64_t place, Sources<Offset> from) const {
      origins[place] = {from.in_a ? from.a : Offset{none}, from.in_b ? from.b : Offset{none}};
    }
  };

  template <class Value>
  struct Replay {
    const Origins* origins;
    AddValues<Value> values;

    KOKKOS_FUNCTION void operator()(std::int64_t place) const {
      const Origins from = origins[place];
      values(place, Sources<Offset>{from.a, from.b, from.a != none, from.b != none});
    }
  };
};

}  // namespace Keyfold::detail
