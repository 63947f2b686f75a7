#pragma once

#include <Keyfold/backend/cpu/Instructions.hpp>
#include <Keyfold/core/Allocate.hpp>
#include <Keyfold/sparse/pattern/HostParts.hpp>
#include <Keyfold/sparse/pattern/Pattern.hpp>

// A transpose for CPUs: a counting sort. Each thread takes a part of the rows, and has a counter
// for each column that the part spans, so the order is stable and there are no atomics.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace Keyfold::detail {

template <class Index, class Offset>
struct ColumnCounters {
  Index first_row = 0;
  Index last_row = 0;
  std::size_t low = 0;  ///< the columns are from `low` up to `high`
  std::size_t high = 0;
  Offset* items = nullptr;

  /// Calls `visit(counter, j)` for each column `begin + j`, before `end`, that has a counter.
  template <class Visit>
  void for_each(std::size_t begin, std::size_t end, const Visit& visit) const {
    for (std::size_t c = std::max(begin, low), stop = std::min(end, high); c < stop; ++c) {
      visit(items[c - low], c - begin);
    }
  }
};

/// The steps that turn the counters into the places where each part writes its first entry of
/// each column.
template <class Index, class Offset>
struct CountingTranspose {
  using Part = ColumnCounters<Index, Offset>;

  Pattern<Index, Offset> a;
  std::span<Part> parts;
  std::span<std::size_t> before;  ///< the entries before each stretch of the columns

  [[nodiscard]] std::span<const Index> entries_of(const Part& part) const {
    if (part.first_row == part.last_row) return {};
    return {a.entries + a.begin(part.first_row), a.entries + a.begin(part.last_row)};
  }

  [[nodiscard]] std::pair<std::size_t, std::size_t> stretch(std::size_t which) const {
    const std::size_t columns = a.columns;
    const std::size_t length = divide_up(columns, before.size());
    return {std::min(which * length, columns), std::min((which + 1) * length, columns)};
  }

  void survey(std::size_t which) const {
    Part& part = parts[which];
    std::tie(part.first_row, part.last_row) = rows_of_part(a, which, std::ssize(parts));
    if (which + 1 == parts.size() || entries_of(part).empty()) return;
    const auto [least, most] = cpu::bounds_of(entries_of(part).data(), entries_of(part).size());
    part.low = least;
    part.high = static_cast<std::size_t>(most) + 1;
  }

  void count(std::size_t which) const {
    const Part part = parts[which];
    std::fill_n(part.items, part.high - part.low, Offset{0});
    for (const Index column : entries_of(part)) ++part.items[column - part.low];
  }

  void total(std::size_t which) const {
    const auto [begin, end] = stretch(which);
    Offset sum = 0;
    for (const Part& part : parts) {
      part.for_each(begin, end, [&](Offset count, std::size_t) { sum += count; });
    }
    before[which] = sum;
  }

  /// A block of columns at a time, so that every loop but one vectorises.
  void place(std::size_t which) const {
    constexpr std::size_t block = 1024;
    auto running = static_cast<Offset>(before[which]);
    for (auto [begin, last] = stretch(which); begin < last; begin += block) {
      const std::size_t end = std::min(begin + block, last);
      std::array<Offset, block> starts{};
      for (const Part& part : parts) {
        part.for_each(begin, end, [&](Offset count, std::size_t j) { starts[j] += count; });
      }
      for (std::size_t j = 0; j < end - begin; ++j) running += std::exchange(starts[j], running);
      for (const Part& part : parts) {
        part.for_each(begin, end, [&](Offset& count, std::size_t j) {
          starts[j] += std::exchange(count, starts[j]);
        });
      }
    }
  }

  template <void (CountingTranspose::*Step)(std::size_t) const>
  struct Run {
    const CountingTranspose* steps;

    void operator()(std::size_t which) const { (steps->*Step)(which); }
  };
};

/// Calls `move(place, row, entry)` for each entry of a part. It writes to `move.entries` and
/// `move.to`.
template <class Index, class Offset, class Move>
struct MoveToColumns {
  /// A smaller transpose stays in the caches.
  static constexpr Offset least_prefetched = 600'000;

  Pattern<Index, Offset> a;
  const ColumnCounters<Index, Offset>* parts;
  Move move;

  void operator()(std::size_t which) const {
    const auto part = parts[which];
    const Move mover = move;
    const Index* columns = a.entries;
    const bool prefetches = a.nnz >= least_prefetched;
    for (Index row = part.first_row; row < part.last_row; ++row) {
      for (Offset entry = a.begin(row), end = a.end(row); entry < end; ++entry) {
        const Offset place = part.items[columns[entry] - part.low]++;
        mover(place, row, entry);
        if (prefetches) {
          cpu::prefetch_next_line(mover.entries + place);
          cpu::prefetch_next_line(mover.to + place);
        }
      }
    }
  }
};

/// Calls `move(place, row, entry)` for each entry of the checked `A`, with its place in the
/// transpose. Waits for `exec`, and returns the transpose's row map.
template <class ExecutionSpace, SparseMatrix Matrix, class Move>
auto transpose_by_counting(const ExecutionSpace& exec, const Matrix& A, const Move& move,
                           std::int64_t threads) {
  using Index = typename Matrix::index_type;
  using Offset = typename Matrix::offset_type;
  using Space = typename Matrix::memory_space;
  using Steps = CountingTranspose<Index, Offset>;
  // Beyond this many for each entry, the counters cost more than further threads save.
  constexpr std::size_t counters_per_entry = 2;

  const auto a = pattern_of(A);
  const std::size_t columns = a.columns;
  // The larger of the two, so that a count at the very top of its type does not wrap to nothing.
  auto row_map =
      allocate<Offset, Space>(exec, "Keyfold::transpose::row_map", std::max(columns, columns + 1));
  std::vector<std::size_t> before(part_count(a, threads));
  std::vector<typename Steps::Part> parts;
  Steps steps{a, {}, before};
  const auto survey = [&](std::size_t count) {
    parts.assign(count, {});
    steps.parts = parts;
    launch_or_call(exec, "Keyfold::transpose::survey", count,
                   typename Steps::template Run<&Steps::survey>{&steps});
    std::size_t sum = 0;
    for (const auto& part : parts) sum += part.high - part.low;
    return sum;
  };
  const std::size_t most = counters_per_entry * a.nnz;
  std::size_t count = survey(before.size());
  if (count > most) count = survey((most / columns) + 1);

  const auto counters = allocate<Offset, Space>(exec, "Keyfold::transpose::counters", count);
  Offset* free = counters.data();
  for (auto& part : parts) part.items = std::exchange(free, free + (part.high - part.low));
  // The last part counts in the row map, and so leaves there the end of each column.
  row_map(0) = 0;
  parts.back().items = row_map.data() + 1;
  parts.back().high = columns;

  launch_or_call(exec, "Keyfold::transpose::count", std::ssize(parts),
                 typename Steps::template Run<&Steps::count>{&steps});
  if (before.size() > 1) {
    launch(exec, "Keyfold::transpose::total", std::ssize(before),
           typename Steps::template Run<&Steps::total>{&steps});
    std::exclusive_scan(before.begin(), before.end(), before.begin(), std::size_t{0});
  }
  launch_or_call(exec, "Keyfold::transpose::place", std::ssize(before),
                 typename Steps::template Run<&Steps::place>{&steps});
  launch(exec, "Keyfold::transpose::move", std::ssize(parts),
         MoveToColumns<Index, Offset, Move>{a, parts.data(), move});
  return row_map;
}

}  // namespace Keyfold::detail
