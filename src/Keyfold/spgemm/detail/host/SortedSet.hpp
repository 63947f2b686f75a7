#pragma once

#include <Keyfold/backend/cpu/SortKeys.hpp>
#include <Keyfold/spgemm/detail/host/Capacities.hpp>
#include <Keyfold/spgemm/detail/host/Output.hpp>
#include <Keyfold/spgemm/detail/host/Products.hpp>
#include <Keyfold/spgemm/detail/host/Scratch.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace Keyfold::detail::host {

/// The accumulator of a short row: it gathers the products and sorts them in vector registers.
/// A key holds a product's column above its number, so equal columns stay in order.
template <class Value, class Index, class Offset>
class SortedSet {
 public:
  SortedSet(const Products<Value, Index, Offset>& products, const Capacities& capacities,
            Scratch& scratch)
      : products_(&products),
        keys_(scratch.take<std::uint64_t>(cpu::room_to_sort<std::uint32_t>(
            std::min<std::size_t>(capacities.longest, gathered_products)))) {}

  /// Whether a row of so many `products`, over `span` columns, can be sorted in a `Key`.
  template <class Key = std::uint64_t>
  [[nodiscard]] static bool can_take(std::uint64_t products, std::uint64_t span) {
    return products <= gathered_products && bits_for(span) + bits_for(products) <= 8 * sizeof(Key);
  }

  [[nodiscard]] KEYFOLD_INLINE_CALLEES std::size_t count(const Row& row) const {
    unsigned distinct = 1;
    with_sorted_keys(row, products_->gather(row, products_->columns()), 0, [&](const auto* keys) {
      for (std::size_t i = 1; i < row.products; ++i) distinct += keys[i] != keys[i - 1];
    });
    return distinct;
  }

  template <class Column>
  KEYFOLD_INLINE_CALLEES void place(const Row& row, Output<Column> out, PlaceList list) const {
    const std::size_t start = products_->gather(row, products_->columns());
    for_each_place(row, start, out, [list](std::size_t i, std::size_t place) {
      if (list.items != nullptr) list.set(i, place);
    });
  }

  template <class Column, class Math>
  KEYFOLD_INLINE_CALLEES void sum(const Row& row, Output<Column> out, const Math& values) const {
    const std::size_t start =
        products_->gather(row, products_->columns(), products_->terms(values));
    const Value* terms = products_->terms(values).buffer + start;
    Value* sums = values.c + out.begin;
    if (out.size == row.products) {
      for_each_place<true>(row, start, out, [=](std::size_t i, std::size_t place) {
        sums[place] = Math::add(Math::zero(), terms[i]);
      });
    } else {
      if (!out.zeroed) std::fill_n(sums, out.size, Math::zero());
      for_each_place(row, start, out, [=](std::size_t i, std::size_t place) {
        sums[place] = Math::add(sums[place], terms[i]);
      });
    }
  }

 private:
  static unsigned bits_for(std::uint64_t count) { return std::bit_width(count - 1); }

  /// Writes the columns, and calls `visit(i, place)` for each product, in sorted order.
  /// They are in the buffers from `start` on.
  template <bool AllDistinct = false, class Column, class Visit>
  void for_each_place(const Row& row, std::size_t start, Output<Column> out, Visit visit) const {
    const unsigned bits = bits_for(row.products);
    with_sorted_keys(row, start, bits, [=, count = row.products, low = row.low](const auto* keys) {
      std::size_t place = 0;
      std::uint64_t previous = keys[0] >> bits;
      for (std::size_t i = 0; i < count; ++i) {
        const std::uint64_t key = keys[i];
        place = AllDistinct ? i : place + (previous < key >> bits);
        previous = key >> bits;
        out.set_column(place, low + previous);
        visit(key & ((1U << bits) - 1), place);
      }
    });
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
  [[nodiscard]] const Key* sorted_keys(const Row& row, std::size_t start, unsigned bits) const {
    Key* __restrict keys = reinterpret_cast<Key*>(keys_);
    const Index* __restrict columns = products_->columns().buffer + start;
    const auto low = static_cast<Key>(row.low);
    const Key number_mask = (Key{1} << bits) - 1;
    // Whole steps, which compile to vectors with no remainder. The sort ignores the excess.
    const auto padded = static_cast<Key>(round_up(row.products, cpu::longest_append_step));
    for (Key i = 0; i < padded; ++i) {
      keys[i] = (static_cast<Key>(static_cast<Key>(columns[i]) - low) << bits) | (i & number_mask);
    }
    cpu::sort_keys(keys, row.products);
    return keys;
  }

  const Products<Value, Index, Offset>* products_;
  std::uint64_t* keys_;
};

}  // namespace Keyfold::detail::host
