#pragma once

#include "support/Reference.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>
#include <utility>
#include <vector>

namespace Keyfold::test {

/// The same numbers from a seed on every platform, which the standard distributions are not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::int64_t below(std::int64_t bound) { return static_cast<std::int64_t>(engine_() % bound); }
  std::int64_t between(std::int64_t low, std::int64_t high) { return low + below(high - low + 1); }
  bool one_in(int n) { return below(n) == 0; }
  double small_value() { return static_cast<double>(between(-3, 3)); }

  /// From 1 to `most`, with each power of ten as likely as the next.
  std::int64_t scale(std::int64_t most) {
    return std::llround(
        std::pow(static_cast<double>(most), static_cast<double>(below(1001)) / 1000));
  }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (std::int64_t i = std::ssize(items); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
  }

 private:
  std::mt19937_64 engine_;
};

/// Turns a small integer into a real whose sums depend on their order.
inline double inexact(double value) {
  return std::exp(value * 4.3) - 1.7;
}

/// How the rows of a random matrix look.
struct RowStyle {
  std::int64_t least_runs = 1;
  std::int64_t most_runs = 8;
  std::int64_t run = 1;   ///< neighbouring columns in a run
  std::int64_t band = 0;  ///< columns near the diagonal that a row may use; zero for all
  bool skewed = false;    ///< many rows empty or short, and a few long
  bool tidy = true;       ///< sorted, with no repeated column
};

inline RowStyle random_style(Random& random, std::int64_t most_entries, std::int64_t columns) {
  RowStyle style;
  style.run = random.one_in(2) ? 1 : random.scale(std::min<std::int64_t>(most_entries, 40));
  style.least_runs = 0;
  style.most_runs = random.scale(std::max<std::int64_t>(most_entries / style.run, 1));
  style.band = random.one_in(2) ? 0 : random.scale(columns);
  style.skewed = random.one_in(3);
  style.tidy = !random.one_in(4);
  return style;
}

inline Listing random_matrix(Random& random, std::int64_t rows, std::int64_t columns,
                             const RowStyle& style) {
  const std::int64_t band = style.band == 0 ? columns : std::min(style.band, columns);
  std::vector<Row> list(rows);
  for (std::int64_t i = 0; i < rows; ++i) {
    const std::int64_t left = (columns - band) / rows * i;
    const std::int64_t runs = style.skewed ? random.scale(style.most_runs + 1) - 1
                                           : random.between(style.least_runs, style.most_runs);
    Row& row = list[i];
    for (std::int64_t run = 0; run < runs; ++run) {
      const std::int64_t first = left + random.below(band);
      for (std::int64_t j = 0; j < std::min(style.run, columns - first); ++j) {
        row.emplace_back(first + j, random.small_value());
      }
    }
    if (style.tidy) {
      std::ranges::sort(row);
      const auto repeats = std::ranges::unique(row, {}, &Row::value_type::first);
      row.erase(repeats.begin(), repeats.end());
    } else {
      random.shuffle(row);
    }
  }
  return by_rows(columns, list);
}

/// A matrix of any style, with up to `most_entries` in a row.
inline Listing any_matrix(Random& random, std::int64_t rows, std::int64_t columns,
                          std::int64_t most_entries) {
  return random_matrix(random, rows, columns, random_style(random, most_entries, columns));
}

}  // namespace Keyfold::test
