#pragma once

#include <Keyfold/spgemm/detail/team/masked/MaskedProduct.hpp>
#include <Keyfold/spgemm/detail/team/phases/SumInOrder.hpp>
#include <Keyfold/spgemm/detail/team/reuse/Recording.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

namespace Keyfold::detail::team {

/// The team engine's SymbolicPhase. With no recording, it fills the counted rows again or, under a
/// mask, adds straight into C's entries.
template <class ExecutionSpace, class Matrix>
class Symbolic {
  using Index = typename Matrix::index_type;
  using Offset = typename Matrix::offset_type;
  using Space = typename Matrix::memory_space;
  using Value = typename Matrix::value_type;
  using NoValues = NoArithmetic<Value>;
  using Recorded = Recording<Offset, Space>;

 public:
  Symbolic(const ExecutionSpace& exec, const Matrix& A, const Matrix& B, NoMask /*mask*/,
           const SpgemmOptions& options, Workspace<Space>& workspace)
      : counted_(std::in_place, exec, A, B, workspace, options.reproducible),
        b_is_sorted_(counted_->b_is_sorted()),
        in_order_(options.reproducible),
        room_(workspace.limit() - workspace.bytes()),
        terms_(exec, {pattern_of(A), pattern_of(B)}) {
    const auto entries = allocate<Index, Space>(exec, "Keyfold::spgemm::entries", counted_->nnz());
    counted_->fill(exec, entries.data(), NoValues{});
    result_ = Matrix(WithoutValues{}, A.rows(), B.columns(), counted_->row_map(), entries);
  }

  Symbolic(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
           const MaskPattern<Index, Offset>& mask, const SpgemmOptions& options,
           Workspace<Space>& workspace)
      : b_is_sorted_(check_operands(exec, A, B).sorted()),
        in_order_(options.reproducible),
        room_(workspace.limit()),
        terms_(exec, {pattern_of(A), pattern_of(B)}) {
    Workspace<Space> candidates(room_);
    const MaskedProduct kept(exec, A, B, mask, terms_, NoValues{}, candidates);
    result_ = Matrix(WithoutValues{}, A.rows(), B.columns(), kept.row_map, kept.entries);
  }

  [[nodiscard]] const Matrix& result() const { return result_; }
  [[nodiscard]] std::int64_t terms() const { return terms_.count; }

  [[nodiscard]] std::optional<Recorded> record(const ExecutionSpace& exec,
                                               std::size_t budget) const {
    const auto& [a, b] = terms_.operands;
    if (budget == 0 || !std::in_range<std::uint32_t>(std::max(a.nnz, b.nnz))) return std::nullopt;
    const auto c = pattern_of(result_);
    if (counted_ && counted_->wide_rows().empty()) {
      const auto rows = Recorded::Rows::template make<Value>(exec, terms_, counted_->tiled(),
                                                             b_is_sorted_, c, in_order_, budget);
      if (rows) return Recorded{*rows};
    }
    using Slices = typename Recorded::Slices;
    const bool hopeless = in_order_ || Slices::bytes_to_make(c.nnz) > room_ ||
                          (counted_ && Slices::least_bytes(terms_.count) > budget);
    const auto slices = hopeless ? std::nullopt : Slices::make(exec, terms_, c, budget);
    return slices ? std::optional(Recorded{*slices}) : std::nullopt;
  }

  template <class Arithmetic>
  void numeric(const ExecutionSpace& exec, const Arithmetic& values) const {
    const auto c = pattern_of(result_);
    if (counted_) {
      counted_->fill(exec, nullptr, values);
      if (in_order_) counted_->put_in_order(exec, c, values);
    } else if (in_order_) {
      SumInOrder<Index, Offset, Arithmetic>{terms_.operands, b_is_sorted_, c, values}.run(exec);
    } else {
      add_terms(exec, terms_, c, values);
    }
  }

 private:
  std::optional<CountedProduct<ExecutionSpace, Matrix>> counted_;  ///< unless there is a mask
  bool b_is_sorted_;
  bool in_order_;
  std::size_t room_;  ///< for working memory
  AllTerms<Index, Offset> terms_;
  Matrix result_;
};

}  // namespace Keyfold::detail::team
