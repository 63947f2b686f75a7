#pragma once

#include <Keyfold/backend/Allocate.hpp>
#include <Keyfold/spgemm/Options.hpp>
#include <Keyfold/spgemm/Workspace.hpp>
#include <Keyfold/spgemm/detail/Contract.hpp>
#include <Keyfold/spgemm/detail/Operands.hpp>
#include <Keyfold/spgemm/detail/OwnedPatterns.hpp>
#include <Keyfold/spgemm/detail/host/CountedProduct.hpp>
#include <Keyfold/spgemm/detail/host/FillRows.hpp>
#include <Keyfold/spgemm/detail/host/MaskedRows.hpp>
#include <Keyfold/spgemm/detail/host/Recording.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

namespace Keyfold::detail {

/// SpGEMM for CPUs, where one thread takes a whole row. docs/spgemm-cpu.md is the overview.
/// Its sums are always reproducible.
///
/// The work is cut for the instance's concurrency, or for a given number of `threads`.
template <class ExecutionSpace, class Matrix>
class HostEngine {
  using Value = typename Matrix::value_type;
  using Index = typename Matrix::index_type;
  using Offset = typename Matrix::offset_type;
  using MemorySpace = typename Matrix::memory_space;
  using Counted = host::CountedProduct<ExecutionSpace, Matrix>;

 public:
  template <class Semiring, class Mask>
  static Matrix multiply(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                         const Mask& mask, const SpgemmOptions& /*options*/,
                         Workspace<MemorySpace>& workspace, std::optional<int> threads = {}) {
    Arithmetic<Value, Semiring> arithmetic{A.values().data(), B.values().data()};
    auto hits = hits_of(mask, arithmetic, std::min(workspace.limit(), product_bytes(A, B, 0)));
    const Counted product(exec, A, B, hits, workspace, threads.value_or(exec.concurrency()));
    const auto entries = allocate_entries(exec, product);
    const auto values =
        allocate<Value, MemorySpace>(exec, "Keyfold::spgemm::values", product.nnz());
    arithmetic.c = values.data();
    if constexpr (is_mask<Mask>) {
      list_columns(exec, product, hits, entries.data(), values.data());
      if (!hits.gives_values()) sum_masked(exec, product, entries.data(), arithmetic);
    } else {
      fill(exec, product, entries.data(), arithmetic);
    }
    return Matrix(A.rows(), B.columns(), product.row_map(), entries, values);
  }

  static std::size_t count(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                           Workspace<MemorySpace>& workspace) {
    NoMask mask;
    return Counted(exec, A, B, mask, workspace, exec.concurrency()).nnz();
  }

  class Plan {
   public:
    template <class Mask>
    Plan(const ExecutionSpace& exec, const Matrix& A, const Matrix& B, const Mask& mask,
         const SpgemmOptions& options, std::optional<int> threads = {})
        : Plan(exec, A, B, options, hits_of(mask, NoArithmetic<Value>{}, 0),
               threads.value_or(exec.concurrency())) {}

    [[nodiscard]] const auto& row_map() const { return product_.row_map(); }
    [[nodiscard]] const auto& entries() const { return entries_; }
    [[nodiscard]] std::int64_t products() const { return product_.products(); }

    [[nodiscard]] static bool has_scratch() { return true; }

    [[nodiscard]] std::size_t bytes() const {
      return patterns_.bytes() + workspace_.bytes() + (recording_ ? recording_->bytes() : 0);
    }

    static bool read_a_through(const ExecutionSpace& /*exec*/, const Offset* /*origins*/) {
      return false;
    }

    template <class Semiring>
    void numeric(const ExecutionSpace& exec, const Value* a, const Value* b, Value* c) const {
      const Arithmetic<Value, Semiring> values{a, b, c};
      const Index* entries = entries_.data();
      if (recording_) {
        recording_->replay(exec, product_.crew(), entries, values);
      } else if (product_.masked()) {
        sum_masked(exec, product_, entries, values);
      } else {
        fill(exec, product_, entries, values);
      }
    }

   private:
    template <class Hits>
    Plan(const ExecutionSpace& exec, const Matrix& A, const Matrix& B, const SpgemmOptions& options,
         Hits hits, int threads)
        : patterns_(exec, A, B),
          workspace_(options.workspace_bytes),
          product_(exec, A, B, hits, workspace_, threads),
          entries_(allocate_entries(exec, product_)) {
      if constexpr (is_mask<Hits>) {
        list_columns(exec, product_, hits, entries_.data(), nullptr);
      } else if (recording_.emplace(exec, product_.crew()).bytes() <=
                 reuse_budget(options, A, B, product_.nnz())) {
        recording_->record(exec, product_.crew(), entries_.data());
      } else {
        recording_.reset();
        product_.crew().run(exec, "Keyfold::spgemm::list_columns",
                            host::ListColumns<Value, Index, Offset>{entries_.data()});
      }
      product_.read_from(patterns_.operands());
    }

    OwnedPatterns<Matrix> patterns_;
    Workspace<MemorySpace> workspace_;
    Counted product_;
    Kokkos::View<Index*, MemorySpace> entries_;
    std::optional<host::Recording<Value, Index, Offset, MemorySpace>> recording_;
  };

 private:
  static auto allocate_entries(const ExecutionSpace& exec, const Counted& product) {
    return allocate<Index, MemorySpace>(exec, "Keyfold::spgemm::entries", product.nnz());
  }

  template <class Math>
  static NoMask hits_of(NoMask mask, const Math& /*values*/, std::size_t /*room*/) {
    return mask;
  }

  /// It keeps sums if those take a small part of `room`.
  template <class Math>
  static host::MaskHits<Index, Offset, Math> hits_of(const MaskPattern<Index, Offset>& mask,
                                                     const Math& values, std::size_t room) {
    const bool fit =
        std::cmp_less(mask.pattern.nnz, room / host::mask_sum_fraction / sizeof(Value));
    return {mask, values, fit && !mask.complemented};
  }

  template <class Math>
  static void list_columns(const ExecutionSpace& exec, const Counted& product,
                           const host::MaskHits<Index, Offset, Math>& hits, Index* entries,
                           Value* values) {
    product.crew().run(exec, "Keyfold::spgemm::list_masked_columns",
                       host::ListMaskedColumns<Index, Offset, Math>{hits, entries, values});
  }

  /// Writes the values, and the `entries` unless those are const.
  template <class Column, class Semiring>
  static void fill(const ExecutionSpace& exec, const Counted& product, Column* entries,
                   const Arithmetic<Value, Semiring>& values) {
    product.crew().run(exec, "Keyfold::spgemm::fill_rows",
                       host::FillRows<Value, Column, Offset, Semiring>{entries, values});
  }

  template <class Semiring>
  static void sum_masked(const ExecutionSpace& exec, const Counted& product, const Index* entries,
                         const Arithmetic<Value, Semiring>& values) {
    product.crew().run(exec, "Keyfold::spgemm::sum_masked_rows",
                       host::SumMaskedRows<Value, Index, Offset, Semiring>{entries, values});
  }
};

}  // namespace Keyfold::detail
