#pragma once

#include <Keyfold/sparse/detail/Allocate.hpp>
#include <Keyfold/spgemm/Options.hpp>
#include <Keyfold/spgemm/Semirings.hpp>
#include <Keyfold/spgemm/Workspace.hpp>
#include <Keyfold/spgemm/detail/Operands.hpp>
#include <Keyfold/spgemm/detail/OwnedPatterns.hpp>
#include <Keyfold/spgemm/detail/team/CountedProduct.hpp>
#include <Keyfold/spgemm/detail/team/Replay.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>

namespace Keyfold::detail {

/// SpGEMM for devices with teams, lanes and scratch memory. It runs on any backend.
template <class ExecutionSpace, class Matrix>
class TeamEngine {
  using Index = typename Matrix::index_type;
  using Value = typename Matrix::value_type;
  using MemorySpace = typename Matrix::memory_space;
  using Counted = team::CountedProduct<ExecutionSpace, Matrix>;

 public:
  template <class Semiring>
  static Matrix multiply(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                         Workspace<MemorySpace>& workspace) {
    const Counted product(exec, A, B, workspace);
    const auto entries =
        allocate<Index, MemorySpace>(exec, "Keyfold::spgemm::entries", product.nnz());
    const auto values =
        allocate<Value, MemorySpace>(exec, "Keyfold::spgemm::values", product.nnz());
    product.fill(exec, entries.data(),
                 Arithmetic<Value, Semiring>{A.values().data(), B.values().data(), values.data()});
    return Matrix(A.rows(), B.columns(), product.row_map(), entries, values);
  }

  class Plan {
   public:
    Plan(const ExecutionSpace& exec, const Matrix& A, const Matrix& B, const SpgemmOptions& options)
        : patterns_(exec, A, B),
          product_(exec, A, B, workspace_),
          entries_(write_columns(exec)),
          replay_(exec, product_.device(), patterns_.operands(),
                  {A.rows(), B.columns(), static_cast<typename Matrix::offset_type>(product_.nnz()),
                   row_map().data(), entries_.data()},
                  reuse_budget(options, A, B, product_.nnz())) {
      product_.read_from(patterns_.operands());
      if (replay_.recorded()) {
        product_.hand_over(exec, team::Replayable{});
      }
      exec.fence("Keyfold::SpgemmPlan::symbolic");
    }

    [[nodiscard]] const auto& row_map() const { return product_.row_map(); }
    [[nodiscard]] const auto& entries() const { return entries_; }
    [[nodiscard]] std::int64_t products() const { return replay_.products(); }

    [[nodiscard]] std::size_t bytes() const {
      return patterns_.bytes() + workspace_.bytes() + replay_.bytes();
    }

    template <class Semiring>
    void numeric(const ExecutionSpace& exec, const Value* a, const Value* b, Value* c) const {
      const Arithmetic<Value, Semiring> values{a, b, c};
      product_.fill(exec, nullptr, values);
      replay_.run(exec, values);
    }

   private:
    Kokkos::View<Index*, MemorySpace> write_columns(const ExecutionSpace& exec) const {
      auto entries = allocate<Index, MemorySpace>(exec, "Keyfold::spgemm::entries", product_.nnz());
      product_.fill(exec, entries.data(), Arithmetic<Value, PlusTimes>{});
      return entries;
    }

    OwnedPatterns<Matrix> patterns_;
    Workspace<MemorySpace> workspace_;
    Counted product_;
    Kokkos::View<Index*, MemorySpace> entries_;
    team::Replay<ExecutionSpace, Matrix> replay_;
  };
};

}  // namespace Keyfold::detail
