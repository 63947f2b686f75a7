#pragma once

#include <Keyfold/backend/Bits.hpp>
#include <Keyfold/spgemm/detail/Operands.hpp>
#include <Keyfold/spgemm/detail/team/Tuning.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <type_traits>

namespace Keyfold::detail::team {

/// One lane group's share of the products of a stretch of A's entries.
///
/// The entries are cut into batches, one entry a lane, and a batch's products into chunks, one
/// product a lane. `sharers` groups read each batch, and take its chunks in turn. `Count` holds
/// the number of products.
template <class Offset, class Count = int>
struct Share {
  Offset begin;
  Count length;
  int first_batch = 0;
  int batch_stride = 1;
  int first_chunk = 0;
  int sharers = 1;

  /// The share of group `part` of `parts`, a power of two. Sharing a batch spreads long rows of
  /// B, but each sharer reads the batch: so no more share than its products keep busy.
  template <int Width>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Share split(int part, int parts, Count products,
                                                        Count longest_row = 0) const {
    constexpr Count step = Width * products_in_flight;
    const Count batches = (length + Width - 1) / Width;
    int shift = lowest_bit(static_cast<unsigned>(parts));
    while (shift > 0 && batches >= (parts >> (shift - 1)) && products < (batches * step) << shift &&
           longest_row * (parts >> shift) < (batches * step) << shift) {
      --shift;
    }
    return {begin, length, part >> shift, parts >> shift, part & ((1 << shift) - 1), 1 << shift};
  }
};

/// One term of a sum.
template <class Offset, class Number>
struct Product {
  Offset a;       ///< its entry of A
  Offset b;       ///< its entry of B
  Number number;  ///< its place among all products, for those who number them
};

/// Gives every batch's first product the number zero.
struct Unnumbered {
  template <class Offset>
  KOKKOS_FORCEINLINE_FUNCTION int operator()(Offset /*entry*/) const {
    return 0;
  }
};

/// The loop over products: calls `use(load(product))` once for each, on any lane and in any order.
/// Lanes are kept busy whatever the lengths of B's rows, and `load` runs a few products ahead.
template <class Lanes, class Index, class Offset, class Count, class Load, class Use,
          class Numbering = Unnumbered>
KOKKOS_FORCEINLINE_FUNCTION void for_each_product(const Operands<Index, Offset>& operands,
                                                  const Share<Offset, Count>& share,
                                                  const Load& load, const Use& use,
                                                  const Numbering& first_number = {}) {
  using Wrapping = std::make_unsigned_t<Offset>;
  constexpr int width = Lanes::width;
  const int lane = Lanes::rank();

  KEYFOLD_DO_NOT_UNROLL
  for (Count first = Count{share.first_batch} * width; Lanes::in_step(first < share.length);
       first += Count{share.batch_stride} * width) {
    const auto batch = static_cast<Offset>(share.begin + first);
    const auto number = first_number(batch);
    Offset start = 0;
    Count length = 0;
    if (first + lane < share.length) {
      const Index row = operands.a.entries[batch + lane];
      start = operands.b.begin(row);
      length = static_cast<Count>(operands.b.end(row) - start);
    }
    // Empty rows of B move to the back, so that each of the others ends at a place of its own.
    int entry = lane;
    if (const std::uint32_t live = Lanes::ballot(length > 0);
        Lanes::in_step((live & (live + 1)) != 0)) {
      entry = nth_bit<width>(live, lane);
      start = Lanes::from(start, entry);
      length = Lanes::from(length, entry);
      length = lane < popcount(live) ? length : 0;
    }
    const Count stop = Lanes::inclusive_sum(length);
    const Count total = Lanes::from(stop, width - 1);
    const Wrapping shift = static_cast<Wrapping>(start) - static_cast<Wrapping>(stop - length);

    const auto product_in = [&](Count chunk) {
      // A product belongs to the entry after those whose products end before it.
      const Count last = stop - 1 - chunk;
      const auto bit =
          static_cast<std::uint32_t>(sizeof(Count) > 4 ? Kokkos::clamp<Count>(last, -1, 32) : last);
      const std::uint32_t ends = Lanes::bit_or(bit_or_none(bit));
      const int owner = popcount(Lanes::ballot(last < 0)) + Lanes::count_before(ends);
      const Count ordinal = chunk + lane;
      return Product<Offset, decltype(number + ordinal)>{
          static_cast<Offset>(batch + Lanes::from(entry, owner)),
          static_cast<Offset>(Lanes::from(shift, owner) + static_cast<Wrapping>(ordinal)),
          number + ordinal};
    };

    const Count stride = Count{share.sharers} * width;
    KEYFOLD_DO_NOT_UNROLL
    for (Count chunk = Count{share.first_chunk} * width; Lanes::in_step(chunk < total);
         chunk += products_in_flight * stride) {
      decltype(load(product_in(0))) items[products_in_flight];
      KEYFOLD_UNROLL
      for (int i = 0; i < products_in_flight; ++i) {
        if (i == 0 || Lanes::in_step(chunk + (i * stride) < total)) {
          if (const auto product = product_in(chunk + (i * stride));
              chunk + (i * stride) + lane < total) {
            items[i] = load(product);
          }
        }
      }
      KEYFOLD_UNROLL
      for (int i = 0; i < products_in_flight; ++i) {
        if (chunk + (i * stride) + lane < total) {
          use(items[i]);
        }
      }
    }
  }
}

}  // namespace Keyfold::detail::team
