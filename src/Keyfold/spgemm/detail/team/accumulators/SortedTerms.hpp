#pragma once

#include <Keyfold/accumulator/detail/Sort.hpp>
#include <Keyfold/core/Arena.hpp>
#include <Keyfold/spgemm/detail/team/analysis/RowShape.hpp>
#include <Keyfold/spgemm/detail/team/terms/RowWalk.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace Keyfold::detail::team {

/// Forms a short, scattered row by listing its terms, sorting them and adding up each run of
/// one column. A key holds the column above the term's ordinal, so the values stay put and
/// each sum follows the order of A's row.
///
/// Terms in the columns 7, 3, 7 and 5 have the keys (7, 0), (3, 1), (7, 2) and (5, 3). Sorted,
/// those are (3, 1), (5, 3), (7, 0) and (7, 2). The lane with the first key of each column adds up
/// its run: here term 1, term 3, and terms 0 and 2.
template <class Index, class Value>
class SortedTerms {
  using Key = std::uint32_t;

 public:
  KOKKOS_FORCEINLINE_FUNCTION static bool fits(const RowShape<Index>& shape, int bytes) {
    const auto span = static_cast<std::uint64_t>(shape.span.last - shape.span.first);
    return shape.terms * int{sizeof(Key) + sizeof(Value)} + (2 * Arena<>::alignment) <= bytes &&
           span < (std::uint64_t{1} << (32 - ordinal_bits(shape.terms)));
  }

  template <class Worker, class Offset, class Arithmetic>
  KOKKOS_FORCEINLINE_FUNCTION static void fill(const Worker& worker, Arena<> memory,
                                               const Operands<Index, Offset>& operands,
                                               Offset begin, int length,
                                               const RowShape<Index>& shape,
                                               const Arithmetic& values, Index* columns,
                                               Value* sums) {
    const int count = shape.terms;
    const int bits = ordinal_bits(count);
    auto* values_of = memory.take<Value>(count);
    auto* keys = memory.take<Key>(count);

    // Every group reads every batch, so that all count the ordinals alike.
    const RowWalk<typename Worker::lanes, Index, Offset> walk{
        operands, begin, {length, 0, 1, worker.part(), worker.parts()}};
    const auto list = [&](Index column, int ordinal) {
      keys[ordinal] =
          (static_cast<Key>(column - shape.span.first) << bits) | static_cast<Key>(ordinal);
    };
    if constexpr (Arithmetic::with_values) {
      walk.terms(values, [&](Index column, const Value& term, int ordinal) {
        list(column, ordinal);
        values_of[ordinal] = term;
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
            Value sum = Arithmetic::add(Arithmetic::zero(), values_of[first & ordinal_mask]);
            KEYFOLD_DO_NOT_UNROLL
            for (++i; i < count && same_column(first, keys[i]); ++i) {
              sum = Arithmetic::add(sum, values_of[keys[i] & ordinal_mask]);
            }
            sums[place] = sum;
          }
        });
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static int ordinal_bits(int terms) {
    return Kokkos::Experimental::bit_width_builtin(
        static_cast<unsigned>(Kokkos::max(terms, 1) - 1));
  }
};

}  // namespace Keyfold::detail::team
