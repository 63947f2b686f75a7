#pragma once

#include <Keyfold/backend/Bits.hpp>
#include <Keyfold/backend/cpu/Flags.hpp>
#include <Keyfold/backend/cpu/SumVector.hpp>
#include <Keyfold/spgemm/Semirings.hpp>
#include <Keyfold/spgemm/detail/engine/Operands.hpp>
#include <Keyfold/spgemm/detail/host/accumulators/DenseAccumulator.hpp>
#include <Keyfold/spgemm/detail/host/accumulators/RowAccumulator.hpp>
#include <Keyfold/spgemm/detail/host/analysis/RowAnalysis.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace Keyfold::detail::host {

/// The dense accumulator where B has tiles. It finds the row's columns a word of a bitmap at a
/// time, and then adds the terms, a vector at a time if it can.
template <class Value, class Index, class Offset>
struct TileAccumulator {
  const RowAnalysis<Index, Offset>* analysis;
  DenseAccumulator<Value, Index, Offset> dense;

  [[nodiscard]] KEYFOLD_NEVER_INLINE KEYFOLD_INLINE_CALLEES std::size_t count(
      const Row& row) const {
    std::size_t distinct = 0;
    for_each_word(row, [&](std::uint32_t, std::uint32_t bits) { distinct += popcount(bits); });
    return distinct;
  }

  template <class Column>
  void place(const Row& row, Output<Column> out, PlaceList list) const {
    const Output<const Index> known = with_columns(row, out);
    if (list.items != nullptr) dense.place(row, known, list);
  }

  /// As DenseAccumulator::sum.
  template <class Column, class Math>
  [[nodiscard]] std::size_t sum(const Row& row, Output<Column> out, const Math& values) const {
    const Output<const Index> known = with_columns(row, out);
    if constexpr (sums_tiles<Math>) {
      if (analysis->value_tiles.lists != nullptr) {
        add_tiles(row, values);
        dense.take_sums(row, known, values);
        return known.size;
      }
    }
    return dense.sum(row, known, values);
  }

 private:
  /// Calls `visit(first, bits)` for each word of the row's bitmap that has any, in order.
  template <class Visit>
  void for_each_word(const Row& row, const Visit& visit) const {
    const Window window(row);
    const std::size_t count = divide_up(window.size, tile_width);
    std::uint32_t* words = dense.arrays->words.first(count, 0);
    const cpu::FlagSet flags = dense.arrays->flags(count);
    const Index* inner = analysis->factors.a.entries;
    const auto tiles = analysis->pattern_tiles;
    for (const Index k : std::span(inner + row.begin, inner + row.end)) {
      for (const NarrowTile tile : tiles.of_row(k)) {
        const std::size_t word = (tile.first - window.first) / tile_width;
        words[word] |= tile.mask;
        flags.raise(word);
      }
    }
    std::uint32_t* found = dense.arrays->found;
    for (const std::uint32_t word :
         std::span(found, flags.take(count, found, dense.arrays->found_groups))) {
      visit(static_cast<std::uint32_t>(window.first) + (word * tile_width),
            std::exchange(words[word], 0));
    }
  }

  [[nodiscard]] Output<const Index> with_columns(const Row& /*row*/,
                                                 Output<const Index> out) const {
    return out;
  }

  [[nodiscard]] KEYFOLD_NEVER_INLINE KEYFOLD_INLINE_CALLEES Output<const Index> with_columns(
      const Row& row, Output<Index> out) const {
    std::uint32_t* columns = dense.arrays->found_columns;
    std::uint32_t* end = columns;
    for_each_word(row, [&](std::uint32_t first, std::uint32_t bits) {
      end = cpu::list_bits(bits, first, end);
    });
    std::copy(columns, end, out.columns);
    return {out.columns, out.begin, static_cast<std::size_t>(end - columns)};
  }

  KEYFOLD_NEVER_INLINE KEYFOLD_INLINE_CALLEES void add_tiles(
      const Row& row, const Arithmetic<Value, PlusTimes> values) const {
    const ByColumn<Value> sums = Window(row).over(dense.arrays->sums, Value{0});
    const auto tiles = analysis->value_tiles;
    const Index* inner = analysis->factors.a.entries;
    const Offset* offsets = analysis->factors.b.row_map;
    for (std::size_t at = row.begin, end = row.end; at < end; ++at) {
      const Value a = values.a[at];
      const Value* b = values.b + offsets[inner[at]];
      for (const NarrowTile& tile : tiles.of_row(inner[at])) {
        const std::uint64_t mask = tile.mask;
        cpu::SumVector<Value> sum(&sums[tile.first]);
        sum.add(static_cast<std::uint8_t>(mask), a, b);
        sum.store(&sums[tile.first]);
        b += static_cast<std::size_t>(popcount(mask));
      }
    }
  }
};

}  // namespace Keyfold::detail::host
