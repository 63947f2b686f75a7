#pragma once

#include <Keyfold/spgemm/detail/host/phases/CountedProduct.hpp>
#include <Keyfold/spgemm/detail/host/reuse/Recording.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>

namespace Keyfold::detail::host {

/// The host engine's SymbolicPhase. A masked product is not recorded.
template <class ExecutionSpace, class Matrix>
class Symbolic {
  using Value = typename Matrix::value_type;
  using Index = typename Matrix::index_type;
  using Offset = typename Matrix::offset_type;
  using Space = typename Matrix::memory_space;

 public:
  template <class Mask>
  Symbolic(const ExecutionSpace& exec, const Matrix& A, const Matrix& B, const Mask& mask,
           const SpgemmOptions& /*options*/, Workspace<Space>& workspace,
           std::optional<int> threads = {})
      : Symbolic(exec, A, B, workspace, hits_of(mask, NoArithmetic<Value>{}, 0),
                 threads.value_or(exec.concurrency())) {}

  [[nodiscard]] const Matrix& result() const { return result_; }
  [[nodiscard]] std::int64_t terms() const { return product_.terms(); }

  [[nodiscard]] auto record(const ExecutionSpace& exec, std::size_t budget) const {
    using Recorded = Recording<Value, Index, Offset, Space>;
    auto recording =
        masked_ ? std::nullopt : Recorded::make(exec, product_.workers(), entries_.data(), budget);
    if (!masked_ && !recording) {
      product_.workers().run(exec, "Keyfold::spgemm::list_columns",
                             ListColumns<Value, Index, Offset>{entries_.data()});
    }
    return recording;
  }

  void numeric(const ExecutionSpace& exec, const auto& values) const {
    const Index* entries = entries_.data();
    masked_ ? product_.sum_masked(exec, entries, values) : product_.fill(exec, entries, values);
  }

 private:
  template <class Hits>
  Symbolic(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
           Workspace<Space>& workspace, Hits hits, int threads)
      : masked_(is_mask<Hits>),
        product_(exec, A, B, hits, workspace, threads),
        entries_(allocate<Index, Space>(exec, "Keyfold::spgemm::entries", product_.nnz())),
        result_(WithoutValues{}, A.rows(), B.columns(), product_.row_map(), entries_) {
    if constexpr (is_mask<Hits>) product_.list_masked(exec, hits, entries_.data(), nullptr);
  }

  bool masked_;
  CountedProduct<ExecutionSpace, Matrix> product_;
  Kokkos::View<Index*, Space> entries_;
  Matrix result_;
};

}  // namespace Keyfold::detail::host
