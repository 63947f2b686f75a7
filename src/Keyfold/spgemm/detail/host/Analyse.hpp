#pragma once

// The kernels that look at A and B before any product is formed.

#include <Keyfold/sparse/detail/HostParts.hpp>
#include <Keyfold/spgemm/detail/host/Problem.hpp>
#include <Keyfold/spgemm/detail/host/Tuning.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>

namespace Keyfold::detail::host {

/// About how long a row takes, in products.
inline std::int64_t weight_of(const Row& row) {
  return static_cast<std::int64_t>(row.products + (row.end - row.begin)) + row_weight;
}

/// What one thread finds in its part of A and B, or what all of them find.
struct Totals {
  std::int64_t products = 0;
  std::int64_t weight = 0;
  std::int64_t longest = 0;       ///< the most products in a row
  std::size_t pattern_tiles = 0;  ///< the room for them
  std::size_t value_tiles = 0;

  void add(const Totals& more) {
    products += more.products;
    weight += more.weight;
    longest = std::max(longest, more.longest);
    pattern_tiles += more.pattern_tiles;
    value_tiles += more.value_tiles;
  }
};

inline Totals sum_of(std::span<const Totals> parts) {
  Totals sum;
  for (const Totals& part : parts) sum.add(part);
  return sum;
}

/// Counts each row's products, as differences of a running sum: a loop for each short row would be
/// mispredicted.
template <class Index, class Offset>
struct WeighRows {
  Problem<Index, Offset> problem;
  std::span<Totals> parts;

  void operator()(std::int64_t part) const {
    const auto a = problem.factors.a;
    const auto b = problem.factors.b;
    auto [i, last] = rows_of_part(a, part, std::ssize(parts));
    Totals sum;
    std::array<std::int64_t, weighed_entries + 1> running{};
    for (std::size_t at = i < last ? a.begin(i) : 0; i < last; at += weighed_entries) {
      const std::size_t count = std::min(weighed_entries, a.begin(last) - at);
      std::int64_t total = running[0] = running[weighed_entries];
      cpu::unrolled(count,
                    [&](std::size_t j) { running[j + 1] = total += b.length(a.entries[at + j]); });
      for (; i < last && std::cmp_less_equal(a.end(i), at + count); ++i) {
        const std::int64_t products = running[a.end(i) - at] - sum.products;
        problem.products[i] = std::min<std::int64_t>(products, problem.countless);
        sum.add({products, weight_of(problem.row(i)), products});
      }
    }
    parts[part] = sum;
  }
};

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
  Problem<Index, Offset> problem;
  std::span<const Totals> parts;

  void operator()(std::int64_t part) const {
    const auto& b = problem.factors.b;
    const auto [first, last] = rows_of_part(b, part, std::ssize(parts));
    const Totals before = sum_of(parts.first(part));
    problem.shapes.describe(b, first, last);
    problem.pattern_tiles.describe(b, first, last, before.pattern_tiles);
    problem.value_tiles.describe(b, first, last, before.value_tiles);
    for (Index k = first; problem.factors.by_column != nullptr && k < last; ++k) {
      if (std::cmp_greater(b.length(k), most_unordered_length)) order(b.begin(k), b.end(k));
    }
  }

 private:
  void order(Offset begin, Offset end) const {
    const std::span positions(problem.factors.by_column + begin, problem.factors.by_column + end);
    std::iota(positions.begin(), positions.end(), begin);
    std::ranges::sort(positions, {}, [columns = problem.factors.b.entries](Offset at) {
      return std::pair(columns[at], at);
    });
  }
};

}  // namespace Keyfold::detail::host
