#pragma once

#include <Keyfold/backend/cpu/Flags.hpp>
#include <Keyfold/core/Arena.hpp>
#include <Keyfold/core/Search.hpp>
#include <Keyfold/spgemm/detail/engine/Operands.hpp>
#include <Keyfold/spgemm/detail/engine/RoundedProduct.hpp>
#include <Keyfold/spgemm/detail/host/Tuning.hpp>
#include <Keyfold/spgemm/detail/host/terms/Row.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

// A masked product has three steps. Counting notes which entries of the mask a term hits. From
// those follow C's columns. Then only the terms that fall in these columns are formed, so the
// last step, which is a plan's numeric phase, needs no mask. Where there is room for a sum for each
// entry of a plain mask, the first step forms the terms, and the second moves the sums. Under a
// complement, the second step forms cheap terms itself.

namespace Keyfold::detail::host {

/// Adds the term of A's entry `at` and B's entry `from` to `sum`.
template <class Value, class Semiring>
void add_term(const Arithmetic<Value, Semiring>& values, Value& sum, std::size_t at,
              std::size_t from) {
  sum = values.add(sum, rounded_product(Semiring{}, values.a[at], values.b[from]));
}

/// A mask, with a flag for each entry that is raised if the product has that entry too.
/// `Math` is Arithmetic, whose `c` has the sums if they are kept, or NoArithmetic.
template <class Index, class Offset, class Math>
struct MaskHits : MaskPattern<Index, Offset> {
  using Value = typename Math::value_type;

  Math values{};
  bool keeps_sums = false;
  cpu::Flag* hits = nullptr;

  /// Whether listing C's columns gives its values as well.
  [[nodiscard]] bool gives_values() const {
    return this->complemented ? has_cheap_terms<Math> : keeps_sums;
  }

  void lay_out(HostArena& arena) {
    hits = arena.take<cpu::Flag>(this->pattern.nnz);
    if (keeps_sums) values.c = arena.take<Value>(this->pattern.nnz);
  }

  struct Part {
    std::span<const Index> columns;
    std::span<cpu::Flag> hits;
    Value* sums;

    [[nodiscard]] std::size_t hit_count() const {
      return std::ranges::count(hits, cpu::Flag::raised);
    }
  };

  /// The part of row i that is within the bounds of `row`.
  [[nodiscard]] Part part(std::size_t i, const Row& row) const {
    const Index* columns = this->pattern.entries;
    std::size_t begin = this->pattern.row_map[i];
    std::size_t end = row.terms == 0 ? begin : this->pattern.row_map[i + 1];
    if (row.clipped) {
      begin = first_at_least(columns, begin, end, static_cast<Index>(row.low));
      end = first_at_least(columns, begin, end, static_cast<Index>(row.high));
    }
    return {{columns + begin, end - begin},
            {hits + begin, end - begin},
            keeps_sums ? values.c + begin : nullptr};
  }

  /// Finds the hits of row i, and returns their number.
  template <class ThreadContext>
  std::size_t find(ThreadContext& context, std::size_t i, const Row& row) const {
    const Part mine = part(i, row);
    std::ranges::fill(mine.hits, cpu::Flag::lowered);
    const auto hit = [flags = mine.hits.data()](std::size_t j, std::size_t, std::size_t) {
      flags[j] = cpu::Flag::raised;
    };
    if constexpr (Math::with_values) {
      if (keeps_sums) {
        std::fill_n(mine.sums, mine.hits.size(), Math::zero());
        const auto add = [hit, sums = mine.sums, math = values](std::size_t j, std::size_t at,
                                                                std::size_t from) {
          hit(j, at, from);
          add_term(math, sums[j], at, from);
        };
        context.matcher.for_each_match(row, mine.columns, add);
      }
    }
    if (!keeps_sums) context.matcher.for_each_match(row, mine.columns, hit);
    return mine.hit_count();
  }

  /// Returns the entries that row i has with no mask, and what find() does.
  template <class ThreadContext>
  std::pair<std::size_t, std::size_t> count_and_find(ThreadContext& context, std::size_t i,
                                                     const Row& row) const {
    const Part mine = part(i, row);
    Row tight = row;
    const auto dense = context.accumulators.to_count_densely(tight);
    if (!dense) return {context.accumulators.count(tight), find(context, i, row)};
    const std::size_t all = dense->count(tight);
    std::ranges::transform(mine.columns, mine.hits.begin(), [&](Index column) {
      return static_cast<cpu::Flag>(dense->counted(tight, column));
    });
    return {all, mine.hit_count()};
  }
};

/// The MaskHits of `mask`. It keeps sums if those take a small part of `room`.
template <class Index, class Offset, class Math>
MaskHits<Index, Offset, Math> hits_of(const MaskPattern<Index, Offset>& mask, const Math& values,
                                      std::size_t room) {
  const std::size_t most = room / mask_sum_fraction / sizeof(typename Math::value_type);
  return {mask, values, std::cmp_less(mask.pattern.nnz, most) && !mask.complemented};
}

NoMask hits_of(NoMask mask, const auto& /*values*/, std::size_t /*room*/) {
  return mask;
}

}  // namespace Keyfold::detail::host
