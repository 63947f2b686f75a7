#pragma once

#include <Keyfold/accumulator/MergeRules.hpp>
#include <Keyfold/backend/gpu/Memory.hpp>
#include <Keyfold/core/Arena.hpp>
#include <Keyfold/core/Workers.hpp>
#include <Keyfold/spgemm/detail/team/accumulators/ColumnSet.hpp>
#include <Keyfold/spgemm/detail/team/analysis/RowShape.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <type_traits>

namespace Keyfold::detail::team {

/// The columns of one row of C as a bitmap over its span, or over a window of that. Reading the
/// bits in order is the sort. It is a ColumnSet.
template <class Index, bool InScratch = true>
class ColumnBitmap {
  /// Two tiles, which share a base.
  struct alignas(8) Word {
    std::uint32_t masks[2];
  };
  static constexpr int word_width = 2 * tile_width;
  using Distance = std::make_unsigned_t<Index>;

 public:
  /// The memory for one word, when counting and when placing too.
  static constexpr int count_bytes = sizeof(Word);
  static constexpr int place_bytes = sizeof(Word) + sizeof(int);
  static constexpr bool is_bitmap = true;
  static constexpr int fixed_bytes = 2 * Arena<>::alignment;

  KOKKOS_FORCEINLINE_FUNCTION static Index words_in(Span<Index> span) {
    return (static_cast<Distance>(span.last) / word_width) -
           (static_cast<Distance>(span.first) / word_width) + 1;
  }

  /// The window of `words` words from word `first_word` of the span. Unless it `places`, it can
  /// only count.
  template <class Size>
  KOKKOS_FORCEINLINE_FUNCTION ColumnBitmap(Arena<Size>& memory, Span<Index> span, int first_word,
                                           int words, bool places = true)
      : first_((span.first & ~Index{word_width - 1}) +
               (static_cast<Index>(first_word) * word_width)),
        count_(words),
        words_(memory.template take<Word>(words)),
        bases_(memory.template take<int>(places ? words : 0)) {}

  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void clear(const Worker& worker) const {
    worker.barrier();
    // The arena pads an odd count.
    worker.for_each((count_ + 1) / 2, [&](int i) { store_block(words_ + (2 * i), 0); });
    worker.barrier();
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool covers(Index column) const {
    return distance(column) / word_width < static_cast<Distance>(count_);
  }

  KOKKOS_FORCEINLINE_FUNCTION void mark(const Tile<Index>& tile) const {
    std::uint32_t* mask =
        reinterpret_cast<std::uint32_t*>(words_) + (distance(tile.first) / tile_width);
    // In scratch an atomic costs no more than looking first.
    if constexpr (InScratch) {
      relaxed_or(mask, tile.mask);
    } else {
      Or::atomic(mask, tile.mask);
    }
  }

  /// Adds the calling lane's part of the count.
  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void count(const Worker& worker, RowCount& sum) const {
    worker.for_each(count_, [&](int i) {
      const Word word = words_[i];
      sum.add(word.masks[0]);
      sum.add(word.masks[1]);
    });
  }

  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION int order(const Worker& worker, Index* columns) const {
    const auto weigh = [](Word word) { return popcount(word.masks[0]) + popcount(word.masks[1]); };
    if (columns == nullptr) {
      // With nothing to write, a lane takes two words at a time. The arena pads an odd count.
      struct alignas(16) Pair {
        Word words[2];
      };
      return scan(
          worker, (count_ + 1) / 2, [&](int i) { return reinterpret_cast<const Pair*>(words_)[i]; },
          [&](const Pair& pair) { return weigh(pair.words[0]) + weigh(pair.words[1]); },
          [&](int i, const Pair& pair, int before) {
            bases_[2 * i] = before;
            bases_[(2 * i) + 1] = before + weigh(pair.words[0]);
          });
    }
    return scan(
        worker, count_, [&](int i) { return words_[i]; }, weigh,
        [&](int i, Word word, int before) {
          bases_[i] = before;
          const Index first = first_ + (static_cast<Index>(i) * word_width);
          write_tile(columns + before, first, word.masks[0]);
          write_tile<Index>(columns + before + popcount(word.masks[0]), first + tile_width,
                            word.masks[1]);
        });
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int place(Index column) const {
    const Distance bit = distance(column);
    const Word word = words_[bit / word_width];
    const std::uint64_t bits = (std::uint64_t{word.masks[1]} << tile_width) | word.masks[0];
    return bases_[bit / word_width] + popcount_below(bits, static_cast<int>(bit % word_width));
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Distance distance(Index column) const {
    return static_cast<Distance>(column) - static_cast<Distance>(first_);
  }

  Index first_;
  int count_;
  Word* words_;
  int* bases_;
};

}  // namespace Keyfold::detail::team
