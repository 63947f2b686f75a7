#pragma once

#include <Keyfold/spgemm/detail/host/analysis/WeighRows.hpp>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>

// The kernels that prepare B for faster walks along its rows.

namespace Keyfold::detail::host {

/// Measures the room for B's tiles.
template <class Index, class Offset>
struct MeasureTiles {
  Pattern<Index, Offset> b;
  std::span<Totals> parts;

  void operator()(std::int64_t part) const {
    const auto [first, last] = rows_of_part(b, part, std::ssize(parts));
    parts[part].pattern_tiles = PatternTiles<Index, Offset>::room_for(b, first, last);
    parts[part].value_tiles = ValueTiles<Index, Offset>::room_for(b, first, last);
  }
};

/// Fills in the shapes, the tiles and the order of B's rows, where there is room for them.
template <class Index, class Offset>
struct DescribeB {
  RowAnalysis<Index, Offset> analysis;
  std::span<const Totals> parts;

  void operator()(std::int64_t part) const {
    const auto& b = analysis.factors.b;
    const auto [first, last] = rows_of_part(b, part, std::ssize(parts));
    const Totals before = sum_of(parts.first(part));
    analysis.repeated_rows.describe(b, first, last);
    analysis.pattern_tiles.describe(b, first, last, before.pattern_tiles);
    analysis.value_tiles.describe(b, first, last, before.value_tiles);
    for (Index k = first; analysis.factors.by_column != nullptr && k < last; ++k) {
      if (std::cmp_greater(b.length(k), most_unordered_length)) order(b.begin(k), b.end(k));
    }
  }

 private:
  void order(Offset begin, Offset end) const {
    const std::span positions(analysis.factors.by_column + begin, analysis.factors.by_column + end);
    std::iota(positions.begin(), positions.end(), begin);
    std::ranges::sort(positions, {}, [columns = analysis.factors.b.entries](Offset at) {
      return std::pair(columns[at], at);
    });
  }
};

}  // namespace Keyfold::detail::host
