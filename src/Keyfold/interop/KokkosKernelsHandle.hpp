#pragma once

#include <Keyfold/spgemm/Jacobi.hpp>
#include <Keyfold/spgemm/SpgemmPlan.hpp>

#include <KokkosSparse_spgemm_handle.hpp>
#include <Kokkos_Core.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

namespace Keyfold::kk {

using KokkosSparse::SPGEMM_DEFAULT;
using KokkosSparse::SPGEMM_KK;
using KokkosSparse::SPGEMM_KK_DENSE;
using KokkosSparse::SPGEMM_KK_LP;
using KokkosSparse::SPGEMM_KK_MEMORY;
using KokkosSparse::SPGEMM_KK_SPEED;
using KokkosSparse::SPGEMM_SERIAL;
using KokkosSparse::SPGEMMAlgorithm;
using KokkosSparse::StringToSPGEMMAlgorithm;

/// One product, from its symbolic phase on. Most are computed once, so it records for reuse only
/// when asked for values a second time.
template <class ExecutionSpace, SparseMatrix Matrix>
  requires ExecutionSpaceFor<ExecutionSpace, Matrix>
class SpgemmState {
 public:
  SpgemmState(ExecutionSpace exec, const SpgemmOptions& options)
      : exec_(std::move(exec)), options_(options) {}

  [[nodiscard]] typename Matrix::offset_type get_c_nnz() const { return plan_ ? plan_->nnz() : 0; }
  [[nodiscard]] bool is_symbolic_called() const { return plan_.has_value(); }
  [[nodiscard]] bool is_numeric_called() const { return runs_ > 0; }

  // The rest is for Keyfold's own use.

  [[nodiscard]] const ExecutionSpace& exec() const { return exec_; }

  const auto& symbolic(const Matrix& A, bool transpose_a, const Matrix& B, bool transpose_b) {
    options_.op_a = transpose_if(transpose_a);
    options_.op_b = transpose_if(transpose_b);
    exec_.fence("Keyfold::kk::replace_plan");
    jacobi_.reset();
    runs_ = 0;
    return plan_.emplace(exec_, A, B, options_for_run());
  }

  /// The plan, for a call with these flags.
  [[nodiscard]] const auto& plan(bool transpose_a, bool transpose_b) const {
    if (!plan_) {
      throw std::invalid_argument("Keyfold::kk: call spgemm_symbolic first");
    }
    if (options_.op_a != transpose_if(transpose_a) || options_.op_b != transpose_if(transpose_b)) {
      throw std::invalid_argument("Keyfold::kk: the transpose flags are not spgemm_symbolic's");
    }
    return *plan_;
  }

  void numeric(const Matrix& A, const Matrix& B, const Matrix& C) {
    if (runs_ == 1) {
      replace(plan_, A, B, "A's or B's pattern has changed since spgemm_symbolic");
    }
    plan_->numeric(exec_, A, B, C);  // NOLINT(bugprone-unchecked-optional-access): plan() checked
    count_run();
  }

  struct Smoothing {
    typename Matrix::value_type omega;
    DiagonalFor<Matrix> inverse_diagonal;
  };

  void jacobi(const Matrix& A, const Matrix& B, const Smoothing& smoothing, const Matrix& C) {
    if (!jacobi_ || runs_ == 1) {
      replace(jacobi_, A, B,
              "the Jacobi product has entries that A·B lacks; store A's diagonal, or use "
              "Keyfold::jacobi");
    }
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): replace() sets it
    jacobi_->numeric(exec_, A, B, smoothing.omega, smoothing.inverse_diagonal, C);
    count_run();
  }

 private:
  void count_run() { runs_ = runs_ == 0 ? 1 : 2; }

  [[nodiscard]] SpgemmOptions options_for_run() const {
    SpgemmOptions options = options_;
    if (runs_ == 0) {
      options.reuse_bytes = 0;
    }
    return options;
  }

  template <class Plan>
  void replace(std::optional<Plan>& plan, const Matrix& A, const Matrix& B, const char* otherwise) {
    Plan next(exec_, A, B, options_for_run());
    if (next.nnz() != static_cast<std::size_t>(get_c_nnz())) {
      throw std::invalid_argument(std::string("Keyfold::kk: ") + otherwise);
    }
    plan.emplace(std::move(next));
  }

  ExecutionSpace exec_;
  SpgemmOptions options_;
  std::optional<SpgemmPlan<ExecutionSpace, Matrix>> plan_;
  std::optional<JacobiPlan<ExecutionSpace, Matrix>> jacobi_;
  int runs_ = 0;  ///< 2 stands for more too
};

/// Takes the place of KokkosKernelsHandle in SpGEMM calls, with the same parameters.
template <class Size, class Ordinal, class Scalar, class ExecutionSpace, class TemporarySpace,
          class PersistentSpace = TemporarySpace>
  requires IndexType<std::remove_const_t<Size>> && IndexType<std::remove_const_t<Ordinal>>
class KernelHandle {
 public:
  using size_type = std::remove_const_t<Size>;
  using nnz_lno_t = std::remove_const_t<Ordinal>;
  using nnz_scalar_t = std::remove_const_t<Scalar>;
  using HandleExecSpace = typename ExecutionSpace::execution_space;
  using matrix_type =
      CsrMatrix<nnz_scalar_t, nnz_lno_t, typename PersistentSpace::memory_space, size_type>;
  using row_map_type = typename matrix_type::row_map_type;
  using entries_type = typename matrix_type::entries_type;
  using values_type = typename matrix_type::values_type::const_type;
  using SPGEMMHandleType = SpgemmState<HandleExecSpace, matrix_type>;

  /// All work runs on `exec`. The calls' flags take the place of `op_a` and `op_b`.
  explicit KernelHandle(HandleExecSpace exec = {}, const SpgemmOptions& options = {})
      : exec_(std::move(exec)), options_(options) {}

  /// Keyfold picks the algorithm.
  void create_spgemm_handle(SPGEMMAlgorithm /*ignored*/ = SPGEMM_DEFAULT) {
    destroy_spgemm_handle();
    state_ = std::make_unique<SPGEMMHandleType>(exec_, options_);
  }

  void destroy_spgemm_handle() {
    exec_.fence("Keyfold::kk::destroy_spgemm_handle");
    state_.reset();
  }

  /// Null before create_spgemm_handle.
  [[nodiscard]] SPGEMMHandleType* get_spgemm_handle() { return state_.get(); }

  // Likewise it picks the launches, and prints nothing.
  void set_team_work_size(int /*ignored*/) {}
  void set_suggested_team_size(int /*ignored*/) {}
  void set_suggested_vector_size(int /*ignored*/) {}
  void set_shmem_size(std::size_t /*ignored*/) {}
  void set_dynamic_scheduling(bool /*ignored*/) {}
  void set_verbose(bool /*ignored*/) {}

 private:
  HandleExecSpace exec_;
  SpgemmOptions options_;
  std::unique_ptr<SPGEMMHandleType> state_;
};

/// Any KernelHandle.
template <class T>
concept HandleType = requires(T handle) {
  typename T::matrix_type;
  handle.get_spgemm_handle();
};

}  // namespace Keyfold::kk
