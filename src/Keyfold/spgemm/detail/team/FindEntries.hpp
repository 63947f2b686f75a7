#pragma once

#include <Keyfold/accumulator/HashmapAccumulator.hpp>
#include <Keyfold/sparse/detail/Search.hpp>
#include <Keyfold/spgemm/detail/Arena.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <limits>

namespace Keyfold::detail::team {

/// Finds entries in some neighbouring rows of a sorted pattern. If they are few beside the searches
/// to come, a team hashes them in scratch; otherwise each search bisects its row.
template <class Index, class Offset>
class FindEntries {
  using Table = HashmapAccumulator<std::uint32_t, int, Pow2Mask, Sum, DistinctKeys>;
  static constexpr int most_slots = 4096;

 public:
  static constexpr int scratch_bytes = (most_slots * 2 * sizeof(int)) + Arena<int>::alignment;
  static constexpr Offset absent = std::numeric_limits<Offset>::max();

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION FindEntries(const Team& team, const Pattern<Index, Offset>& pattern,
                                          Index first_row, Index last_row, std::int64_t searches)
      : pattern_(pattern), first_row_(first_row), begin_(pattern.begin(first_row)) {
    const auto count = static_cast<std::int64_t>(pattern.end(last_row) - begin_);
    const auto keys = static_cast<double>(last_row - first_row + 1) * pattern.columns;
    hashed_ = 3 * count < 2 * most_slots && 3 * count < searches && keys < Table::reserved_key;
    if (!hashed_) {
      return;
    }
    auto scratch = team.scratch();
    const int slots =
        Kokkos::min(Table::capacity_for(static_cast<int>(4 * count) + 1), int{most_slots});
    table_ = Table(scratch.template take<std::uint32_t>(slots), scratch.template take<int>(slots),
                   scratch.template take<int>(1), slots);
    table_.clear(team);
    spread(team, static_cast<int>(count), [&](int i) {
      const auto entry = static_cast<Offset>(begin_ + i);
      const Index row = row_among(pattern, first_row, last_row, entry);
      static_cast<void>(table_.insert(key_of(row, pattern.entries[entry]), i));
    });
  }

  /// The position of an entry, or `absent`.
  KOKKOS_FORCEINLINE_FUNCTION Offset operator()(Index row, Index column) const {
    if (hashed_) {
      const int slot = table_.find(key_of(row, column));
      return slot == no_slot ? Offset{absent} : static_cast<Offset>(begin_ + table_.value(slot));
    }
    const Offset end = pattern_.end(row);
    const Offset at = first_at_least(pattern_.entries, pattern_.begin(row), end, column);
    return at < end && pattern_.entries[at] == column ? at : Offset{absent};
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint32_t key_of(Index row, Index column) const {
    return (static_cast<std::uint32_t>(row - first_row_) *
            static_cast<std::uint32_t>(pattern_.columns)) +
           static_cast<std::uint32_t>(column);
  }

  const Pattern<Index, Offset>& pattern_;
  Index first_row_;
  Offset begin_;
  bool hashed_ = false;
  Table table_;
};

}  // namespace Keyfold::detail::team
