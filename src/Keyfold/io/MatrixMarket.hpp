#pragma once

#include <Keyfold/io/MatrixMarketError.hpp>
#include <Keyfold/io/MatrixMarketHeader.hpp>
#include <Keyfold/io/MatrixMarketReader.hpp>
#include <Keyfold/io/detail/HostTasks.hpp>
#include <Keyfold/io/detail/write/Format.hpp>
#include <Keyfold/io/detail/write/OutputFile.hpp>
#include <Keyfold/sparse/pattern/Inspect.hpp>

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <filesystem>

namespace Keyfold {

/// Reads a plain or gzipped Matrix Market file of any format, field and symmetry. Rows come sorted,
/// with symmetries expanded, repeated entries summed and stored zeros kept.
///
/// Throws MatrixMarketError if the file is malformed or does not fit `Matrix`, and AllocationError.
template <MatrixMarketMatrix Matrix>
[[nodiscard]] Matrix read_matrix_market(const std::filesystem::path& path) {
  return MatrixMarketReader(path).read<Matrix>();
}

/// Writes `A` as a general coordinate file whose values read back to the same bits, gzipped if
/// `path` ends in .gz. An earlier file is replaced at once, or else left whole.
///
/// Throws std::invalid_argument if the row map or a column of `A` is out of range, and
/// MatrixMarketError.
template <MatrixMarketMatrix Matrix>
void write_matrix_market(const std::filesystem::path& path, const Matrix& A) {
  const Kokkos::Profiling::ScopedRegion region("Keyfold::write_matrix_market");
  detail::check_pattern(detail::HostExecution(), "Keyfold::write_matrix_market: A", A);
  detail::OutputFile file(path);
  file.write(file.prepare(detail::format_header(A)));
  detail::write_entries(file, A);
  file.commit();
}

}  // namespace Keyfold
