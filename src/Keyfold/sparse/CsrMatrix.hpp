#pragma once

#include <Keyfold/core/Arguments.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstddef>
#include <limits>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

namespace Keyfold {
namespace detail {
struct WithoutValues {};

template <class T>
inline constexpr bool is_number = std::is_arithmetic_v<T> && std::same_as<T, std::remove_cv_t<T>>;
template <class Real>
inline constexpr bool is_number<Kokkos::complex<Real>> = true;
}  // namespace detail

/// A 32- or 64-bit integer, signed or not: what columns and row offsets are stored in.
template <class T>
concept IndexType = std::integral<T> && (sizeof(T) == 4 || sizeof(T) == 8);

/// An integer, a real or a Kokkos::complex: what a matrix holds.
template <class T>
concept MatrixValue = detail::is_number<T>;

/// A sparse matrix in compressed rows, wrapped around three Views. Copies are shallow, and a move
/// is a copy.
///
/// Row i holds the columns `entries[row_map[i]]` up to `entries[row_map[i + 1]]`, in any order;
/// a column that repeats stands for the sum of its values, by the operation's own addition. The
/// constructor checks what the host can see, the extents. Each operation checks the contents.
template <class Value, IndexType Index = int,
          class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space, IndexType Offset = Index>
  requires Kokkos::is_memory_space_v<MemorySpace>
class CsrMatrix {  // NOLINT(*-special-member-functions): a moved-from View would not fit the shape
  // Not a constraint, whose failure would make every later use of the matrix an error too. For the
  // same reason, double stands in for a type that is refused.
  static_assert(MatrixValue<Value>,
                "Keyfold::CsrMatrix: Value must be an integer, a real or a Kokkos::complex, and "
                "not const");

 public:
  /// The template's arguments, for generic code.
  /// @{
  using value_type = std::conditional_t<MatrixValue<Value>, Value, double>;
  using index_type = Index;
  using offset_type = Offset;
  using memory_space = MemorySpace;
  /// @}

  /// The types of the Views. A matrix's values are writable, and its pattern is const.
  /// @{
  using row_map_type = Kokkos::View<const Offset*, MemorySpace>;
  using entries_type = Kokkos::View<const Index*, MemorySpace>;
  using values_type = Kokkos::View<value_type*, MemorySpace>;
  using const_values_type = Kokkos::View<const value_type*, MemorySpace>;
  using writable_entries_type = Kokkos::View<Index*, MemorySpace>;
  /// @}

  /// A matrix of no rows and no columns.
  CsrMatrix() = default;

  /// A copy shares the three Views, so it sees changes to the values.
  /// @{
  CsrMatrix(const CsrMatrix&) = default;
  CsrMatrix& operator=(const CsrMatrix&) = default;
  /// @}

  /// Wraps the Views without copying them. `row_map` has `rows + 1` offsets; it may be empty if
  /// there are no rows. Throws std::invalid_argument if the extents do not fit together or do not
  /// fit their types.
  template <std::convertible_to<entries_type> Entries = entries_type>
  CsrMatrix(std::integral auto rows, std::integral auto columns, row_map_type row_map,
            const Entries& entries, values_type values)
      : CsrMatrix(detail::WithoutValues{}, rows, columns, std::move(row_map), entries) {
    values_ = std::move(values);
    if constexpr (!std::is_const_v<typename Entries::value_type>) writable_entries_ = entries;
    if (values_.size() != entries_.size()) {
      refuse("there are " + std::to_string(entries_.size()) + " entries but " +
             std::to_string(values_.size()) + " values");
    }
  }

  /// @cond
  /// For Keyfold's own use, where no values are read.
  CsrMatrix(detail::WithoutValues, std::integral auto rows, std::integral auto columns,
            row_map_type row_map, entries_type entries)
      : rows_(checked<Index>(rows, "the number of rows")),
        columns_(checked<Index>(columns, "the number of columns")),
        nnz_(checked<Offset>(entries.size(), "the number of entries")),
        row_map_(std::move(row_map)),
        entries_(std::move(entries)) {
    const bool needs_no_row_map = rows_ == 0 && nnz_ == 0 && row_map_.size() == 0;
    if (row_map_.size() != static_cast<std::size_t>(rows_) + 1 && !needs_no_row_map) {
      refuse("the row map has " + std::to_string(row_map_.size()) + " offsets for " +
             std::to_string(rows_) + " rows; it needs one more than the rows");
    }
  }
  /// @endcond

  /// The matrix's shape. Like the other accessors of shape and arrays, these work in kernels too.
  /// @{
  [[nodiscard]] KOKKOS_FUNCTION Index rows() const { return rows_; }
  [[nodiscard]] KOKKOS_FUNCTION Index columns() const { return columns_; }
  /// @}

  /// The number of stored entries, counting zeros and each repeat of a column.
  [[nodiscard]] KOKKOS_FUNCTION Offset nnz() const { return nnz_; }

  /// Where each row starts in entries() and values(), followed by nnz().
  [[nodiscard]] KOKKOS_FUNCTION const row_map_type& row_map() const { return row_map_; }

  /// The column of each entry, counted from zero.
  [[nodiscard]] KOKKOS_FUNCTION const entries_type& entries() const { return entries_; }

  /// The value of each entry. They can be written even through a const matrix.
  [[nodiscard]] KOKKOS_FUNCTION const values_type& values() const { return values_; }

  /// The entries, if they were given as a writable View, or else an empty View. Those of a plan's
  /// result belong to the plan, and are not.
  [[nodiscard]] const writable_entries_type& writable_entries() const { return writable_entries_; }

 private:
  [[noreturn]] static void refuse(const std::string& cause) {
    throw std::invalid_argument("Keyfold::CsrMatrix: " + cause);
  }

  template <class To>
  static To checked(std::integral auto count, const char* what) {
    if (std::cmp_less(count, 0) || !std::in_range<To>(count)) {
      refuse(std::string(what) + ", " + std::to_string(count) + ", is not between 0 and " +
             std::to_string(std::numeric_limits<To>::max()));
    }
    return static_cast<To>(count);
  }

  Index rows_ = 0;
  Index columns_ = 0;
  Offset nnz_ = 0;
  row_map_type row_map_;
  entries_type entries_;
  writable_entries_type writable_entries_;
  values_type values_;
};

namespace detail {
template <class T>
inline constexpr bool is_csr_matrix = false;
template <class Value, class Index, class MemorySpace, class Offset>
inline constexpr bool is_csr_matrix<CsrMatrix<Value, Index, MemorySpace, Offset>> = true;
}  // namespace detail

/// Any CsrMatrix.
template <class T>
concept SparseMatrix = detail::is_csr_matrix<T>;

/// An execution space whose kernels can read and write `Matrix`.
template <class ExecutionSpace, class Matrix>
concept ExecutionSpaceFor =
    SparseMatrix<Matrix> && ExecutionSpaceOver<ExecutionSpace, typename Matrix::memory_space>;

}  // namespace Keyfold
