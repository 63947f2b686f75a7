#pragma once

#include <Keyfold/sparse/detail/Identity.hpp>
#include <Keyfold/sparse/detail/NewArrays.hpp>
#include <Keyfold/sparse/detail/add/Union.hpp>
#include <Keyfold/spgemm/detail/add/Addends.hpp>
#include <Keyfold/spgemm/detail/front/ProductSteps.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>

namespace Keyfold::detail {

/// A plan's operand with sorted rows and no repeated column: a copy, unless it has those already.
template <class ExecutionSpace, SparseMatrix Matrix>
class PlannedSort {
  using Value = typename Matrix::value_type;

 public:
  PlannedSort(const ExecutionSpace& exec, const char* subject, const Matrix& M,
              const SpgemmOptions& options) {
    if (!check_pattern(exec, subject, M).sorted()) {
      identity_ = identity<Matrix>(exec, M.rows());
      sorted_ = with_values(exec, "Keyfold::AddPlan::sorted",
                            product_.emplace(exec, identity_, M, NoMask{}, options).result());
    }
  }

  [[nodiscard]] const Matrix& pattern(const Matrix& M) const { return product_ ? sorted_ : M; }
  [[nodiscard]] bool has_scratch() const { return product_.has_value(); }

  [[nodiscard]] const Value* values(const ExecutionSpace& exec, const Value* given) const {
    if (!product_) return given;
    product_->numeric(exec, identity_.values().data(), given, sorted_.values().data());
    return sorted_.values().data();
  }

  [[nodiscard]] std::size_t bytes() const {
    const std::size_t rows = identity_.rows();
    return product_ ? product_->bytes() + matrix_bytes<Matrix>(2 * rows, rows + sorted_.nnz()) : 0;
  }

 private:
  Matrix identity_;
  std::optional<ProductSteps<ExecutionSpace, Matrix>> product_;
  Matrix sorted_;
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

/// The work of an AddPlan.
template <class ExecutionSpace, SparseMatrix Matrix>
class AddSteps {
  using Value = typename Matrix::value_type;
  using Origin = Origins<typename Matrix::offset_type>;

 public:
  AddSteps(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
           const SpgemmOptions& options)
      : sort_a_(exec, "Keyfold::add: A", A, options), sort_b_(exec, "Keyfold::add: B", B, options) {
    check_same_shape(A, B);
    const Union both(exec, sort_a_.pattern(A), sort_b_.pattern(B));
    origins_ = allocate<Origin, typename Matrix::memory_space>(exec, "Keyfold::AddPlan::origins",
                                                               both.entries.size());
    both.fill(exec, typename Origin::Record{origins_.data()});
    result_ = Matrix(WithoutValues{}, A.rows(), A.columns(), both.row_map, both.entries);
  }

  [[nodiscard]] const Matrix& result() const { return result_; }
  [[nodiscard]] bool has_scratch() const { return sort_a_.has_scratch() || sort_b_.has_scratch(); }

  [[nodiscard]] std::size_t bytes() const {
    return (origins_.size() * sizeof(Origin)) + sort_a_.bytes() + sort_b_.bytes();
  }

  void numeric(const ExecutionSpace& exec, AddValues<Value> values) const {
    values.a = sort_a_.values(exec, values.a);
    values.b = sort_b_.values(exec, values.b);
    Kokkos::parallel_for("Keyfold::AddPlan::numeric", range(exec, origins_.size()),
                         typename Origin::template Replay<Value>{origins_.data(), values});
  }

 private:
  PlannedSort<ExecutionSpace, Matrix> sort_a_;
  PlannedSort<ExecutionSpace, Matrix> sort_b_;
  Kokkos::View<Origin*, typename Matrix::memory_space> origins_;
  Matrix result_;
};

}  // namespace Keyfold::detail
