#include "Patterns.hpp"

#include "../Scramble.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>
#include <span>
#include <utility>

namespace bench {
namespace {

/// A stream of random numbers. The standard distributions differ between standard libraries.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(scramble(seed)) {}

  double fraction() { return uniform(state_++); }
  Index below(Index bound) { return static_cast<Index>(fraction() * static_cast<double>(bound)); }
  void shuffle(std::span<Index> items) {
    for (auto size = static_cast<Index>(items.size()); size > 1; --size) {
      std::swap(items[size - 1], items[below(size)]);
    }
  }
  std::vector<Index> permutation(Index size) {
    std::vector<Index> items(size);
    std::iota(items.begin(), items.end(), 0);
    shuffle(items);
    return items;
  }

 private:
  std::uint64_t state_;
};

std::span<const Index> row_of(const Pattern& pattern, Index row) {
  const Index* entries = pattern.entries.data();
  return {entries + pattern.row_map[row], entries + pattern.row_map[row + 1]};
}

/// `fill(row, add)` calls `add(column)` for the row's columns, in any order and with repeats.
template <class Fill>
Pattern from_rows(Index rows, Index columns, const Fill& fill) {
  Pattern pattern{columns, {0}, {}};
  auto& entries = pattern.entries;
  for (Index row = 0; row < rows; ++row) {
    fill(row, [&](Index column) { entries.push_back(column); });
    const auto begin = entries.begin() + pattern.row_map.back();
    if (!std::is_sorted(begin, entries.end())) std::sort(begin, entries.end());
    entries.erase(std::unique(begin, entries.end()), entries.end());
    pattern.row_map.push_back(static_cast<Index>(entries.size()));
  }
  return pattern;
}

using Point = std::array<Index, 3>;

/// The points of a grid, and for each its neighbours up to `reach` steps away along the axes.
class Grid {
 public:
  Grid(Index side, Index layers, Index reach) : side_(side), layers_(layers) {
    for (Index box = 0; box < 27; ++box) {
      const Point step{(box % 3) - 1, (box / 3 % 3) - 1, (box / 9) - 1};
      if (std::abs(step[0]) + std::abs(step[1]) + std::abs(step[2]) <= reach) {
        steps_.push_back(step);
      }
    }
  }

  [[nodiscard]] Index points() const { return side_ * side_ * layers_; }
  [[nodiscard]] Index number(const Point& p) const {
    return p[0] + (side_ * (p[1] + (side_ * p[2])));
  }

  template <class Visit>
  void for_each_neighbour(Index point, const Visit& visit) const {
    const Point from{point % side_, point / side_ % side_, point / side_ / side_};
    for (const Point& step : steps_) {
      const Point to{from[0] + step[0], from[1] + step[1], from[2] + step[2]};
      if (std::min({to[0], to[1], to[2]}) >= 0 && std::max(to[0], to[1]) < side_ &&
          to[2] < layers_) {
        visit(to);
      }
    }
  }

 private:
  Index side_;
  Index layers_;
  std::vector<Point> steps_;
};

Pattern stencil(const Grid& grid) {
  return from_rows(grid.points(), grid.points(), [&](Index row, const auto& add) {
    grid.for_each_neighbour(row, [&](const Point& point) { add(grid.number(point)); });
  });
}

}  // namespace

Pattern star_2d(Index side) {
  return stencil(Grid(side, 1, 1));
}

Pattern star_3d(Index side) {
  return stencil(Grid(side, side, 1));
}

Pattern box_3d(Index side) {
  return stencil(Grid(side, side, 3));
}

Pattern prolongator(Index side) {
  const Grid fine(side, side, 3);
  const Grid coarse((side + 2) / 3, (side + 2) / 3, 0);
  return from_rows(fine.points(), coarse.points(), [&](Index row, const auto& add) {
    Index last = -1;
    fine.for_each_neighbour(row, [&](const Point& p) {
      const Index aggregate = coarse.number({p[0] / 3, p[1] / 3, p[2] / 3});
      if (aggregate != std::exchange(last, aggregate)) add(aggregate);
    });
  });
}

Pattern cloud(Index side) {
  constexpr double radius_squared = 2.4;
  const Index points = side * side * side;
  std::vector<std::array<double, 3>> places(points);
  Random random(4);
  for (Index i = 0; i < points; ++i) {
    const Point cell{i % side, i / side % side, i / side / side};
    for (int axis = 0; axis < 3; ++axis)
      places[i][axis] = static_cast<double>(cell[axis]) + random.fraction();
  }
  return from_rows(points, points, [&](Index row, const auto& add) {
    for (Index box = 0; box < 125; ++box) {
      const Index other = row + (box % 5 - 2) + (side * (box / 5 % 5 - 2 + side * (box / 25 - 2)));
      if (other < 0 || other >= points) continue;
      double squares = 0;
      for (int axis = 0; axis < 3; ++axis) {
        const double distance = places[row][axis] - places[other][axis];
        squares += distance * distance;
      }
      if (squares < radius_squared) add(other);
    }
  });
}

Pattern with_blocks(const Pattern& pattern, Index height, Index width) {
  return from_rows(pattern.rows() * height, pattern.columns * width,
                   [&](Index row, const auto& add) {
                     for (const Index block : row_of(pattern, row / height)) {
                       for (Index column = 0; column < width; ++column)
                         add((block * width) + column);
                     }
                   });
}

Pattern times(const Pattern& a, const Pattern& b) {
  std::vector<Index> last_row(b.columns, -1);
  return from_rows(a.rows(), b.columns, [&](Index row, const auto& add) {
    for (const Index inner : row_of(a, row)) {
      for (const Index column : row_of(b, inner)) {
        if (std::exchange(last_row[column], row) != row) add(column);
      }
    }
  });
}

Pattern smoothed_aggregation(const Pattern& pattern) {
  constexpr Index none = -1;
  std::vector<Index> aggregate(pattern.rows(), none);
  const auto is_taken = [&](Index point) { return aggregate[point] != none; };
  Index aggregates = 0;
  // A point with no taken neighbour starts an aggregate, and the rest then join a neighbour's.
  for (Index root = 0; root < pattern.rows(); ++root) {
    if (is_taken(root) || std::ranges::any_of(row_of(pattern, root), is_taken)) continue;
    for (const Index point : row_of(pattern, root)) aggregate[point] = aggregates;
    aggregate[root] = aggregates++;
  }
  std::vector<Index> joined = aggregate;
  for (Index point = 0; point < pattern.rows(); ++point) {
    if (is_taken(point)) continue;
    joined[point] = aggregate[*std::ranges::find_if(row_of(pattern, point), is_taken)];
  }
  return from_rows(pattern.rows(), aggregates, [&](Index row, const auto& add) {
    add(joined[row]);
    for (const Index point : row_of(pattern, row)) add(joined[point]);
  });
}

Pattern strided(Index size, Index stride) {
  return from_rows(size, size, [&](Index row, const auto& add) {
    add(static_cast<Index>(std::int64_t{row} * stride % size));
  });
}

Pattern uniform_random(Index rows, Index columns, Index degree, std::uint64_t seed) {
  Random random(seed);
  std::vector<Index> lengths(rows);
  for (Index entry = 0; entry < rows * degree; ++entry) ++lengths[random.below(rows)];
  return from_rows(rows, columns, [&](Index row, const auto& add) {
    for (Index entry = 0; entry < lengths[row]; ++entry) add(random.below(columns));
  });
}

Pattern rmat(int scale, Index degree) {
  Random random(scale);
  const Index vertices = Index{1} << scale;
  std::vector<std::vector<Index>> edges(vertices);
  for (Index edge = 0; edge < vertices * degree; ++edge) {
    Index from = 0;
    Index to = 0;
    for (int level = 0; level < scale; ++level) {
      const double quadrant = random.fraction();
      const bool lower = quadrant >= 0.57 + 0.19;
      const bool right = quadrant >= (lower ? 0.57 + 0.19 + 0.19 : 0.57);
      from = (2 * from) + (lower ? 1 : 0);
      to = (2 * to) + (right ? 1 : 0);
    }
    edges[from].push_back(to);
  }
  return renumbered(from_rows(vertices, vertices, [&](Index row, const auto& add) {
    std::ranges::for_each(edges[row], add);
  }));
}

Pattern renumbered(const Pattern& pattern) {
  const std::vector<Index> new_number = Random(2).permutation(pattern.rows());
  std::vector<Index> old_number(new_number.size());
  for (Index old = 0; old < pattern.rows(); ++old) old_number[new_number[old]] = old;
  return from_rows(pattern.rows(), pattern.columns, [&](Index row, const auto& add) {
    for (const Index column : row_of(pattern, old_number[row])) add(new_number[column]);
  });
}

Pattern unsorted(Pattern pattern) {
  Random random(3);
  Index* entries = pattern.entries.data();
  for (Index row = 0; row < pattern.rows(); ++row) {
    random.shuffle({entries + pattern.row_map[row], entries + pattern.row_map[row + 1]});
  }
  return pattern;
}

Pattern with_dense_row(const Pattern& pattern, Index dense_row) {
  return from_rows(pattern.rows(), pattern.columns, [&](Index row, const auto& add) {
    std::ranges::for_each(row_of(pattern, row), add);
    for (Index column = 0; row == dense_row && column < pattern.columns; ++column) add(column);
  });
}

Pattern with_dense_column(const Pattern& pattern, Index column) {
  return from_rows(pattern.rows(), pattern.columns, [&](Index row, const auto& add) {
    std::ranges::for_each(row_of(pattern, row), add);
    add(column);
  });
}

}  // namespace bench
