#pragma once

#include <Keyfold/io/MatrixMarketError.hpp>
#include <Keyfold/io/MatrixMarketHeader.hpp>
#include <Keyfold/io/detail/Values.hpp>
#include <Keyfold/io/detail/read/Assemble.hpp>
#include <Keyfold/io/detail/read/LineReader.hpp>
#include <Keyfold/io/detail/read/ParseBody.hpp>
#include <Keyfold/io/detail/read/ParseHeader.hpp>
#include <Keyfold/sparse/CsrMatrix.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

namespace Keyfold {

/// A matrix in Kokkos::HostSpace of integers, reals or Kokkos::complex numbers. See copy_to for
/// other memory spaces.
template <class Matrix>
concept MatrixMarketMatrix =
    SparseMatrix<Matrix> && std::same_as<typename Matrix::memory_space, Kokkos::HostSpace> &&
    detail::FileValue<typename Matrix::value_type>;

/// Reads a file in two steps, for callers that choose the matrix type by its header. The file is
/// opened once and read once, so it may be a pipe.
class MatrixMarketReader {
 public:
  /// Opens a plain or gzipped file and reads its header. Throws MatrixMarketError.
  explicit MatrixMarketReader(const std::filesystem::path& path)
      : file_(std::make_unique<detail::LineReader>(path)), header_(detail::parse_header(*file_)) {}

  /// What the file declares. The constructor has read it, so this reads nothing.
  [[nodiscard]] const MatrixMarketHeader& header() const { return header_; }

  /// Reads the entries, in parallel on the default host execution space. Rows come sorted, with
  /// symmetries expanded, repeated entries summed and stored zeros kept.
  ///
  /// `progress`, if given, is called now and then with the number of entries read.
  /// Throws MatrixMarketError and AllocationError, and std::logic_error if the entries have been
  /// read before or the reader has been moved from.
  template <MatrixMarketMatrix Matrix>
  [[nodiscard]] Matrix read(const std::function<void(std::int64_t)>& progress = {}) && {
    const Kokkos::Profiling::ScopedRegion region("Keyfold::read_matrix_market");
    if (!file_) {
      throw std::logic_error("Keyfold::MatrixMarketReader: it has been read or moved from");
    }
    if (header_.field == MatrixMarketHeader::Field::complex &&
        !detail::is_complex_value<typename Matrix::value_type>) {
      throw MatrixMarketError(file_->path(), "the file is complex, but the value type is not");
    }
    require_fit<typename Matrix::index_type>(header_.rows, "rows", "index");
    require_fit<typename Matrix::index_type>(header_.columns, "columns", "index");
    require_fit<typename Matrix::offset_type>(header_.max_nnz(), "entries", "offset");
    const std::unique_ptr<detail::LineReader> file = std::move(file_);
    return detail::Assembler<Matrix>(file->path(), header_,
                                     detail::parse_body<Matrix>(*file, header_, progress))
        .assemble();
  }

 private:
  template <class Type>
  void require_fit(std::uint64_t count, const char* things, const char* type) const {
    if (std::in_range<Type>(count)) return;
    throw MatrixMarketError(file_->path(), file_->line() - 1,
                            std::to_string(count) + " " + things + " are more than the " + type +
                                " type holds, " + std::to_string(std::numeric_limits<Type>::max()));
  }

  std::unique_ptr<detail::LineReader> file_;
  MatrixMarketHeader header_;
};

}  // namespace Keyfold
