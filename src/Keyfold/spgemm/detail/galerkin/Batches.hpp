#pragma once

#include <Keyfold/AllocationError.hpp>
#include <Keyfold/core/Allocate.hpp>
#include <Keyfold/core/Loops.hpp>
#include <Keyfold/sparse/detail/NewArrays.hpp>
#include <Keyfold/sparse/pattern/Inspect.hpp>
#include <Keyfold/spgemm/Spgemm.hpp>
#include <Keyfold/spgemm/detail/galerkin/Factors.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

namespace Keyfold::detail {

/// What `attempt()` returns, or nothing if its matrices are too large for their memory or offsets.
template <class Attempt>
auto unless_too_large(const Attempt& attempt) -> std::optional<decltype(attempt())> {
  try {
    return attempt();
  } catch (const AllocationError&) {
    return std::nullopt;
  } catch (const std::overflow_error&) {
    return std::nullopt;
  }
}

/// Copies a row map, and makes it start at `start`.
template <class Offset>
struct ShiftOffsets {
  const Offset* from;
  Offset* to;
  Offset start;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { to[i] = from[i] - from[0] + start; }
};

/// (R·A)·P under a limit that the whole of R·A does not fit, for a batch of R's rows at a time.
/// Half of the limit is for a batch's matrices, and half for the workspace of their products. There
/// is no room to set rows of C aside, so one pass finds the batches and counts them, and a second
/// forms them again.
template <class ExecutionSpace, SparseMatrix Matrix>
class GalerkinBatches {
  using Offset = typename Matrix::offset_type;
  using Space = typename Matrix::memory_space;

 public:
  /// The factors are transposed already. Waits for `exec`.
  GalerkinBatches(const ExecutionSpace& exec, const Matrix& R, const Matrix& A, const Matrix& P,
                  std::size_t limit, bool reproducible)
      : exec_(exec),
        r_(R),
        a_(A),
        p_(P),
        half_(limit / 2),
        options_{.workspace_bytes = half_, .reproducible = reproducible} {
    check_pattern(exec, "Keyfold::galerkin: R", R);
    const std::size_t rows = R.rows();
    // A batch is halved until it fits, and the next is doubled if there is much room left.
    for (std::size_t first = 0, size = rows; first < rows; size = std::min(size, rows - first)) {
      const auto attempt = [&] { return count(first, first + size); };
      const auto batch = size == 1 ? attempt() : unless_too_large(attempt);
      if (!batch) {
        size /= 2;
        continue;
      }
      batches_.push_back(*batch);
      nnz_ += batch->nnz;
      first += size;
      size *= batch->bytes < half_ / 3 ? 2 : 1;
    }
    check_nnz_fits<Offset>(static_cast<std::int64_t>(nnz_), "Keyfold::galerkin");
  }

  /// Waits for the instance.
  [[nodiscard]] Matrix multiply() const {
    const auto row_map =
        allocate<Offset, Space>(exec_, "Keyfold::spgemm::row_map", extents_of(r_).rows + 1);
    const auto [entries, values] = NewArrays<Matrix>(exec_, "Keyfold::spgemm", nnz_);
    set_to_zero<Space>(exec_, row_map.data(), 1);
    for (std::size_t start = 0; const Batch& batch : batches_) {
      const Matrix partial = spgemm(exec_, rows_of_r(batch.first, batch.last), a_, options_);
      const Matrix C = spgemm(exec_, partial, p_, options_);
      const std::pair place(start, start + batch.nnz);
      shift(C.row_map().data(), row_map.data() + batch.first, C.row_map().size(), start);
      Kokkos::deep_copy(exec_, Kokkos::subview(entries, place), C.entries());
      Kokkos::deep_copy(exec_, Kokkos::subview(values, place), C.values());
      exec_.fence("Keyfold::galerkin::release");
      start = place.second;
    }
    exec_.fence("Keyfold::galerkin::release");
    return Matrix(r_.rows(), p_.columns(), row_map, entries, values);
  }

 private:
  struct Batch {
    std::size_t first;
    std::size_t last;
    std::size_t nnz;    ///< in C
    std::size_t bytes;  ///< of its matrices
  };

  /// Throws if the batch does not fit.
  [[nodiscard]] Batch count(std::size_t first, std::size_t last) const {
    std::size_t bytes = 0;
    const auto take = [&](std::size_t nnz) {
      check_workspace(bytes += matrix_bytes<Matrix>(last - first, nnz), half_);
      return nnz;
    };
    take(0);
    const Matrix rows = rows_of_r(first, last);
    take(count_entries(exec_, rows, a_, options_));
    const std::size_t nnz =
        take(count_entries(exec_, spgemm(exec_, rows, a_, options_), p_, options_));
    return {first, last, nnz, bytes};
  }

  /// They share R's entries and values.
  [[nodiscard]] Matrix rows_of_r(std::size_t first, std::size_t last) const {
    const Offset* offsets = r_.row_map().data();
    const auto row_map =
        allocate<Offset, Space>(exec_, "Keyfold::galerkin::row_map", last - first + 1);
    shift(offsets + first, row_map.data(), row_map.size(), 0);
    std::pair<Offset, Offset> place;
    read_back<Space>(exec_, "Keyfold::galerkin::read_offset", &place.first, offsets + first);
    read_back<Space>(exec_, "Keyfold::galerkin::read_offset", &place.second, offsets + last);
    return Matrix(last - first, r_.columns(), row_map, Kokkos::subview(r_.entries(), place),
                  Kokkos::subview(r_.values(), place));
  }

  void shift(const Offset* from, Offset* to, std::size_t count, std::size_t start) const {
    Kokkos::parallel_for("Keyfold::galerkin::shift_offsets", range(exec_, count),
                         ShiftOffsets<Offset>{from, to, static_cast<Offset>(start)});
  }

  const ExecutionSpace& exec_;
  const Matrix& r_;
  const Matrix& a_;
  const Matrix& p_;
  std::size_t half_;
  SpgemmOptions options_;
  std::vector<Batch> batches_;
  std::size_t nnz_ = 0;
};

}  // namespace Keyfold::detail
