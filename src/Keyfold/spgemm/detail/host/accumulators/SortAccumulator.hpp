#pragma once

#include <Keyfold/backend/cpu/RankKeys.hpp>
#include <Keyfold/backend/cpu/SortKeys.hpp>
#include <Keyfold/spgemm/detail/host/accumulators/RowAccumulator.hpp>
#include <Keyfold/spgemm/detail/host/schedule/ScratchSizes.hpp>
#include <Keyfold/spgemm/detail/host/terms/TermWalker.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace Keyfold::detail::host {

/// The accumulator of a short row: it gathers the terms and sorts them in vector registers.
/// A key holds a term's column above its number, so equal columns stay in order.
///
/// Given the terms of `each`, it takes several rows at once, and adds their terms in one loop.
template <class Value, class Index, class Offset>
class SortAccumulator {
 public:
  SortAccumulator(const TermWalker<Value, Index, Offset>& walker, const ScratchSizes& sizes,
                  HostArena& arena)
      : walker_(&walker),
        keys_(arena.take<std::uint64_t>(cpu::room_to_sort<std::uint32_t>(
            std::min<std::size_t>(sizes.longest, gathered_terms)))),
        moves_(arena.take<cpu::Move>(sizes.to_fill(sizes.gathered() + cpu::rank_step))) {}

  /// Whether a row of so many `terms`, over `span` columns, can be sorted in a `Key`.
  template <class Key = std::uint64_t>
  [[nodiscard]] static bool can_take(std::uint64_t terms, std::uint64_t span) {
    return terms <= gathered_terms && bits_for(span) + bits_for(terms) <= 8 * sizeof(Key);
  }

  [[nodiscard]] KEYFOLD_INLINE_CALLEES std::size_t count(const Row& row) const {
    unsigned distinct = 1;
    with_sorted_keys(row, walker_->gather(row, walker_->columns()), 0, [&](const auto* keys) {
      for (std::size_t i = 1; i < row.terms; ++i) distinct += keys[i] != keys[i - 1];
    });
    return distinct;
  }

  template <class Column>
  KEYFOLD_NEVER_INLINE KEYFOLD_INLINE_CALLEES void place(const Row& rows, Output<Column> out,
                                                         PlaceList list, Counts each = {}) const {
    const std::size_t start = walker_->gather(rows, walker_->columns());
    rank(rows, start, each, out.columns);
    if (list.items == nullptr) return;
    for_each_move(rows, [=](cpu::Move move) { list.set(move.from, move.to); });
  }

  /// As DenseAccumulator::sum.
  template <class Column, class Math>
  [[nodiscard]] KEYFOLD_NEVER_INLINE KEYFOLD_INLINE_CALLEES std::size_t sum(
      const Row& rows, Output<Column> out, const Math& values, Counts each = {}) const {
    const std::size_t start = walker_->gather(rows, walker_->columns(), walker_->terms(values));
    const std::size_t size = rank(rows, start, each, out.columns);
    const Value* terms = walker_->terms(values).buffer + start;
    Value* sums = values.c + out.begin;
    if (size == rows.terms) {
      for_each_move(
          rows, [=](cpu::Move move) { sums[move.to] = Math::add(Math::zero(), terms[move.from]); });
    } else {
      std::fill_n(sums, size, Math::zero());
      for_each_move(rows, [=](cpu::Move move) {
        sums[move.to] = Math::add(sums[move.to], terms[move.from]);
      });
    }
    return size;
  }

 private:
  static unsigned bits_for(std::uint64_t count) { return std::bit_width(count - 1); }

  template <class Visit>
  void for_each_move(const Row& rows, Visit visit) const {
    cpu::unrolled(rows.terms, [=, moves = moves_](std::size_t i) { visit(moves[i]); });
  }

  /// Writes the columns and the moves of the terms in the buffers from `start` on. Returns the
  /// number of entries.
  template <class Column>
  KEYFOLD_NEVER_INLINE KEYFOLD_INLINE_CALLEES std::size_t rank(Row row, std::size_t start,
                                                               Counts each, Column* columns) const {
    const auto all = static_cast<std::uint32_t>(row.terms);
    cpu::Move done{0, 0};
    for (const std::uint32_t count : each.empty() ? Counts(&all, 1) : each) {
      if (count == 0) continue;
      row.terms = count;
      const unsigned bits = bits_for(count);
      with_sorted_keys(row, start + done.from, bits, [&]<class Key>(Key* keys) {
        cpu::Move* moves = moves_ + done.from;
        if constexpr (Output<Column>::has_columns) {
          done.to += cpu::rank_keys(keys, count, bits, Key{0}, keys, done, moves);
        } else {
          done.to += cpu::rank_keys(keys, count, bits, static_cast<Index>(row.low),
                                    columns + done.to, done, moves);
        }
      });
      done.from += count;
    }
    return done.to;
  }

  /// Calls `use(keys)`, with the narrowest keys that have `bits` bits below the column.
  template <class Use>
  void with_sorted_keys(const Row& row, std::size_t start, unsigned bits, const Use& use) const {
    if (bits_for(row.span()) + bits <= 32) {
      use(sorted_keys<std::uint32_t>(row, start, bits));
    } else {
      use(sorted_keys<std::uint64_t>(row, start, bits));
    }
  }

  template <class Key>
  [[nodiscard]] Key* sorted_keys(const Row& row, std::size_t start, unsigned bits) const {
    Key* __restrict keys = reinterpret_cast<Key*>(keys_);
    const Index* __restrict columns = walker_->columns().buffer + start;
    const auto low = static_cast<Key>(row.low);
    const Key number_mask = (Key{1} << bits) - 1;
    // Whole steps, which compile to vectors with no remainder. The sort ignores the excess.
    const auto padded = static_cast<Key>(round_up(row.terms, cpu::longest_append_step));
    for (Key i = 0; i < padded; ++i) {
      keys[i] = (static_cast<Key>(static_cast<Key>(columns[i]) - low) << bits) | (i & number_mask);
    }
    cpu::sort_keys(keys, row.terms);
    return keys;
  }

  const TermWalker<Value, Index, Offset>* walker_;
  std::uint64_t* keys_;
  cpu::Move* moves_;
};

}  // namespace Keyfold::detail::host
