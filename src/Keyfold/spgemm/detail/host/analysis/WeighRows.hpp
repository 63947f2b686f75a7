#pragma once

#include <Keyfold/sparse/pattern/HostParts.hpp>
#include <Keyfold/spgemm/detail/host/Tuning.hpp>
#include <Keyfold/spgemm/detail/host/analysis/RowAnalysis.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace Keyfold::detail::host {

/// About how long a row takes, in terms.
inline std::int64_t weight_of(const Row& row) {
  return static_cast<std::int64_t>(row.terms + (row.end - row.begin)) + row_weight;
}

/// What one thread finds in its part of A and B, or what all of them find.
struct Totals {
  std::int64_t terms = 0;
  std::int64_t weight = 0;
  std::int64_t longest = 0;       ///< the most terms in a row
  std::size_t pattern_tiles = 0;  ///< the room for them
  std::size_t value_tiles = 0;

  void add(const Totals& more) {
    terms += more.terms;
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

/// Counts each row's terms, as differences of a running sum: a loop for each short row would be
/// mispredicted.
template <class Index, class Offset>
struct WeighRows {
  RowAnalysis<Index, Offset> analysis;
  std::span<Totals> parts;

  void operator()(std::int64_t part) const {
    const auto a = analysis.factors.a;
    const auto b = analysis.factors.b;
    auto [i, last] = rows_of_part(a, part, std::ssize(parts));
    Totals sum;
    std::array<std::int64_t, weighed_entries + 1> running{};
    for (std::size_t at = i < last ? a.begin(i) : 0; i < last; at += weighed_entries) {
      const std::size_t count = std::min(weighed_entries, a.begin(last) - at);
      std::int64_t total = running[0] = running[weighed_entries];
      cpu::unrolled(count,
                    [&](std::size_t j) { running[j + 1] = total += b.length(a.entries[at + j]); });
      for (; i < last && std::cmp_less_equal(a.end(i), at + count); ++i) {
        const std::int64_t terms = running[a.end(i) - at] - sum.terms;
        analysis.terms[i] = std::min<std::int64_t>(terms, analysis.countless);
        sum.add({terms, weight_of(analysis.row(i)), terms});
      }
    }
    parts[part] = sum;
  }
};

}  // namespace Keyfold::detail::host
