#pragma once

#include <Keyfold/accumulator/Groups.hpp>
#include <Keyfold/accumulator/Keep.hpp>
#include <Keyfold/accumulator/LaneGroup.hpp>
#include <Keyfold/accumulator/detail/Choose.hpp>
#include <Keyfold/accumulator/detail/Sort.hpp>
#include <Keyfold/backend/AbortIf.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace Keyfold::detail {

/// The first item of `out`, which must have room for `count`. A View shows whether it has.
template <class Output>
KOKKOS_FORCEINLINE_FUNCTION auto* output(const Output& out, [[maybe_unused]] int count) {
  if constexpr (Kokkos::is_view_v<Output>) {
    abort_if(out.size() < static_cast<std::size_t>(count) || (count > 1 && out.stride(0) != 1),
             "Keyfold: an output View is too short for the table, or not contiguous");
    return out.data();
  } else {
    return const_cast<std::decay_t<Output>>(out);  // NOLINT(*-const-cast): it may be an array
  }
}

/// With few keys, each lane counts those below its own, which is less work than a sorting network.
template <class L, class Level, class Key, class Value>
KOKKOS_FORCEINLINE_FUNCTION void copy_by_rank(const Level& level, Key* keys, Value* values) {
  const int size = level.size();
  constexpr int per_block = 16 / sizeof(Key);
  const auto* const stored = level.keys;
  // A lane ranks two keys at once, and reads the others 16 bytes at a time.
  KEYFOLD_DO_NOT_UNROLL
  for (int slot = L::rank(); slot < size; slot += 2 * L::width) {
    const int slots[] = {slot, Kokkos::min(slot + L::width, size - 1)};
    const Key mine[] = {stored[slots[0]], stored[slots[1]]};
    int ranks[] = {0, 0};
    const auto compare = [&](Key other) {
      ranks[0] += other < mine[0] ? 1 : 0;
      ranks[1] += other < mine[1] ? 1 : 0;
    };
    int next = 0;
    KEYFOLD_DO_NOT_UNROLL
    for (; next + per_block <= size; next += per_block) {
      const auto block = load_block(stored + next);
      for (const Key other : block.items) compare(other);
    }
    KEYFOLD_DO_NOT_UNROLL
    for (; next < size; ++next) compare(stored[next]);
    level.copy_out(slot, ranks[0], keys, values);
    if (slot + L::width < size) level.copy_out(slots[1], ranks[1], keys, values);
  }
  L::barrier();
}

/// Writes the entries of a `table`, which lie in its `levels`, and returns their number. To sort
/// them, it sorts the keys alone, which moves a third of the bytes, and then looks their values up.
template <bool Sorted, class Table, Group G, class Keys, class Values, class Choice, class... Level>
KOKKOS_FORCEINLINE_FUNCTION int extract(const Table& table, const G& group, const Keys& keys,
                                        const Values& values, const Choice& choice,
                                        const Level&... levels) {
  synchronise(group);
  const Chosen<Choice> chosen(group, choice, levels...);
  const int count = chosen.count();
  auto* const key_out = output(keys, count);
  auto* const value_out = output(values, count);
  abort_if(overlap(key_out, count, value_out, count) ||
               ((levels.overlaps(key_out, count) || levels.overlaps(value_out, count)) || ...),
           "Keyfold: an output of an extraction overlaps the table or the other output");

  constexpr bool copies = std::same_as<Choice, KeepAll> && (Level::always_packed && ...);
  if constexpr (Sorted && copies && GroupOfLanes<G> && sizeof...(Level) == 1) {
    constexpr std::int64_t most_pairs_per_lane = 160;
    if (!in_step(group, std::int64_t{count} * count > most_pairs_per_lane * G::lanes::width)) {
      copy_by_rank<typename G::lanes>(levels..., key_out, value_out);
      return count;
    }
  }
  int first = 0;
  const auto write = [&](const auto& level) {
    const auto emit = [&](int slot, int place) {
      level.copy_out(slot, first + place, key_out, Sorted ? nullptr : value_out);
    };
    if constexpr (copies) {
      const int size = level.size();
      for_each_then_barrier(group, size, [&](int slot) { emit(slot, slot); });
      first += size;
    } else {
      first += pack_entries(group, level, chosen, emit);
    }
  };
  (write(levels), ...);
  if constexpr (Sorted) {
    sort_keys(group, key_out, count);
    if constexpr (!std::is_void_v<typename Table::value_type>) {
      for_each_then_barrier(group, value_out == nullptr ? 0 : count,
                            [&](int i) { value_out[i] = table.value(table.find(key_out[i])); });
    }
  }
  return count;
}

}  // namespace Keyfold::detail
