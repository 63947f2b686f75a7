#pragma once

#include <Keyfold/core/Allocate.hpp>
#include <Keyfold/core/Loops.hpp>
#include <Keyfold/sparse/CsrMatrix.hpp>
#include <Keyfold/sparse/detail/transpose/TransposePattern.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

namespace Keyfold::detail {

/// Writes an entry of a transpose's pattern, and where it came from.
template <class Index, class Offset>
struct MoveOrigin {
  Index* entries;
  Offset* to;

  KOKKOS_FUNCTION void operator()(Offset place, Index row, Offset entry) const {
    entries[place] = row;
    to[place] = entry;
  }
};

template <class Value, class Offset>
struct GatherValues {
  const Offset* origins;
  const Value* from;
  Value* to;
  bool conjugate;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const Value value = from[origins[i]];
    to[i] = conjugate ? conjugate_of(value) : value;
  }
};

/// The pattern of a transpose, and where in the original each of its entries is.
template <SparseMatrix Matrix>
class TransposeSteps {
  using Value = typename Matrix::value_type;
  using Index = typename Matrix::index_type;
  using Offset = typename Matrix::offset_type;
  using Space = typename Matrix::memory_space;

 public:
  /// `subject` is A's name in messages.
  template <class ExecutionSpace>
  TransposeSteps(const ExecutionSpace& exec, const std::string& subject, const Matrix& A,
                 bool conjugate)
      : conjugate_(conjugate),
        origins_(allocate<Offset, Space>(exec, "Keyfold::transpose::origins", A.nnz())) {
    const auto entries = allocate<Index, Space>(exec, "Keyfold::transpose::entries", A.nnz());
    const MoveOrigin<Index, Offset> move{entries.data(), origins_.data()};
    result_ = Matrix(WithoutValues{}, A.columns(), A.rows(),
                     move_transposed(exec, subject, A, move), entries);
  }

  [[nodiscard]] const Matrix& result() const { return result_; }
  [[nodiscard]] std::size_t bytes() const { return origins_.size() * sizeof(Offset); }
  [[nodiscard]] static bool has_scratch() { return false; }
  [[nodiscard]] bool conjugates() const { return conjugate_; }
  [[nodiscard]] const auto& origins() const { return origins_; }

  template <class ExecutionSpace>
  void numeric(const ExecutionSpace& exec, const Value* a, Value* c) const {
    Kokkos::parallel_for("Keyfold::transpose::gather_values", range(exec, origins_.size()),
                         GatherValues<Value, Offset>{origins_.data(), a, c, conjugate_});
  }

 private:
  bool conjugate_;
  Kokkos::View<Offset*, Space> origins_;
  Matrix result_;
};

}  // namespace Keyfold::detail
