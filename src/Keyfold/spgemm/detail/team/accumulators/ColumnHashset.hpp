#pragma once

#include <Keyfold/accumulator/HashmapAccumulator.hpp>
#include <Keyfold/core/Arena.hpp>
#include <Keyfold/spgemm/detail/team/Tuning.hpp>
#include <Keyfold/spgemm/detail/team/accumulators/ColumnSet.hpp>

#include <Kokkos_Core.hpp>

#include <type_traits>

namespace Keyfold::detail::team {

/// Inserts for a lane that counts in a table of guessed size. A long probe means that the guess
/// was too small; the lane then stops probing, since the row will be counted again.
struct GuessedInserts {
  int probes = most_probes;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool failed() const { return probes == 1; }

  template <class Table>
  KOKKOS_FORCEINLINE_FUNCTION int insert(const Table& table, typename Table::key_type key) {
    static_assert(most_probes <= Table::max_probes);
    const int slot = table.try_insert(key, probes).slot;
    probes = slot == no_slot ? 1 : probes;
    return slot;
  }
};

/// Counts a row's columns in a hashmap of keys only: where columns do not cluster, tiles would
/// halve the slots and save none.
template <class Index>
class ColumnHashset {
  using Key = std::make_unsigned_t<Index>;

 public:
  static constexpr int count_bytes = sizeof(Key);
  static constexpr int slots_per_key = 8;
  static constexpr int fixed_bytes = 2 * Arena<>::alignment;

  KOKKOS_FORCEINLINE_FUNCTION ColumnHashset(Arena<>& memory, int slots) {
    auto* used = memory.take<int>(1);
    table_ = {memory.take<Key>(slots), used, slots};
  }

  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void clear(const Worker& worker) const {
    table_.clear(worker);
  }

  KOKKOS_FORCEINLINE_FUNCTION void mark(Index column) { inserts_.insert(table_, key_of(column)); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool failed() const { return inserts_.failed(); }

  /// Each column is taken for a tile of its own.
  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void count(const Worker& worker, RowCount& sum) const {
    sum.nnz = sum.tiles = worker.rank() == 0 ? table_.size() : 0;
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static Key key_of(Index column) { return static_cast<Key>(column); }

  HashmapAccumulator<Key, void, Modulo> table_;
  GuessedInserts inserts_;
};

}  // namespace Keyfold::detail::team
