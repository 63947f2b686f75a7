#pragma once

#include <Keyfold/core/Footprint.hpp>
#include <Keyfold/spgemm/Jacobi.hpp>
#include <Keyfold/spgemm/SpgemmPlan.hpp>

#include <Kokkos_Core.hpp>

#include <initializer_list>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

namespace Keyfold::kk {

/// One product, from its symbolic phase on. Most are computed once, so it records for reuse only
/// when asked for values a second time.
///
/// Kokkos Kernels' symbolic phase fixes only C's row map. So its callers may sort the rows of A or
/// B afterwards, or bring new arrays for C, and each numeric call here gives them C's columns too.
template <class ExecutionSpace, SparseMatrix Matrix>
  requires ExecutionSpaceFor<ExecutionSpace, Matrix>
class SpgemmState {
 public:
  /// @cond
  SpgemmState(ExecutionSpace exec, const SpgemmOptions& options)
      : exec_(std::move(exec)), options_(options) {}
  /// @endcond

  /// The number of entries in C, or 0 before the symbolic phase.
  [[nodiscard]] typename Matrix::offset_type get_c_nnz() const { return plan_ ? plan_->nnz() : 0; }

  /// Whether spgemm_symbolic has planned a product.
  [[nodiscard]] bool is_symbolic_called() const { return plan_.has_value(); }

  /// Whether a numeric or Jacobi call has succeeded since the last symbolic phase.
  [[nodiscard]] bool is_numeric_called() const { return runs_ > 0; }

  /// Accepted and ignored, since C's rows are always sorted.
  void set_sort_option(int /*ignored*/) {}

  // The rest is for Keyfold's own use.

  /// @cond
  [[nodiscard]] const ExecutionSpace& exec() const { return exec_; }

  const auto& symbolic(const Matrix& A, bool transpose_a, const Matrix& B, bool transpose_b) {
    options_.op_a = transpose_if(transpose_a);
    options_.op_b = transpose_if(transpose_b);
    exec_.fence("Keyfold::kk::replace_plan");
    jacobi_.reset();
    runs_ = 0;
    return plan_.emplace(exec_, A, B, options_for_run());
  }

  /// Throws unless `symbolic` has been called, with these flags.
  void check_ready(bool transpose_a, bool transpose_b) const {
    if (!plan_) throw std::invalid_argument("Keyfold::kk: call spgemm_symbolic first");
    if (options_.op_a != transpose_if(transpose_a) || options_.op_b != transpose_if(transpose_b)) {
      throw std::invalid_argument("Keyfold::kk: the transpose flags are not spgemm_symbolic's");
    }
  }

  /// C's entries are writable.
  void numeric(const Matrix& A, const Matrix& B, const Matrix& C) { compute(plan_, "", A, B, C); }

  void jacobi(const Matrix& A, const Matrix& B, Coefficient<typename Matrix::value_type> omega,
              const DiagonalFor<Matrix>& inverse_diagonal, const Matrix& C) {
    compute(jacobi_,
            ". If the Jacobi product has entries that A·B lacks, store A's diagonal, or use "
            "Keyfold::jacobi",
            A, B, C, omega, inverse_diagonal);
  }
  /// @endcond

 private:
  [[nodiscard]] SpgemmOptions options_for_run() const {
    SpgemmOptions options = options_;
    if (runs_ == 0) options.reuse_bytes = 0;
    return options;
  }

  /// Sets C's values, and its columns unless they are right. It makes `plan` anew if that does not
  /// fit A and B. `extra` are the further arguments of its `numeric`.
  template <class Plan, class... Extra>
  void compute(std::optional<Plan>& plan, const char* hint, const Matrix& A, const Matrix& B,
               const Matrix& C, const Extra&... extra) {
    const auto runs = [&](const Plan& which, const typename Matrix::entries_type& entries) {
      if (which.nnz() != C.values().size()) return false;
      try {
        which.numeric(exec_, A, B, extra...,
                      Matrix(C.rows(), C.columns(), C.row_map(), entries, C.values()));
        return true;
      } catch (const PatternError&) {
        return false;
      }
    };
    if (runs_ == reused && plan && runs(*plan, C.entries())) return;

    check_columns_apart(A, B, C);
    if (runs_ == 1 || !plan || !runs(*plan, plan->entries())) {
      const Plan next(exec_, A, B, options_for_run());
      if (!runs(next, next.entries())) {
        throw PatternError(
            std::string("Keyfold::kk: C's shape, size or row map is not that of the product; pass "
                        "the C of spgemm_symbolic, and call that again if A's or B's pattern has "
                        "changed") +
            hint);
      }
      plan = next;
    }
    Kokkos::deep_copy(exec_, C.writable_entries(), plan->entries());
    runs_ = runs_ == 0 ? 1 : reused;
  }

  static void check_columns_apart(const Matrix& A, const Matrix& B, const Matrix& C) {
    for (const Matrix* operand : {&A, &B}) {
      if (Keyfold::detail::share_memory(C.entries(), operand->entries())) {
        throw std::invalid_argument(
            "Keyfold::kk: C's entries overlap A's or B's, and a result cannot be formed in place");
      }
    }
  }

  static constexpr int reused = 2;

  ExecutionSpace exec_;
  SpgemmOptions options_;
  std::optional<SpgemmPlan<ExecutionSpace, Matrix>> plan_;
  std::optional<JacobiPlan<ExecutionSpace, Matrix>> jacobi_;
  int runs_ = 0;  ///< of the numeric phase, up to `reused`
};

}  // namespace Keyfold::kk
