#pragma once

#include <Keyfold/accumulator/HashmapAccumulator.hpp>
#include <Keyfold/core/Arena.hpp>
#include <Keyfold/spgemm/detail/team/Tuning.hpp>
#include <Keyfold/spgemm/detail/team/accumulators/ColumnSet.hpp>

#include <Kokkos_Core.hpp>

#include <type_traits>

namespace Keyfold::detail::team {

/// Forms a row in one pass, in a hashmap from columns to sums. It suits rows with few entries for
/// their terms, since it then sorts every column.
template <class Index, class Value>
struct SumHashmap {
  using Key = std::make_unsigned_t<Index>;

  /// The slots for `nnz` entries, as far as `bytes` allow.
  KOKKOS_FORCEINLINE_FUNCTION static int slots(int nnz, int bytes) {
    const int room = bytes - (4 * Arena<>::alignment) - (nnz * int{sizeof(Key)});
    return whole_blocks(
        Kokkos::min(room / int{sizeof(Key) + sizeof(Value)}, roomy_slots * (nnz + 1)));
  }

  /// `walk(sum_of)` adds each term of the row to `*sum_of(column)`.
  template <class Arithmetic, class Worker, class Walk>
  KOKKOS_FORCEINLINE_FUNCTION static void fill(const Worker& worker, Arena<> memory, int nnz,
                                               const Walk& walk, Index* columns, Value* sums) {
    const int capacity = slots(nnz, memory.left());
    auto* used = memory.take<int>(1);
    auto* keys = memory.take<Key>(capacity);
    auto* values = memory.take<Value>(capacity);
    auto* sorted = memory.take<Key>(nnz);
    const HashmapAccumulator<Key, void, Modulo> table(keys, used, capacity);
    if constexpr (Arithmetic::with_values) {
      worker.for_each(capacity, [&](int slot) { values[slot] = Arithmetic::zero(); });
    }
    table.clear(worker);
    walk([&](Index column) { return values + table.insert(column).slot; });
    worker.for_each(table.extract_sorted(worker, sorted), [&](int i) {
      if (columns != nullptr) columns[i] = static_cast<Index>(sorted[i]);
      if constexpr (Arithmetic::with_values) sums[i] = values[table.find(sorted[i])];
    });
  }
};

}  // namespace Keyfold::detail::team
