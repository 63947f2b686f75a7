#pragma once

#include <Keyfold/core/Allocate.hpp>
#include <Keyfold/core/Arena.hpp>
#include <Keyfold/spgemm/detail/engine/Bytes.hpp>
#include <Keyfold/spgemm/detail/engine/Engine.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

namespace Keyfold::detail {

/// The plan of a product, on either engine. It replays a recording if it could make one, and
/// otherwise has its symbolic phase fill the rows again.
template <class ExecutionSpace, SparseMatrix Matrix, Engine<ExecutionSpace, Matrix> E>
class Plan {
  using Value = typename Matrix::value_type;
  using Index = typename Matrix::index_type;
  using Offset = typename Matrix::offset_type;
  using Space = typename Matrix::memory_space;

 public:
  /// Keeps no pointer into its arguments, and waits for `exec`. `more` is for the engine.
  template <class Mask>
  Plan(const ExecutionSpace& exec, const Matrix& A, const Matrix& B, const Mask& mask,
       const SpgemmOptions& options, const auto&... more)
      : copies_(exec, A, B),
        workspace_(options.workspace_bytes),
        symbolic_(std::in_place, exec, copies_.a, copies_.b, mask, options, workspace_, more...),
        result_(symbolic_->result()),
        terms_(symbolic_->terms()),
        recording_(symbolic_->record(exec, reuse_budget(options, A, B, result_.nnz()))) {
    exec.fence("Keyfold::SpgemmPlan::symbolic");
    if (recording_ && E::Recording::stands_alone) {
      symbolic_.reset();
      workspace_ = {};
      copies_ = {};
    }
  }

  /// C's pattern.
  [[nodiscard]] const Matrix& result() const { return result_; }
  [[nodiscard]] std::int64_t terms() const { return terms_; }
  [[nodiscard]] bool has_recording() const { return recording_.has_value(); }
  /// Whether `numeric` may write memory of the plan's own.
  [[nodiscard]] bool has_scratch() const { return symbolic_.has_value(); }

  [[nodiscard]] std::size_t bytes() const {
    return copies_.memory.size() + workspace_.bytes() + (recording_ ? recording_->bytes() : 0);
  }

  /// Asks it to find the value of A's entry i at `origins[i]` from now on. Says whether it will.
  bool read_a_through([[maybe_unused]] const ExecutionSpace& exec,
                      [[maybe_unused]] const Kokkos::View<Offset*, Space>& origins) {
    if constexpr (E::Recording::stands_alone) {
      if (recording_) recording_->read_a_through(exec, origins);
    }
    return !symbolic_;
  }

  template <class Semiring>
  void numeric(const ExecutionSpace& exec, const Value* a, const Value* b, Value* c) const {
    const Arithmetic<Value, Semiring> values{a, b, c};
    if (recording_) {
      recording_->replay(exec, values);
    } else if (symbolic_) {
      symbolic_->numeric(exec, values);
    }
  }

 private:
  /// Room for a matrix's pattern.
  struct Room {
    Offset* row_map = nullptr;
    Index* entries = nullptr;

    static Room take(HostArena& arena, const Matrix& M) {
      return {arena.take<Offset>(M.row_map().size()), arena.take<Index>(M.entries().size())};
    }

    [[nodiscard]] Matrix copy(const ExecutionSpace& exec, const Matrix& M) const {
      const auto new_row_map = borrow<Space>(row_map, M.row_map().size());
      const auto new_entries = borrow<Space>(entries, M.entries().size());
      Kokkos::deep_copy(exec, new_row_map, M.row_map());
      Kokkos::deep_copy(exec, new_entries, M.entries());
      return Matrix(WithoutValues{}, M.rows(), M.columns(), new_row_map, new_entries);
    }
  };

  /// The patterns of A and B. Whatever the caller then does to the originals, the numeric phase
  /// stays in bounds, with no check in its loops.
  struct Copies {
    Kokkos::View<std::byte*, Space> memory;
    Matrix a;
    Matrix b;

    Copies() = default;

    Copies(const ExecutionSpace& exec, const Matrix& A, const Matrix& B) {
      const bool same = pattern_of(A) == pattern_of(B);
      Room for_a;
      Room for_b;
      memory = allocate_arrays<Space>(exec, "Keyfold::SpgemmPlan::patterns", [&](HostArena& arena) {
        for_a = Room::take(arena, A);
        if (!same) for_b = Room::take(arena, B);
      });
      a = for_a.copy(exec, A);
      b = same ? a : for_b.copy(exec, B);
    }
  };

  Copies copies_;
  Workspace<Space> workspace_;
  std::optional<typename E::Symbolic> symbolic_;
  Matrix result_;
  std::int64_t terms_;
  std::optional<typename E::Recording> recording_;
};

}  // namespace Keyfold::detail
