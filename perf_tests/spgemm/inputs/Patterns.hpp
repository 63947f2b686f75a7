#pragma once

// Generators of sparsity patterns, on the host. Each gives the same pattern on every machine.

#include "../Contender.hpp"

#include <cstdint>
#include <vector>

namespace bench {

/// Rows are sorted and free of repeats unless a function says otherwise.
struct Pattern {
  Index columns = 0;
  std::vector<Index> row_map{0};
  std::vector<Index> entries;

  [[nodiscard]] Index rows() const { return static_cast<Index>(row_map.size() - 1); }
};

/// The 5-point stencil on a grid of `side` squared points.
Pattern star_2d(Index side);
/// The 7-point stencil on a grid of `side` cubed points.
Pattern star_3d(Index side);
/// The 27-point stencil on a grid of `side` cubed points.
Pattern box_3d(Index side);
/// A smoothed prolongator: box_3d(side) times the aggregation of its points in cubes of 27.
Pattern prolongator(Index side);

/// An unstructured mesh: a random point in each of `side` cubed cells, joined to those near it. A
/// row has about 15 entries.
Pattern cloud(Index side);
/// Each entry becomes a dense block of `height` rows and `width` columns.
Pattern with_blocks(const Pattern& pattern, Index height, Index width);
Pattern times(const Pattern& a, const Pattern& b);

/// The smoothed prolongator of any square pattern: it times a greedy aggregation of its points.
Pattern smoothed_aggregation(const Pattern& pattern);

/// One entry a row, each `stride` columns after the one before, around a square of that size.
Pattern strided(Index size, Index stride);
/// `degree` entries a row on average, placed uniformly.
Pattern uniform_random(Index rows, Index columns, Index degree, std::uint64_t seed = 1);
/// An R-MAT graph (.57, .19, .19, .05) of 2^scale shuffled vertices and `degree` edges for each.
Pattern rmat(int scale, Index degree);

/// A square pattern with its rows and columns renumbered by one random permutation.
Pattern renumbered(const Pattern& pattern);
/// Each row's entries in random order.
Pattern unsorted(Pattern pattern);
Pattern with_dense_row(const Pattern& pattern, Index dense_row);
Pattern with_dense_column(const Pattern& pattern, Index column);

}  // namespace bench
