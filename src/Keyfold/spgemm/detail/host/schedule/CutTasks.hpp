#pragma once

#include <Keyfold/accumulator/HashOps.hpp>
#include <Keyfold/spgemm/detail/host/Tuning.hpp>
#include <Keyfold/spgemm/detail/host/analysis/RowAnalysis.hpp>
#include <Keyfold/spgemm/detail/host/analysis/WeighRows.hpp>
#include <Keyfold/spgemm/detail/host/schedule/Task.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace Keyfold::detail::host {

/// Sums up the rows' weights. Task t gets the rows that start between t and t + 1 shares.
/// A row that spans many shares leaves the tasks among them empty, and they take its pieces.
/// Pieces are ranges of columns, so each sum still has all its terms, in order.
template <class Index, class Offset>
struct CutTasks {
  RowAnalysis<Index, Offset> analysis;
  std::span<const Totals> parts;
  Task* tasks;
  std::int64_t share;
  std::int64_t threads;

  void operator()(std::int64_t part) const {
    const auto& a = analysis.factors.a;
    const auto [first, last] = rows_of_part(a, part, std::ssize(parts));
    std::int64_t weight = sum_of(parts.first(part)).weight;
    std::int64_t task = weight / share;
    for (Index i = first; i < last; ++i) {
      weight += weight_of(analysis.row(i));
      if (weight >= (task + 1) * share) {
        cut(i, task, weight / share);
        task = weight / share;
      }
    }
  }

 private:
  void cut(std::size_t i, std::int64_t ending, std::int64_t starting) const {
    const std::int64_t empty = starting - ending - 1;
    const std::int64_t pieces = std::min(empty / tasks_per_piece, threads);
    const bool is_split =
        pieces > 1 && split(i, {tasks + ending + 1, static_cast<std::size_t>(pieces)});
    tasks[ending].last = is_split ? i : i + 1;
    tasks[ending].heavy = empty > 0;
    tasks[starting].first = i + 1;
  }

  /// Makes `pieces` of row i, unless the slowest would take as long as the whole: each must
  /// search every row of B in the stretches that reach its columns.
  [[nodiscard]] bool split(std::size_t i, std::span<Task> pieces) const {
    const Row row = analysis.row(i);
    const Stretches none{
        0, static_cast<unsigned>(std::bit_width((row.end - row.begin) / (Stretches::count - 1)))};
    const auto stretches = surveyed_stretches(row, none);
    const auto samples = sorted_samples(stretches);
    const auto edge = [&](std::size_t j) -> std::uint64_t {
      if (j == 0) return row.low;
      return j == pieces.size() ? row.high : samples.at(j * cut_samples / pieces.size());
    };
    std::uint64_t slowest = 0;
    for (std::size_t j = 0; j < pieces.size(); ++j) {
      Row piece{row.end, row.end, 0, edge(j), edge(j + 1), true};
      piece.reached = none;
      std::uint64_t reached = 0;
      std::uint64_t searched = 0;
      for (const Row& stretch : stretches) {
        if (stretch.high <= piece.low || stretch.low >= piece.high) continue;
        piece.begin = std::min(piece.begin, stretch.begin);
        piece.end = stretch.end;
        piece.reached.bits |= none.bit_of(stretch.begin);
        reached += stretch.terms;
        searched += stretch.end - stretch.begin;
      }
      const std::uint64_t read = analysis.factors.b_is_sorted ? row.terms / pieces.size() : reached;
      slowest = std::max(slowest, read + (clipping_cost * searched));
      pieces[j] = {i, i + 1, piece, true};
    }
    if (std::cmp_less(slowest, weight_of(row))) return true;
    std::ranges::fill(pieces, Task{});
    return false;
  }

  [[nodiscard]] auto surveyed_stretches(const Row& row, Stretches cuts) const {
    std::array<Row, Stretches::count> stretches;
    Row rest = row;
    for (Row& stretch : stretches) {
      rest.end = std::min(cuts.end_of(rest.begin), row.end);
      stretch = analysis.factors.surveyed(rest);
      rest.begin = rest.end;
    }
    return stretches;
  }

  /// Columns of terms at irregular positions, from each stretch in proportion to its terms.
  [[nodiscard]] std::array<Index, cut_samples> sorted_samples(
      std::span<const Row> stretches) const {
    const auto& a = analysis.factors.a;
    const auto& b = analysis.factors.b;
    std::uint64_t terms = 0;
    for (const Row& stretch : stretches) terms += stretch.terms;
    std::array<Index, cut_samples> samples{};
    std::size_t taken = 0;
    for (std::uint64_t passed = 0; const Row& stretch : stretches) {
      for (passed += stretch.terms; taken * terms < passed * cut_samples; ++taken) {
        const std::uint64_t draw = golden_fraction(taken);
        Index k = a.entries[stretch.begin + (draw % (stretch.end - stretch.begin))];
        if (b.length(k) == 0) k = a.entries[stretch.begin];  // which has terms
        samples.at(taken) = b.entries[b.begin(k) + ((draw >> 3U) % b.length(k))];
      }
    }
    std::ranges::sort(samples);
    return samples;
  }
};

}  // namespace Keyfold::detail::host
