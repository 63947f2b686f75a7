#pragma once

#include <Keyfold/backend/Bits.hpp>
#include <Keyfold/backend/cpu/SumVector.hpp>
#include <Keyfold/spgemm/detail/engine/Operands.hpp>
#include <Keyfold/spgemm/detail/engine/RoundedProduct.hpp>
#include <Keyfold/spgemm/detail/host/Tuning.hpp>
#include <Keyfold/spgemm/detail/host/accumulators/RowAccumulator.hpp>
#include <Keyfold/spgemm/detail/host/analysis/TiledRows.hpp>
#include <Keyfold/spgemm/detail/host/schedule/ScratchSizes.hpp>
#include <Keyfold/spgemm/detail/host/terms/Factors.hpp>
#include <Keyfold/spgemm/detail/host/terms/Row.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace Keyfold::detail::host {

/// A list of places, turned round so that eight neighbouring entries of C are summed in a register.
///
/// For each such tile, the packed list has the number of its steps, and then the steps in the order
/// of A's entries. A step adds the terms that one entry of A has in the tile, and takes two
/// items: their mask below their offset in B's row, and the number of A's entry.
///
/// For example, let A's entry 0 put three terms in the places 1, 2 and 9, and its entry 1 put two
/// in 2 and 3. Tile 0 then has two steps, and tile 1, of the places 8 to 15, has one:
///
///     2, {mask 0b0110, offset 0}, entry 0, {mask 0b1100, offset 0}, entry 1,
///     1, {mask 0b0010, offset 2}, entry 0
///
/// For a step, one instruction spreads B's values from that offset on over the mask's places, so
/// a tile is stored once however many terms it has.
template <class Value, class Index, class Offset>
class PackedList {
 public:
  static constexpr std::size_t most_offset = 255;

  PackedList(const Factors<Index, Offset>& factors, const ScratchSizes& sizes, HostArena& arena)
      : factors_(&factors),
        capacity_(cpu::TileItem<Value> && factors.packs_lists ? sizes.places() : 0),
        seldom_used_(std::cmp_less(sizes.terms / least_cached_uses, factors.b.nnz)),
        steps_(arena.take<Step>(std::min(capacity_, (capacity_ / 2) + most_offset + 1))),
        starts_(arena.take<Place>(divide_up(capacity_, cpu::tile_items))),
        segments_(arena.take<const Value*>(capacity_ / 2)) {}

  /// Packs in place the list of `rows`, which fill `nnz` entries, if it then is short enough to be
  /// the faster one. Tells whether it has.
  [[nodiscard]] KEYFOLD_NEVER_INLINE bool pack(const Row& rows, std::size_t nnz,
                                               Place* list) const {
    if (rows.terms > capacity_ || rows.clipped) return false;
    const std::size_t tiles = divide_up(nnz, cpu::tile_items);
    // A step takes two items of the list.
    const std::size_t cost = rows.regular ? 2 : irregular_step_cost;
    const auto pays = [&](std::size_t steps) { return (cost * steps) + tiles <= rows.terms; };
    unsigned least_steps = 0;
    for (std::size_t i = 1; i < rows.terms; ++i) {
      least_steps += static_cast<Place>(list[i] ^ list[i - 1]) >= cpu::tile_items;
    }
    if (!pays(std::max<std::size_t>(least_steps, rows.end - rows.begin))) return false;
    const std::span<const Step> steps = steps_of(rows, list);
    if (steps.empty() || !pays(steps.size())) return false;

    std::fill_n(starts_, tiles, 0);
    for (const Step& step : steps) ++starts_[step.tile];
    for (std::size_t tile = 0, at = 0; tile < tiles; ++tile) {
      list[at] = std::exchange(starts_[tile], static_cast<Place>(at + 1));
      at += 1 + (2 * list[at]);
    }
    for (const Step& step : steps) {
      Place* to =
          list + std::exchange(starts_[step.tile], static_cast<Place>(starts_[step.tile] + 2));
      to[0] = step.mask_and_offset;
      to[1] = step.segment;
    }
    return true;
  }

  template <class Semiring>
  KEYFOLD_NEVER_INLINE KEYFOLD_INLINE_CALLEES void sum(
      const Row& rows, Extent out, const Place* list,
      const Arithmetic<Value, Semiring> values) const {
    using Math = Arithmetic<Value, Semiring>;
    const Value** const segments = segments_;
    const Index* inner = factors_->a.entries + rows.begin;
    const Offset* offsets = factors_->b.row_map;
    const bool all_lines = seldom_used_;
    const bool ends = !rows.regular;
    for (std::size_t s = 0, count = rows.end - rows.begin; s < count; ++s) {
      segments[s] = values.b + offsets[inner[s]];
      // The steps jump about in B, which the processor cannot foresee.
      if (all_lines || ends) {
        const Value* end = values.b + offsets[inner[s] + 1];
        cpu::prefetch(segments[s], all_lines ? end
                                             : segments[s] + std::min<std::ptrdiff_t>(
                                                                 end - segments[s],
                                                                 prefetched_bytes / sizeof(Value)));
        cpu::prefetch(end);
      }
    }
    const Value* a = values.a + rows.begin;
    const auto for_each_step = [&](const auto& add) {
      const std::size_t count = *list++;
      for (const Place* end = list + (2 * count); list < end; list += 2) {
        add(static_cast<std::uint8_t>(list[0]), a[list[1]], segments[list[1]] + (list[0] >> 8U));
      }
    };
    for (std::size_t first = 0; first < out.size; first += cpu::tile_items) {
      Value* sums = values.c + out.begin + first;
      const auto size = static_cast<unsigned>(std::min(out.size - first, cpu::tile_items));
      if constexpr (sums_tiles<Math>) {
        cpu::SumVector<Value> tile;
        for_each_step([&](std::uint8_t mask, Value x, const Value* b) { tile.add(mask, x, b); });
        tile.store(sums, size);
      } else {
        std::fill_n(sums, size, Math::zero());
        for_each_step([&](unsigned mask, Value x, const Value* b) {
          for (; mask != 0; mask &= mask - 1) {
            Value& sum = sums[lowest_bit(mask)];
            sum = Math::add(sum, rounded_product(Semiring{}, x, *b++));
          }
        });
      }
    }
  }

 private:
  struct Step {
    Place tile;
    Place mask_and_offset;
    Place segment;
  };

  /// The steps in the order of the terms; none if they are too many, or a row of B too long.
  [[nodiscard]] std::span<const Step> steps_of(const Row& rows, const Place* list) const {
    Step* end = steps_;
    bool fits = true;
    factors_->for_each_segment(rows, [&](std::size_t at, std::size_t from, std::size_t to) {
      fits =
          fits && to - from <= most_offset + 1 && std::cmp_less_equal(end - steps_, capacity_ / 2);
      unsigned previous = ~0U;
      unsigned word = 0;
      for (unsigned offset = 0; fits && offset < to - from; ++offset, ++list) {
        const unsigned tile = *list / cpu::tile_items;
        word = (tile == previous ? word : offset << 8U) | (1U << (*list % cpu::tile_items));
        end += tile != previous;
        end[-1] = {static_cast<Place>(tile), static_cast<Place>(word),
                   static_cast<Place>(at - rows.begin)};
        previous = tile;
      }
    });
    return {steps_, fits ? end : steps_};
  }

  const Factors<Index, Offset>* factors_;
  std::size_t capacity_;  ///< the longest list that is packed
  bool seldom_used_;      ///< whether B's entries are, and so mostly come from memory
  Step* steps_;
  Place* starts_;
  const Value** segments_;  ///< the values of the row of B for each entry of A
};

}  // namespace Keyfold::detail::host
