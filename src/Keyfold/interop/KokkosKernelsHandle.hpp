#pragma once

#include <Keyfold/interop/KokkosKernelsState.hpp>

#include <KokkosSparse_spgemm_handle.hpp>

#include <concepts>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

namespace Keyfold::kk {

using KokkosSparse::SPGEMM_DEBUG;
using KokkosSparse::SPGEMM_DEFAULT;
using KokkosSparse::SPGEMM_KK;
using KokkosSparse::SPGEMM_KK_DENSE;
using KokkosSparse::SPGEMM_KK_LP;
using KokkosSparse::SPGEMM_KK_MEMORY;
using KokkosSparse::SPGEMM_KK_SPEED;
using KokkosSparse::SPGEMM_SERIAL;
using KokkosSparse::SPGEMMAlgorithm;
using KokkosSparse::StringToSPGEMMAlgorithm;

/// Takes the place of KokkosKernelsHandle in SpGEMM calls, with the same parameters. A copy shares
/// the product that the original has at the time, and a move is a copy.
template <class Size, class Ordinal, class Scalar, class ExecutionSpace, class TemporarySpace,
          class PersistentSpace = TemporarySpace>
  requires IndexType<std::remove_const_t<Size>> && IndexType<std::remove_const_t<Ordinal>>
class KernelHandle {  // NOLINT(*-special-member-functions): a moved-from instance cannot fence
 public:
  /// The template's arguments, under the names that KokkosKernelsHandle gives them.
  /// @{
  using size_type = std::remove_const_t<Size>;
  using nnz_lno_t = std::remove_const_t<Ordinal>;
  using nnz_scalar_t = std::remove_const_t<Scalar>;
  using const_size_type = const size_type;
  using const_nnz_lno_t = const nnz_lno_t;
  using const_nnz_scalar_t = const nnz_scalar_t;
  using HandleExecSpace = typename ExecutionSpace::execution_space;
  using HandleTempMemorySpace = typename TemporarySpace::memory_space;
  using HandlePersistentMemorySpace = typename PersistentSpace::memory_space;
  /// @}

  /// The CsrMatrix that the handle multiplies, and the Views of an operand.
  /// @{
  using matrix_type = CsrMatrix<nnz_scalar_t, nnz_lno_t, HandlePersistentMemorySpace, size_type>;
  using row_map_type = typename matrix_type::row_map_type;
  using entries_type = typename matrix_type::entries_type;
  using values_type = typename matrix_type::const_values_type;
  /// @}

  /// What get_spgemm_handle() points to.
  using SPGEMMHandleType = SpgemmState<HandleExecSpace, matrix_type>;

  /// All work runs on `exec`. The calls' flags take the place of `op_a` and `op_b`.
  explicit KernelHandle(HandleExecSpace exec = {}, const SpgemmOptions& options = {})
      : exec_(std::move(exec)), options_(options) {}

  /// A copy shares the original's current product, and keeps it alive.
  /// @{
  KernelHandle(const KernelHandle&) = default;
  KernelHandle& operator=(const KernelHandle&) = default;
  /// @}

  /// From a handle whose parameters differ in `const` alone.
  template <class... Parameters>
    requires std::same_as<typename KernelHandle<Parameters...>::SPGEMMHandleType, SPGEMMHandleType>
  KernelHandle(const KernelHandle<Parameters...>& other)  // NOLINT(*-explicit-*): as the original
      : exec_(other.exec_), options_(other.options_), state_(other.state_) {}

  /// Starts a new product, in place of any earlier one. The arguments are ignored: Keyfold picks
  /// the algorithm, finds out whether the inputs are sorted, and always sorts C.
  void create_spgemm_handle(SPGEMMAlgorithm /*algorithm*/ = SPGEMM_DEFAULT,
                            bool /*input_sorted*/ = false, bool /*result_sorted*/ = true) {
    destroy_spgemm_handle();
    state_ = std::make_shared<SPGEMMHandleType>(exec_, options_);
  }

  /// Waits for the instance, and lets go of the product. Its memory is freed unless a copy of the
  /// handle shares it.
  void destroy_spgemm_handle() {
    exec_.fence("Keyfold::kk::destroy_spgemm_handle");
    state_.reset();
  }

  /// The current product, or null before create_spgemm_handle and after destroy_spgemm_handle.
  [[nodiscard]] SPGEMMHandleType* get_spgemm_handle() { return state_.get(); }

  /// Accepted and ignored, since Keyfold picks its own launches and prints nothing.
  /// @{
  void set_team_work_size(int /*ignored*/) {}
  void set_suggested_team_size(int /*ignored*/) {}
  void set_suggested_vector_size(int /*ignored*/) {}
  void set_shmem_size(std::size_t /*ignored*/) {}
  void set_dynamic_scheduling(bool /*ignored*/) {}
  void set_verbose(bool /*ignored*/) {}
  /// @}

 private:
  template <class OtherSize, class OtherOrdinal, class, class, class, class>
    requires IndexType<std::remove_const_t<OtherSize>> &&
             IndexType<std::remove_const_t<OtherOrdinal>>
  friend class KernelHandle;

  HandleExecSpace exec_;
  SpgemmOptions options_;
  std::shared_ptr<SPGEMMHandleType> state_;
};

/// Any KernelHandle.
template <class T>
concept HandleType = requires(T handle) {
  typename T::matrix_type;
  handle.get_spgemm_handle();
};

}  // namespace Keyfold::kk
