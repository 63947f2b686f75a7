#pragma once

#include <Keyfold/backend/gpu/Machine.hpp>
#include <Keyfold/core/Loops.hpp>
#include <Keyfold/sparse/pattern/Pattern.hpp>
#include <Keyfold/sparse/pattern/Tile.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

namespace Keyfold::detail {

/// What one pass over a pattern learns.
struct PatternStats {
  std::int64_t faults = 0;     ///< offsets and columns that are out of range or out of order
  std::int64_t descents = 0;   ///< entries whose column does not pass the one before, in a row
  std::int64_t tile_runs = 0;  ///< runs of neighbouring entries that share a tile
  std::int64_t long_rows = 0;  ///< rows of more than long_row entries

  static constexpr unsigned long_row = 1024;

  KOKKOS_FUNCTION void operator+=(const PatternStats& more) {
    faults += more.faults;
    descents += more.descents;
    tile_runs += more.tile_runs;
    long_rows += more.long_rows;
  }

  /// Whether every row is sorted, with no repeated column.
  [[nodiscard]] KOKKOS_FUNCTION bool sorted() const { return descents == 0; }
};

/// Gathers the PatternStats of `studied`, and adds the faults of `checked` and, if `Both`, its
/// descents. It trusts neither, and its steps take equal time however long the rows are.
template <class ExecutionSpace, class Index, class Offset, bool Both = false>
struct InspectPatterns {
  using value_type = PatternStats;

  /// Items to a step: a loop that vectorises on a CPU, a few loads in flight on a GPU.
  static constexpr std::int64_t grain = is_cpu<ExecutionSpace> ? 2048 : 4;

  Pattern<Index, Offset> studied;
  Pattern<Index, Offset> checked;

  [[nodiscard]] auto policy(const ExecutionSpace& exec) const {
    const auto items =
        std::max<std::uint64_t>({std::uint64_t(studied.rows), std::uint64_t(studied.nnz),
                                 std::uint64_t(checked.rows), std::uint64_t(checked.nnz)});
    return range(exec, (items / grain) + 1);
  }

  KOKKOS_FUNCTION void operator()(std::int64_t step, PatternStats& sum) const {
    PatternStats other;
    inspect(studied, step * grain, sum);
    inspect(checked, step * grain, other);
    sum.faults += other.faults;
    sum.descents += Both ? other.descents : 0;
  }

 private:
  // As unsigned numbers, negative offsets and columns are too large.
  using UnsignedIndex = std::make_unsigned_t<Index>;
  using UnsignedOffset = std::make_unsigned_t<Offset>;

  /// The first row of the step that starts at entry `first`. A CPU's steps share the rows evenly,
  /// and so mostly find a row's entries in the cache.
  KOKKOS_FUNCTION static std::int64_t row_at(const Pattern<Index, Offset>& pattern,
                                             std::int64_t first) {
    const auto rows = static_cast<std::int64_t>(pattern.rows);
    const auto nnz = static_cast<std::int64_t>(pattern.nnz);
    if (is_cpu<ExecutionSpace> && rows < nnz && first < nnz) {
      return static_cast<std::int64_t>(static_cast<double>(first) / static_cast<double>(nnz) *
                                       static_cast<double>(rows));
    }
    return Kokkos::min(first, rows);
  }

  KOKKOS_FUNCTION static void inspect(const Pattern<Index, Offset>& pattern, std::int64_t first,
                                      PatternStats& sum) {
    const auto nnz = static_cast<UnsignedOffset>(pattern.nnz);
    const auto columns = static_cast<UnsignedIndex>(pattern.columns);
    const Index* entries = pattern.entries;
    int faults = 0;
    int descents = 0;
    int tile_runs = 0;

    if (first == 0) {
      faults += nnz > 0 && static_cast<UnsignedIndex>(entries[0]) >= columns;
      tile_runs += nnz > 0;
      faults += pattern.row_map != nullptr &&
                (pattern.row_map[0] != 0 || pattern.row_map[pattern.rows] != pattern.nnz);
    }
    const auto compare = [&](std::int64_t count) {
      for (int i = 0; i < count; ++i) {
        const auto column = static_cast<UnsignedIndex>(entries[first + i + 1]);
        const auto before = static_cast<UnsignedIndex>(entries[first + i]);
        faults += column >= columns;
        descents += column <= before;
        tile_runs += (column ^ before) >= tile_width;
      }
    };
    // A constant count lets a GPU issue all its loads at once.
    if (const std::int64_t left = static_cast<std::int64_t>(nnz) - 1 - first; left >= grain) {
      compare(grain);
    } else {
      compare(left);
    }
    const auto* offsets = reinterpret_cast<const UnsignedOffset*>(pattern.row_map);
    const std::int64_t first_row = row_at(pattern, first);
    const std::int64_t last_row = row_at(pattern, first + grain);
    int long_rows = 0;
    for (std::int64_t row = first_row; row < last_row; ++row) {
      faults += (offsets[row + 1] < offsets[row]) + (offsets[row + 1] > nnz);
      long_rows += offsets[row + 1] - offsets[row] > PatternStats::long_row;
    }
    // The comparisons took each step from one row to the next for a step within a row.
    for (std::int64_t row = first_row; faults == 0 && row < last_row; ++row) {
      const UnsignedOffset begin = offsets[row];
      if (0 < begin && begin < offsets[row + 1]) descents -= entries[begin] <= entries[begin - 1];
    }
    sum.long_rows += long_rows;
    sum.faults += faults;
    sum.descents += descents;
    sum.tile_runs += tile_runs;
  }
};

/// Throws std::invalid_argument for the first fault in `matrix`, if it has one. The message
/// starts with `subject`, such as "Keyfold::spgemm: A". Slow: call it once a fault is known.
template <class ExecutionSpace, SparseMatrix Matrix>
void diagnose(const ExecutionSpace& exec, const std::string& subject, const Matrix& matrix) {
  using std::to_string;
  const auto refuse = [&](const std::string& cause) {
    throw std::invalid_argument(subject + cause);
  };
  const auto on_host = [&](const auto& view) {
    auto copy = Kokkos::create_mirror(
        Kokkos::view_alloc(Kokkos::HostSpace{}, Kokkos::WithoutInitializing), view);
    Kokkos::deep_copy(exec, copy, view);
    exec.fence("Keyfold::diagnose");
    return copy;
  };
  const auto row_map = on_host(matrix.row_map());
  const auto entries = on_host(matrix.entries());
  if (row_map.size() == 0) return;
  const auto rows = matrix.rows();
  if (row_map(0) != 0) refuse("'s row map starts at " + to_string(row_map(0)) + ", not at 0");
  for (typename Matrix::index_type row = 0; row < rows; ++row) {
    if (row_map(row + 1) < row_map(row)) {
      refuse("'s row map decreases at row " + to_string(row) + ", from " + to_string(row_map(row)) +
             " to " + to_string(row_map(row + 1)));
    }
  }
  if (row_map(rows) != matrix.nnz()) {
    refuse("'s row map ends at " + to_string(row_map(rows)) + ", but there are " +
           to_string(matrix.nnz()) + " entries");
  }
  for (typename Matrix::index_type row = 0; row < rows; ++row) {
    for (auto i = row_map(row); i < row_map(row + 1); ++i) {
      if (std::cmp_less(entries(i), 0) || entries(i) >= matrix.columns()) {
        refuse(" has column " + to_string(entries(i)) + " in row " + to_string(row) +
               ", out of range for " + to_string(matrix.columns()) + " columns");
      }
    }
  }
}

/// Runs InspectPatterns, and waits for the PatternStats.
template <bool Both = false, class ExecutionSpace, class Index, class Offset>
PatternStats inspect_patterns(const ExecutionSpace& exec, const Pattern<Index, Offset>& studied,
                              const Pattern<Index, Offset>& checked = {}) {
  const InspectPatterns<ExecutionSpace, Index, Offset, Both> inspect{
      studied, checked == studied ? Pattern<Index, Offset>{} : checked};
  PatternStats stats;
  Kokkos::parallel_reduce("Keyfold::inspect", inspect.policy(exec), inspect, stats);
  return stats;
}

/// Inspects `matrix`, and throws as diagnose() does.
template <class ExecutionSpace, SparseMatrix Matrix>
PatternStats check_pattern(const ExecutionSpace& exec, const std::string& subject,
                           const Matrix& matrix) {
  const PatternStats stats = inspect_patterns(exec, pattern_of(matrix));
  if (stats.faults != 0) diagnose(exec, subject, matrix);
  return stats;
}

}  // namespace Keyfold::detail
