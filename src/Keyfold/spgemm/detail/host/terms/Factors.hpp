#pragma once

#include <Keyfold/backend/cpu/Instructions.hpp>
#include <Keyfold/core/Search.hpp>
#include <Keyfold/spgemm/detail/host/Tuning.hpp>
#include <Keyfold/spgemm/detail/host/terms/Row.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace Keyfold::detail::host {

/// The patterns of A and B, and the one loop over a row's terms.
template <class Index, class Offset>
struct Factors : Operands<Index, Offset> {
  using Operands<Index, Offset>::a;
  using Operands<Index, Offset>::b;

  bool b_is_sorted = false;
  std::uint8_t gather_step = 4;  ///< 4, 8 or 16: what few of the rows of B that A takes exceed
  bool ragged = false;  ///< whether their lengths change too often for a processor to foresee

  // What the instruction set decides about blocks and scratch memory is decided once and kept,
  // since a later kernel may come from a file that was compiled for another.
  std::uint8_t sorted_lanes = 1;  ///< the 32-bit keys that are sorted at once
  bool packs_lists = false;

  /// Null, or for an unsorted B the positions of its entries, sorted by column within each row of
  /// more than `most_unordered_length`. Equal columns keep their order.
  Offset* by_column = nullptr;

  /// Whether the entries of B from `from` up to `to`, a segment of `row`, are in `by_column`.
  [[nodiscard]] bool is_ordered(const Row& row, std::size_t from, std::size_t to) const {
    return by_column != nullptr && !row.clipped && to - from > most_unordered_length;
  }

  /// Calls `visit(at, from, to)` in the order of A's row: its entry `at` multiplies the entries of
  /// B from `from` up to `to`.
  template <class Visit>
  KEYFOLD_ALWAYS_INLINE void for_each_segment(const Row& row, const Visit& visit) const {
    const Index* inner = a.entries;
    const Offset* begins = b.row_map;
    const Offset* ends = b.row_map + 1;
    const std::size_t last = row.end;
    if (!row.clipped) [[likely]] {
      for (std::size_t at = row.begin; at < last; ++at) {
        visit(at, begins[inner[at]], ends[inner[at]]);
      }
      return;
    }
    for (std::size_t at = row.begin; at < last; ++at) {
      if ((row.reached.bits & row.reached.bit_of(at)) == 0) {
        at = row.reached.end_of(at) - 1;
        continue;
      }
      const std::size_t end = ends[inner[at]];
      for (std::size_t rest = begins[inner[at]]; rest < end;) {
        const bool whole = b_is_sorted && std::cmp_greater_equal(b.entries[rest], row.low) &&
                           std::cmp_less(b.entries[end - 1], row.high);
        const auto [from, to] = whole ? std::pair(rest, end) : first_run_within(row, rest, end);
        if (from < to) visit(at, from, to);
        rest = b_is_sorted ? end : to;
      }
    }
  }

  /// `row` with its exact number of terms, and with the tightest bounds on columns and entries.
  [[nodiscard]] KEYFOLD_NEVER_INLINE Row surveyed(const Row& row) const {
    Row tight{row.end, row.end, 0, row.high, row.low, row.clipped, false, row.gathered};
    tight.reached = row.reached;
    for_each_segment(row, [&](std::size_t at, std::size_t from, std::size_t to) {
      if (from == to) return;
      const bool ordered = is_ordered(row, from, to);
      Index least = b.entries[ordered ? by_column[from] : from];
      Index most = b.entries[ordered ? by_column[to - 1] : to - 1];
      for (std::size_t i = from; !b_is_sorted && !ordered && i < to; ++i) {
        least = std::min(least, b.entries[i]);
        most = std::max(most, b.entries[i]);
      }
      tight.begin = std::min(tight.begin, at);
      tight.end = at + 1;
      tight.terms += to - from;
      tight.low = std::min<std::uint64_t>(tight.low, least);
      tight.high = std::max(tight.high, static_cast<std::uint64_t>(most) + 1);
    });
    return tight.terms == 0 ? Row{} : tight;
  }

 private:
  /// The first neighbouring entries of B, from `begin` up to `end`, that are in the row's columns.
  [[nodiscard]] KEYFOLD_NEVER_INLINE std::pair<std::size_t, std::size_t> first_run_within(
      const Row& row, std::size_t begin, std::size_t end) const {
    const auto low = static_cast<Index>(row.low);
    const auto high = static_cast<Index>(row.high);
    const Index* from = b.entries + begin;
    const Index* to = b.entries + end;
    if (!b_is_sorted) {
      const auto within = [=](Index column) { return low <= column && column < high; };
      from = std::find_if(from, to, within);
      to = std::find_if_not(from, to, within);
    } else if (*from >= high || to[-1] < low) {
      from = to;
    } else {
      if (*from < low) from += first_at_least<std::ptrdiff_t>(from, 0, to - from, low);
      if (to[-1] >= high) to = from + first_at_least<std::ptrdiff_t>(from, 0, to - from, high);
    }
    return {from - b.entries, to - b.entries};
  }
};

}  // namespace Keyfold::detail::host
