#pragma once

#include <Keyfold/accumulator/detail/Sort.hpp>
#include <Keyfold/backend/Arena.hpp>
#include <Keyfold/spgemm/detail/team/RowShape.hpp>
#include <Keyfold/spgemm/detail/team/RowSteps.hpp>
#include <Keyfold/spgemm/detail/team/Workers.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace Keyfold::detail::team {

/// Forms a short, scattered row by listing its products, sorting them and adding up each run of
/// one column. A key holds the column above the product's ordinal, so the values stay put and
/// each sum follows the order of A's row.
template <class Index, class Value>
class SortedProducts {
  using Key = std::uint32_t;

 public:
  KOKKOS_FORCEINLINE_FUNCTION static bool fits(const RowShape<Index>& shape, int bytes) {
    const auto span = static_cast<std::uint64_t>(shape.span.last - shape.span.first);
    return shape.products * int{sizeof(Key) + sizeof(Value)} + (2 * Arena<int>::alignment) <=
               bytes &&
           span < (std::uint64_t{1} << (32 - ordinal_bits(shape.products)));
  }

  template <class Worker, class Offset, class Arithmetic>
  KOKKOS_FORCEINLINE_FUNCTION static void fill(const Worker& worker, Arena<int> memory,
                                               const Operands<Index, Offset>& operands,
                                               Offset begin, int length,
                                               const RowShape<Index>& shape,
                                               const Arithmetic& values, Index* columns,
                                               Value* sums) {
    const int count = shape.products;
    const int bits = ordinal_bits(count);
    auto* products = memory.take<Value>(count);
    auto* keys = memory.take<Key>(count);

    // Every group reads every batch, so that all count the ordinals alike.
    const RowWalk<typename Worker::lanes, Index, Offset> walk{
        operands, begin, {length, 0, 1, worker.part(), worker.parts()}};
    const auto list = [&](Index column, int ordinal) {
      keys[ordinal] =
          (static_cast<Key>(column - shape.span.first) << bits) | static_cast<Key>(ordinal);
    };
    if constexpr (Arithmetic::with_values) {
      walk.template terms<Packed>(values, [&](Index column, const Value& product, int ordinal) {
        list(column, ordinal);
        products[ordinal] = product;
      });
    } else {
      walk.columns(list);
    }
    worker.barrier();
    sort_keys(worker, keys, count);

    const Key ordinal_mask = (Key{1} << bits) - 1;
    const auto same_column = [&](Key x, Key y) { return (x ^ y) <= ordinal_mask; };
    worker.pack(
        count, [&](int i) { return i == 0 || !same_column(keys[i - 1], keys[i]); },
        [&](int i, int place) {
          const Key first = keys[i];
          if (columns != nullptr) {
            columns[place] = shape.span.first + static_cast<Index>(first >> bits);
          }
          if constexpr (Arithmetic::with_values) {
            Value sum = Arithmetic::add(Arithmetic::zero(), products[first & ordinal_mask]);
            KEYFOLD_DO_NOT_UNROLL
            for (++i; i < count && same_column(first, keys[i]); ++i) {
              sum = Arithmetic::add(sum, products[keys[i] & ordinal_mask]);
            }
            sums[place] = sum;
          }
        });
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static int ordinal_bits(int products) {
    return Kokkos::Experimental::bit_width_builtin(
        static_cast<unsigned>(Kokkos::max(products, 1) - 1));
  }
};

}  // namespace Keyfold::detail::team
