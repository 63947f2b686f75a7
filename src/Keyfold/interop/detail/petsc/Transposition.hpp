#pragma once

#include <Keyfold/interop/detail/petsc/LocalProduct.hpp>
#include <Keyfold/interop/detail/petsc/LocalRows.hpp>
#include <Keyfold/interop/detail/petsc/Result.hpp>
#include <Keyfold/sparse/Transpose.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <numeric>
#include <vector>

namespace Keyfold::petsc::detail {

/// R = Pᵀ, with values that can follow P's. MatTranspose takes as long as the two products that R
/// is for. R's inner block is the transpose of P's, and a star forest gathers the entries of P's
/// outer blocks at the ranks that own their columns. All calls are collective.
class Transposition {
  using Host = Kokkos::DefaultHostExecutionSpace;

 public:
  explicit Transposition(const LocalRows& p) {
    MPI_Comm comm = communicator_of(p.parts.matrix);
    const Pattern& outer = p.outer.pattern();
    std::vector<Int> columns;
    std::vector<Int> rows;
    on_each_rank(comm, [&] {
      columns = p.outer_entries();
      Int first_row = 0;
      check(MatGetOwnershipRange(p.parts.matrix, &first_row, nullptr));
      for (Int row = 0; row < outer.rows; ++row)
        rows.resize(outer.starts[row + 1], first_row + row);
    });
    const Int* lengths = connect(p.parts.matrix, columns);

    ResultArrays arrays;
    std::vector<Int> arrivals;
    on_each_rank(comm, [&] {
      const Int count =
          checked_count(std::accumulate(lengths, lengths + p.parts.columns, std::size_t{0}));
      arrays.outer = BlockArrays::of(p.parts.columns, count);
      arrays.outer.starts(0) = 0;
      std::partial_sum(lengths, lengths + p.parts.columns, arrays.outer.starts.data() + 1);
      arrivals.resize(count);
      order_.resize(count);
      arrived_.resize(count);
      inner_ = std::make_unique<Plan>(Host{}, operand(Host{}, p.inner.pattern(), p.inner.values()));
      arrays.inner = BlockArrays::of(p.parts.columns, p.inner.pattern().nnz());
      Kokkos::deep_copy(Host{}, arrays.inner.starts, inner_->row_map());
      Kokkos::deep_copy(Host{}, arrays.inner.entries, inner_->entries());
      Host{}.fence("Keyfold::petsc::transpose");
    });
    gather(MPIU_INT, rows.data(), arrivals.data());

    std::iota(order_.begin(), order_.end(), 0);
    const auto column_of = [&](Int k) { return arrivals[k]; };
    for (Int row = 0; row < p.parts.columns; ++row) {
      std::ranges::sort(order_.begin() + arrays.outer.starts(row),
                        order_.begin() + arrays.outer.starts(row + 1), {}, column_of);
    }
    std::ranges::transform(order_, arrays.outer.entries.data(), column_of);
    write_values(p, arrays.inner.values.data(), arrays.outer.values.data());
    r_ = make_matrix({p.parts, column_axis(p.parts), row_axis(p.parts)}, arrays);
  }

  [[nodiscard]] Mat matrix() const { return r_.get(); }
  [[nodiscard]] std::size_t values_received() const { return arrived_.size(); }

  void update(const LocalRows& p) {
    overwrite(matrix(), [&](Scalar* inner, Scalar* outer) { write_values(p, inner, outer); });
  }

 private:
  using Plan = TransposePlan<Host, HostMatrix>;

  /// Returns how many entries will arrive for each column of this rank's.
  const Int* connect(Mat P, const std::vector<Int>& columns) {
    const Region region(communicating);
    PetscLayout layout = nullptr;
    check(MatGetLayouts(P, nullptr, &layout));
    forest_ = forest_to(communicator_of(P), layout, columns);
    const Int* degrees = nullptr;
    check(PetscSFComputeDegreeBegin(forest_.get(), &degrees));
    check(PetscSFComputeDegreeEnd(forest_.get(), &degrees));
    return degrees;
  }

  void gather(MPI_Datatype type, const void* from, void* to) const {
    const Region region(communicating);
    check(PetscSFGatherBegin(forest_.get(), type, from, to));
    check(PetscSFGatherEnd(forest_.get(), type, from, to));
  }

  void write_values(const LocalRows& p, Scalar* inner, Scalar* outer) {
    const Int nnz = p.inner.pattern().nnz();
    inner_->numeric(Host{}, HostMatrix::const_values_type(p.inner.values(), nnz),
                    HostMatrix::values_type(inner, nnz));
    Host{}.fence("Keyfold::petsc::transpose");
    gather(MPIU_SCALAR, p.outer.values(), arrived_.data());
    std::ranges::transform(order_, outer, [&](Int k) { return arrived_[k]; });
  }

  Owned<PetscSF> forest_;
  std::unique_ptr<Plan> inner_;
  std::vector<Int> order_;  ///< where each entry of R's outer block arrives
  std::vector<Scalar> arrived_;
  Owned<Mat> r_;
};

}  // namespace Keyfold::petsc::detail
