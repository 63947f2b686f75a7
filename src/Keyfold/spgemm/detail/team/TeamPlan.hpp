#pragma once

#include <Keyfold/backend/Allocate.hpp>
#include <Keyfold/spgemm/Options.hpp>
#include <Keyfold/spgemm/Workspace.hpp>
#include <Keyfold/spgemm/detail/Contract.hpp>
#include <Keyfold/spgemm/detail/OwnedPatterns.hpp>
#include <Keyfold/spgemm/detail/team/CountedProduct.hpp>
#include <Keyfold/spgemm/detail/team/MaskedProduct.hpp>
#include <Keyfold/spgemm/detail/team/Replay.hpp>
#include <Keyfold/spgemm/detail/team/SumInOrder.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>

namespace Keyfold::detail::team {

/// The team engine's plan. It replays a recording if it can have one. Otherwise it keeps the
/// patterns, and fills the counted rows again or, under a mask, adds straight into C's entries.
template <class ExecutionSpace, class Matrix>
class TeamPlan {
  using Index = typename Matrix::index_type;
  using Offset = typename Matrix::offset_type;
  using Value = typename Matrix::value_type;
  using MemorySpace = typename Matrix::memory_space;

 public:
  template <class Mask>
  TeamPlan(const ExecutionSpace& exec, const Matrix& A, const Matrix& B, const Mask& mask,
           const SpgemmOptions& options)
      : in_order_(options.reproducible),
        products_(exec, {pattern_of(A), pattern_of(B)}),
        workspace_(options.workspace_bytes) {
    find_pattern(exec, A, B, mask);
    c_ = {A.rows(), B.columns(), static_cast<Offset>(entries_.size()), row_map_.data(),
          entries_.data()};

    using Recorded = Replay<ExecutionSpace, Matrix>;
    const std::size_t budget = reuse_budget(options, A, B, entries_.size());
    if (!in_order_ && Recorded::bytes_to_record(c_) <= workspace_.limit() - workspace_.bytes() &&
        (is_mask<Mask> || Recorded::least_bytes(products_.count) <= budget)) {
      replay_ = Recorded::record(exec, products_, c_, budget);
    }
    if (!replay_) {
      products_.operands = patterns_.emplace(exec, A, B).operands();
    }
    exec.fence("Keyfold::SpgemmPlan::symbolic");
    if (counted_ && !replay_ && !in_order_) {
      counted_->read_from(products_.operands);
    } else {
      counted_.reset();
      workspace_ = {};
    }
  }

  [[nodiscard]] const auto& row_map() const { return row_map_; }
  [[nodiscard]] const auto& entries() const { return entries_; }
  [[nodiscard]] std::int64_t products() const { return products_.count; }

  [[nodiscard]] bool has_scratch() const { return counted_.has_value(); }

  [[nodiscard]] std::size_t bytes() const {
    return (replay_ ? replay_->bytes() : 0) + (patterns_ ? patterns_->bytes() : 0) +
           workspace_.bytes();
  }

  bool read_a_through(const ExecutionSpace& exec, const Offset* origins) {
    if (replay_) {
      replay_->read_a_through(exec, origins);
    }
    return replay_.has_value();
  }

  template <class Semiring>
  void numeric(const ExecutionSpace& exec, const Value* a, const Value* b, Value* c) const {
    using Math = Arithmetic<Value, Semiring>;
    const Math values{a, b, c};
    if (replay_) {
      replay_->run(exec, values);
    } else if (counted_) {
      counted_->fill(exec, nullptr, values);
    } else if (in_order_) {
      SumInOrder<Index, Offset, Math>{products_.operands, b_is_sorted_, c_, values}.run(
          exec, products_.device);
    } else {
      add_products(exec, products_, c_, values);
    }
  }

 private:
  void find_pattern(const ExecutionSpace& exec, const Matrix& A, const Matrix& B, NoMask /*mask*/) {
    const auto& product = counted_.emplace(exec, A, B, workspace_);
    b_is_sorted_ = product.b_is_sorted();
    products_.count_all(exec);
    row_map_ = product.row_map();
    entries_ = allocate<Index, MemorySpace>(exec, "Keyfold::spgemm::entries", product.nnz());
    product.fill(exec, entries_.data(), NoArithmetic<Value>{});
  }

  void find_pattern(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                    const MaskPattern<Index, Offset>& mask) {
    b_is_sorted_ = check_operands(exec, A, B).sorted();
    products_.count_all(exec);
    const MaskedProduct kept(exec, A, B, mask, products_, NoArithmetic<Value>{}, workspace_);
    row_map_ = kept.row_map;
    entries_ = kept.entries;
  }

  bool in_order_;
  bool b_is_sorted_ = false;
  AllProducts<ExecutionSpace, Index, Offset> products_;
  Workspace<MemorySpace> workspace_;
  Kokkos::View<Offset*, MemorySpace> row_map_;
  Kokkos::View<Index*, MemorySpace> entries_;
  Pattern<Index, Offset> c_;
  std::optional<Replay<ExecutionSpace, Matrix>> replay_;
  std::optional<OwnedPatterns<Matrix>> patterns_;
  std::optional<CountedProduct<ExecutionSpace, Matrix>> counted_;
};

}  // namespace Keyfold::detail::team
