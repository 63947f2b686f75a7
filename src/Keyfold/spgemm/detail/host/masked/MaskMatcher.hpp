#pragma once

#include <Keyfold/core/Search.hpp>
#include <Keyfold/spgemm/detail/host/Tuning.hpp>
#include <Keyfold/spgemm/detail/host/accumulators/DenseArrays.hpp>
#include <Keyfold/spgemm/detail/host/accumulators/LazyArray.hpp>
#include <Keyfold/spgemm/detail/host/schedule/ScratchSizes.hpp>
#include <Keyfold/spgemm/detail/host/terms/Factors.hpp>
#include <Keyfold/spgemm/detail/host/terms/Row.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

namespace Keyfold::detail::host {

/// Finds the terms of a row that fall in given columns, and spends little on the others.
template <class Index, class Offset>
class MaskMatcher {
 public:
  using Slot = std::uint32_t;

  MaskMatcher(const Factors<Index, Offset>& factors, const ScratchSizes& sizes, HostArena& arena)
      : factors_(&factors),
        dense_span_(sizes.dense_span),
        slots_(arena, sizes.masked ? dense_span_ + Window::most_margin : 0),
        matches_(arena.take<Match>(sizes.masked ? held_matches : 0)) {}

  /// Calls `visit(j, at, from)` for each term of A's entry `at` and B's entry `from` that is in
  /// column `wanted[j]`, in the order of the row for each j. `wanted` is sorted, and within the
  /// row's bounds.
  template <class Visit>
  KEYFOLD_NEVER_INLINE KEYFOLD_INLINE_CALLEES void for_each_match(const Row& row,
                                                                  std::span<const Index> wanted,
                                                                  const Visit& visit) {
    if (wanted.empty() || row.terms == 0) return;
    if (row.span() <= dense_span_) return look_up(row, wanted, visit);
    Row tight = factors_->surveyed(row);
    if (tight.terms == 0) return;
    tight.low = std::min<std::uint64_t>(tight.low, wanted.front());
    tight.high = std::max(tight.high, static_cast<std::uint64_t>(wanted.back()) + 1);
    if (tight.span() <= dense_span_) return look_up(tight, wanted, visit);
    factors_->for_each_segment(row, [&](std::size_t at, std::size_t from, std::size_t to) {
      if (to - from > wanted.size() && can_search(row, from, to)) {
        search_segment(at, from, to, wanted, visit);
      } else {
        const auto swapped = [&](std::size_t i, std::size_t j) { visit(j, at, from + i); };
        search(entries(from, to), wanted, swapped);
      }
    });
  }

 private:
  struct Match {
    std::size_t at;
    std::size_t from;
  };

  [[nodiscard]] std::span<const Index> entries(std::size_t from, std::size_t to) const {
    return {factors_->b.entries + from, to - from};
  }

  /// Calls `found(i, j)` wherever `sought[i]` is `sorted[j]`.
  template <class Found>
  static void search(std::span<const Index> sought, std::span<const Index> sorted,
                     const Found& found) {
    for (std::size_t i = 0; i < sought.size(); ++i) {
      const auto j = first_at_least<std::size_t>(sorted.data(), 0, sorted.size() - 1, sought[i]);
      if (sorted[j] == sought[i]) found(i, j);
    }
  }

  [[nodiscard]] bool can_search(const Row& row, std::size_t from, std::size_t to) const {
    return factors_->b_is_sorted || factors_->is_ordered(row, from, to);
  }

  template <class Visit>
  void search_segment(std::size_t at, std::size_t from, std::size_t to,
                      std::span<const Index> wanted, const Visit& visit) const {
    if (factors_->b_is_sorted) {
      return search(wanted, entries(from, to),
                    [&](std::size_t j, std::size_t i) { visit(j, at, from + i); });
    }
    const Offset* positions = factors_->by_column;
    const auto column = [&](Offset position) { return factors_->b.entries[position]; };
    for (std::size_t j = 0; j < wanted.size(); ++j) {
      from = std::ranges::lower_bound(positions + from, positions + to, wanted[j], {}, column) -
             positions;
      for (; from < to && column(positions[from]) == wanted[j]; ++from)
        visit(j, at, positions[from]);
    }
  }

  /// Each wanted column has a slot in a dense array. Matches are first collected with no branch.
  template <class Visit>
  void look_up(const Row& row, std::span<const Index> wanted, const Visit& visit) {
    const ByColumn<Slot> slots = Window(row).over<Slot>(slots_, 0);
    for (std::size_t j = 0; j < wanted.size(); ++j) slots[wanted[j]] = static_cast<Slot>(j + 1);

    const Index* columns = factors_->b.entries;
    Match* const matches = matches_;
    Match* end = matches;
    const auto flush = [&] {
      for (const Match& match : std::span(matches, end)) {
        visit(slots[columns[match.from]] - std::size_t{1}, match.at, match.from);
      }
      end = matches;
    };
    const std::size_t most_scanned = search_cost * wanted.size();
    factors_->for_each_segment(row, [&](std::size_t at, std::size_t from, std::size_t to) {
      if (to - from > most_scanned && can_search(row, from, to)) {
        flush();
        return search_segment(at, from, to, wanted, visit);
      }
      while (from < to) {
        if (end >= matches + (held_matches / 2)) flush();
        for (const std::size_t stop = std::min(to, from + (held_matches / 2)); from < stop;
             ++from) {
          *end = {at, from};
          end += slots[columns[from]] != 0;
        }
      }
    });
    flush();
    for (const Index column : wanted) slots[column] = 0;
  }

  const Factors<Index, Offset>* factors_;
  std::size_t dense_span_;
  LazyArray<Slot> slots_;  ///< one more than the place in `wanted`, or zero
  Match* matches_;
};

}  // namespace Keyfold::detail::host
