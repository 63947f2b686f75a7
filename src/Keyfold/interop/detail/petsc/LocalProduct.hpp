#pragma once

#include <Keyfold/core/Allocate.hpp>
#include <Keyfold/core/Arguments.hpp>
#include <Keyfold/interop/detail/petsc/LocalRows.hpp>
#include <Keyfold/sparse/CsrMatrix.hpp>
#include <Keyfold/spgemm/Spgemm.hpp>
#include <Keyfold/spgemm/SpgemmPlan.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstddef>

// Keyfold's products of matrices whose arrays are on the host. A CPU works on them in place; a GPU
// on copies.

namespace Keyfold::petsc::detail {

using Keyfold::detail::borrow;
using Keyfold::detail::is_cpu;
using HostMatrix = CsrMatrix<Scalar, Int, Kokkos::HostSpace>;

template <class Exec>
using MatrixFor = CsrMatrix<Scalar, Int, typename Exec::memory_space>;

inline Pattern pattern_of(const HostMatrix& M) {
  return {M.rows(), M.columns(), M.row_map().data(), M.entries().data()};
}

/// `view` if it is in `Space`, or else a copy there.
template <class Space, class Exec, class View>
auto in_space(const Exec& exec, const View& view) {
  if constexpr (std::same_as<Space, typename View::memory_space>) {
    return view;
  } else {
    const auto allocator = [&] {
      if constexpr (ExecutionSpaceOver<Exec, Space>) {
        return exec;
      } else {
        return Kokkos::DefaultHostExecutionSpace{};
      }
    }();
    const auto copy = Keyfold::detail::allocate<typename View::non_const_value_type, Space>(
        allocator, "Keyfold::petsc::copy", view.size());
    Kokkos::deep_copy(exec, copy, view);
    return copy;
  }
}

template <class Exec>
MatrixFor<Exec> operand(const Exec& exec, const Pattern& pattern, const Scalar* values) {
  using Space = typename Exec::memory_space;
  const auto there = [&](auto* items, std::size_t count) {
    return in_space<Space>(exec, borrow<Kokkos::HostSpace>(items, count));
  };
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): operands are only read
  auto* writable = const_cast<Scalar*>(values);
  return {pattern.rows, pattern.columns, there(pattern.starts, pattern.rows + std::size_t{1}),
          there(pattern.entries, pattern.nnz()), there(writable, pattern.nnz())};
}

template <class Exec>
HostMatrix local_product(const Exec& exec, const Pattern& a, const Scalar* a_values,
                         const Pattern& b, const Scalar* b_values, const SpgemmOptions& options) {
  const auto A = operand(exec, a, a_values);
  const auto B = operand(exec, b, b_values);
  const auto C = [&] {
    const Region region(multiplying);
    return Keyfold::spgemm(exec, A, B, options);
  }();
  const HostMatrix on_host(C.rows(), C.columns(), in_space<Kokkos::HostSpace>(exec, C.row_map()),
                           in_space<Kokkos::HostSpace>(exec, C.writable_entries()),
                           in_space<Kokkos::HostSpace>(exec, C.values()));
  exec.fence("Keyfold::petsc::local_product");
  return on_host;
}

/// It takes values alone, since the distributed plans have checked the patterns.
template <class Exec>
class LocalPlan {
  using Space = typename Exec::memory_space;
  using Matrix = MatrixFor<Exec>;

 public:
  LocalPlan(const Exec& exec, const Pattern& a, const Scalar* a_values, const Pattern& b,
            const Scalar* b_values, const SpgemmOptions& options)
      : LocalPlan(exec, operand(exec, a, a_values), operand(exec, b, b_values), options) {}

  [[nodiscard]] Pattern pattern() const {
    return {rows_, columns_, starts_.data(), entries_.data()};
  }

  /// `c` is set on return.
  void numeric(const Exec& exec, const Scalar* a, const Scalar* b, Scalar* c) const {
    const auto a_here = borrow<Kokkos::HostSpace>(a, a_.size());
    const auto b_here = borrow<Kokkos::HostSpace>(b, b_.size());
    if constexpr (is_cpu<Exec>) {
      run(exec, a_here, b_here, borrow<Kokkos::HostSpace>(c, plan_.nnz()));
    } else {
      Kokkos::deep_copy(exec, a_, a_here);
      Kokkos::deep_copy(exec, b_, b_here);
      run(exec, a_, b_, c_);
      Keyfold::detail::read_back<Space>(exec, "Keyfold::petsc::values", c, c_.data(), c_.size());
    }
  }

 private:
  using Values = typename Matrix::values_type;
  using ConstValues = typename Matrix::const_values_type;

  LocalPlan(const Exec& exec, const Matrix& A, const Matrix& B, const SpgemmOptions& options)
      : rows_(A.rows()),
        columns_(B.columns()),
        a_(A.values()),
        b_(B.values()),
        plan_([&] {
          const Region region(multiplying);
          return Keyfold::SpgemmPlan<Exec, Matrix>(exec, A, B, options);
        }()),
        starts_(in_space<Kokkos::HostSpace>(exec, plan_.row_map())),
        entries_(in_space<Kokkos::HostSpace>(exec, plan_.entries())) {
    if constexpr (!is_cpu<Exec>) c_ = plan_.make_result(exec).values();
    exec.fence("Keyfold::petsc::local_plan");
  }

  void run(const Exec& exec, const ConstValues& a, const ConstValues& b, const Values& c) const {
    const Region region(multiplying);
    plan_.numeric(exec, a, b, c);
    exec.fence(multiplying);
  }

  Int rows_;
  Int columns_;
  // On a CPU these two view the first operands, and only their sizes serve later.
  Values a_;
  Values b_;
  Values c_;
  Keyfold::SpgemmPlan<Exec, Matrix> plan_;
  HostMatrix::row_map_type starts_;
  HostMatrix::entries_type entries_;
};

}  // namespace Keyfold::petsc::detail
