#pragma once

#include <Keyfold/spgemm/detail/host/Tuning.hpp>
#include <Keyfold/spgemm/detail/host/accumulators/RowAccumulator.hpp>
#include <Keyfold/spgemm/detail/host/analysis/RepeatedRows.hpp>
#include <Keyfold/spgemm/detail/host/analysis/TiledRows.hpp>
#include <Keyfold/spgemm/detail/host/schedule/Task.hpp>
#include <Keyfold/spgemm/detail/host/terms/Factors.hpp>
#include <Keyfold/spgemm/detail/host/terms/Row.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace Keyfold::detail::host {

/// A row's part in a run of repeating rows. A run's first row has the run's period instead.
enum class Period : std::uint8_t { none = 0, continued = 255 };

/// All that the kernels know about one product, as bare pointers.
template <class Index, class Offset>
struct RowAnalysis {
  /// Stands for this many terms, or more.
  static constexpr std::uint32_t countless = std::numeric_limits<std::uint32_t>::max();

  Factors<Index, Offset> factors;
  RepeatedRows<Index, Offset> repeated_rows;
  PatternTiles<Index, Offset> pattern_tiles;
  ValueTiles<Index, Offset> value_tiles;  ///< only beside the former
  std::uint32_t* terms = nullptr;         ///< of each row
  Period* periods = nullptr;
  /// C's. Until the offsets are known, `row_map[i + 1]` is the length of row i.
  Offset* row_map = nullptr;

  [[nodiscard]] Row row(std::size_t i) const {
    return {static_cast<std::size_t>(factors.a.row_map[i]),
            static_cast<std::size_t>(factors.a.row_map[i + 1]), terms[i], 0,
            static_cast<std::uint64_t>(factors.b.columns)};
  }

  /// The part of row i that belongs to `task`.
  [[nodiscard]] Row row(const Task& task, std::size_t i) const {
    return task.piece ? *task.piece : row(i);
  }

  /// The end of the run that starts at row `first`, or else of the rows from there that are in no
  /// run, with `block_terms` rows and terms at most. It is after `first`.
  [[nodiscard]] std::size_t block_end(const Task& task, std::size_t first) const {
    std::size_t last = first + 1;
    if (task.piece) return last;
    if (periods[first] != Period::none) {
      while (last < task.last && periods[last] == Period::continued) ++last;
      return last;
    }
    std::uint64_t sum = terms[first];
    const std::size_t limit = std::min<std::size_t>(task.last, first + block_terms);
    while (last < limit && periods[last] == Period::none && (sum += terms[last]) <= block_terms)
      ++last;
    return last;
  }

  /// The rows from `first` up to `last` as one.
  [[nodiscard]] Row rows(const Task& task, std::size_t first, std::size_t last) const {
    Row all = row(task, first);
    for (std::size_t i = first + 1; i < last; ++i) all.terms += terms[i];
    all.end = row(task, last - 1).end;
    return all;
  }

  [[nodiscard]] Counts counts(std::size_t first, std::size_t last) const {
    return {terms + first, terms + last};
  }

  /// The period of the run that starts at row `first`, or zero if none does.
  [[nodiscard]] std::uint16_t period(const Task& task, std::size_t first) const {
    return task.piece ? 0 : static_cast<std::uint16_t>(periods[first]);
  }

  /// The entries of C that `task` writes in the rows from `first` up to `last`.
  [[nodiscard]] Extent output(const Task& task, std::size_t first, std::size_t last) const {
    if (task.piece) return {task.offset, task.nnz};
    return {static_cast<std::size_t>(row_map[first]),
            static_cast<std::size_t>(row_map[last] - row_map[first])};
  }
};

}  // namespace Keyfold::detail::host
