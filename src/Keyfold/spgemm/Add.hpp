#pragma once

#include <Keyfold/sparse/PlannedResult.hpp>
#include <Keyfold/sparse/detail/Identity.hpp>
#include <Keyfold/sparse/detail/Union.hpp>
#include <Keyfold/spgemm/Spgemm.hpp>
#include <Keyfold/spgemm/SpgemmPlan.hpp>
#include <Keyfold/spgemm/detail/Addends.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <cstddef>

namespace Keyfold {

/// αA + βB, with the entries of both, in sorted rows. It is fastest if theirs are sorted too.
/// It waits for `exec`, and throws as spgemm does.
template <SparseMatrix Matrix, ExecutionSpaceFor<Matrix> ExecutionSpace>
[[nodiscard]] Matrix add(const ExecutionSpace& exec, typename Matrix::value_type alpha,
                         const Matrix& A, typename Matrix::value_type beta, const Matrix& B) {
  using Value = typename Matrix::value_type;
  const Kokkos::Profiling::ScopedRegion region("Keyfold::add");
  detail::check_same_shape(A, B);
  const auto findings =
      detail::inspect_patterns<true>(exec, detail::pattern_of(A), detail::pattern_of(B));
  const bool ready = findings.faults == 0 && findings.sorted();
  const Matrix a = ready ? A : detail::sorted(exec, "Keyfold::add: A", A);
  const Matrix b = ready ? B : detail::sorted(exec, "Keyfold::add: B", B);
  const detail::Union both(exec, a, b);
  const auto values = detail::allocate<Value, typename Matrix::memory_space>(
      exec, "Keyfold::add::values", both.entries.size());
  both.fill(exec, detail::AddValues<Value>{alpha, beta, a.values().data(), b.values().data(),
                                           values.data()});
  return Matrix(A.rows(), A.columns(), both.row_map, both.entries, values);
}

/// A sum whose values change. PlannedResult has the contract.
template <class ExecutionSpace, SparseMatrix Matrix>
  requires ExecutionSpaceFor<ExecutionSpace, Matrix>
class AddPlan : public PlannedResult<Matrix> {
  using Value = typename Matrix::value_type;
  using Origins = detail::Origins<typename Matrix::offset_type>;

 public:
  AddPlan(const ExecutionSpace& exec, const Matrix& A, const Matrix& B)
      : a_(detail::extents_of(A)),
        b_(detail::extents_of(B)),
        sort_a_(exec, "Keyfold::add: A", A),
        sort_b_(exec, "Keyfold::add: B", B) {
    detail::check_same_shape(A, B);
    const detail::Union both(exec, sort_a_.pattern(A), sort_b_.pattern(B));
    origins_ = detail::allocate<Origins, typename Matrix::memory_space>(
        exec, "Keyfold::AddPlan::origins", both.entries.size());
    both.fill(exec, typename Origins::Record{origins_.data()});
    this->set_result(a_.rows, a_.columns, both.row_map, both.entries);
  }

  /// The memory that the plan holds, besides C's pattern.
  [[nodiscard]] std::size_t bytes() const {
    return (origins_.size() * sizeof(Origins)) + sort_a_.bytes() + sort_b_.bytes();
  }

  void numeric(const ExecutionSpace& exec, Value alpha, const Matrix& A, Value beta,
               const Matrix& B, const Matrix& C) const {
    this->check("Keyfold::AddPlan::numeric", {{"A", A, a_}, {"B", B, b_}}, C);
    const detail::AddValues<Value> values{alpha, beta, sort_a_.values(exec, A),
                                          sort_b_.values(exec, B), C.values().data()};
    Kokkos::parallel_for("Keyfold::AddPlan::numeric", detail::range(exec, origins_.size()),
                         typename Origins::template Replay<Value>{origins_.data(), values});
  }

 private:
  detail::Extents a_;
  detail::Extents b_;
  detail::PlannedSort<ExecutionSpace, Matrix> sort_a_;
  detail::PlannedSort<ExecutionSpace, Matrix> sort_b_;
  Kokkos::View<Origins*, typename Matrix::memory_space> origins_;
};

}  // namespace Keyfold
