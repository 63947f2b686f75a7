#pragma once

#include <Keyfold/backend/Allocate.hpp>
#include <Keyfold/sparse/CsrMatrix.hpp>
#include <Keyfold/sparse/detail/Checks.hpp>
#include <Keyfold/sparse/detail/Pattern.hpp>

#include <cstddef>
#include <initializer_list>

namespace Keyfold {

/// What every plan offers: the pattern of its result C, with sorted rows.
///
/// A plan's constructor reads no values, waits for its instance, and keeps what it needs of the
/// patterns, so the operands may be freed. Its `numeric` sets C's values from the operands' values
/// alone; it allocates nothing and does not wait. It throws std::invalid_argument, with C
/// untouched, if a shape or an entry count is not the planned one, or if C's values overlap an
/// operand's. A plan can be moved, and runs one `numeric` at a time.
template <SparseMatrix Matrix>
class PlannedResult {
 public:
  [[nodiscard]] const typename Matrix::row_map_type& row_map() const { return c_.row_map(); }
  [[nodiscard]] const typename Matrix::entries_type& entries() const { return c_.entries(); }
  [[nodiscard]] std::size_t nnz() const { return c_.nnz(); }

  /// A matrix that shares the plan's pattern, with values of its own for `numeric` to set.
  template <ExecutionSpaceFor<Matrix> ExecutionSpace>
  [[nodiscard]] Matrix make_result(const ExecutionSpace& exec) const {
    return Matrix(c_.rows(), c_.columns(), row_map(), entries(),
                  detail::allocate<typename Matrix::value_type, typename Matrix::memory_space>(
                      exec, "Keyfold::make_result::values", nnz()));
  }

 protected:
  struct Operand {
    const char* name;
    const Matrix& matrix;
    detail::Extents planned;
  };

  void set_result(std::size_t rows, std::size_t columns,
                  const typename Matrix::row_map_type& offsets,
                  const typename Matrix::entries_type& indices) {
    c_ = Matrix(detail::WithoutValues{}, rows, columns, offsets, indices);
  }

  void check(const char* who, std::initializer_list<Operand> operands, const Matrix& C) const {
    for (const Operand& operand : operands) {
      detail::check_planned(who, operand.name, detail::extents_of(operand.matrix), operand.planned);
    }
    detail::check_planned(who, "C", detail::extents_of(C), detail::extents_of(c_));
    for (const Operand& operand : operands) {
      detail::check_apart(who, C, operand.name, operand.matrix);
    }
  }

 private:
  Matrix c_;
};

}  // namespace Keyfold
