#pragma once

// A masked product has three steps. Counting notes which entries of the mask a product hits. From
// those follow C's columns. Then only the products that fall in these columns are formed, so the
// last step, which is a plan's numeric phase, needs no mask. Where there is room for a sum for each
// entry of a plain mask, the first step forms the products, and the second moves the sums. Under a
// complement, the second step forms cheap products itself.

#include <Keyfold/backend/cpu/Flags.hpp>
#include <Keyfold/spgemm/detail/Contract.hpp>
#include <Keyfold/spgemm/detail/Operands.hpp>
#include <Keyfold/spgemm/detail/RoundedProduct.hpp>
#include <Keyfold/spgemm/detail/host/Task.hpp>
#include <Keyfold/spgemm/detail/host/Tools.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace Keyfold::detail::host {

/// Adds the product of A's entry `at` and B's entry `from` to `sum`.
template <class Value, class Semiring>
void add_product(const Arithmetic<Value, Semiring>& values, Value& sum, std::size_t at,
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

  void lay_out(Scratch& scratch) {
    hits = scratch.take<cpu::Flag>(this->pattern.nnz);
    if (keeps_sums) values.c = scratch.take<Value>(this->pattern.nnz);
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
    std::size_t end = row.products == 0 ? begin : this->pattern.row_map[i + 1];
    if (row.clipped) {
      begin = first_at_least(columns, begin, end, static_cast<Index>(row.low));
      end = first_at_least(columns, begin, end, static_cast<Index>(row.high));
    }
    return {{columns + begin, end - begin},
            {hits + begin, end - begin},
            keeps_sums ? values.c + begin : nullptr};
  }

  /// Finds the hits of row i, and returns their number.
  template <class Tools>
  std::size_t find(Tools& tools, std::size_t i, const Row& row) const {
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
          add_product(math, sums[j], at, from);
        };
        tools.probe.for_each_match(row, mine.columns, add);
      }
    }
    if (!keeps_sums) tools.probe.for_each_match(row, mine.columns, hit);
    return mine.hit_count();
  }

  /// Returns the entries that row i has with no mask, and what find() does.
  template <class Tools>
  std::pair<std::size_t, std::size_t> count_and_find(Tools& tools, std::size_t i,
                                                     const Row& row) const {
    const Part mine = part(i, row);
    Row tight = row;
    const auto dense = tools.accumulators.to_count_densely(tight);
    if (!dense) return {tools.accumulators.count(tight), find(tools, i, row)};
    const std::size_t all = dense->count(tight);
    std::ranges::transform(mine.columns, mine.hits.begin(), [&](Index column) {
      return static_cast<cpu::Flag>(dense->counted(tight, column));
    });
    return {all, mine.hit_count()};
  }
};

/// Writes the columns of a task's rows: the hits or, if the mask is complemented, all but those.
/// If the mask gives_values(), it writes the `values` too.
template <class Index, class Offset, class Math>
struct ListMaskedColumns {
  using Value = typename Math::value_type;

  MaskHits<Index, Offset, Math> mask;
  Index* entries;
  Value* values;

  void operator()(Tools<Value, Index, Offset>& tools, const Task& task) const {
    for (std::size_t i = task.first; i < task.last; ++i) {
      const auto [begin, size] = tools.problem.output(task, i, i + 1);
      if (size == 0) continue;
      Row row = tools.problem.row(task, i);
      const auto part = mask.part(i, row);
      Index* const to = entries + begin;
      if (mask.complemented) {
        list_unmasked(tools, row, part, {to, begin, size});
      } else {
        for (std::size_t j = 0, place = 0; place < size; ++j) {
          to[place] = part.columns[j];
          if (part.sums != nullptr) values[begin + place] = part.sums[j];
          place += part.hits[j] == cpu::Flag::raised;
        }
      }
    }
  }

 private:
  /// Forms the whole row, and copies all of it but the hits.
  template <class Part>
  void list_unmasked(Tools<Value, Index, Offset>& tools, Row& row, const Part& part,
                     Output<Index> out) const {
    const Output<Index> all{tools.row_columns, 0, out.size + part.hit_count()};
    if constexpr (has_cheap_terms<Math>) {
      tools.accumulators.sum(row, all, Math{mask.values.a, mask.values.b, tools.row_values});
    } else {
      tools.accumulators.place(row, all, {});
    }
    std::size_t from = 0;
    std::size_t to = 0;
    const auto copy = [&] {
      if constexpr (has_cheap_terms<Math>) values[out.begin + to] = tools.row_values[from];
      out.columns[to++] = all.columns[from++];
    };
    for (std::size_t j = 0; j < part.hits.size(); ++j) {
      if (part.hits[j] == cpu::Flag::lowered) continue;
      while (all.columns[from] != part.columns[j]) copy();
      ++from;
    }
    while (to < out.size) copy();
  }
};

/// Sums the products that fall in the columns which a task's rows have, and forms no others.
template <class Value, class Index, class Offset, class Semiring>
struct SumMaskedRows {
  using Math = Arithmetic<Value, Semiring>;

  const Index* entries;
  Math values;

  void operator()(Tools<Value, Index, Offset>& tools, const Task& task) const {
    const Extent all = tools.problem.output(task, task.first, task.last);
    std::fill_n(values.c + all.begin, all.size, Math::zero());
    for (std::size_t i = task.first; i < task.last; ++i) {
      const auto [begin, size] = tools.problem.output(task, i, i + 1);
      if (size == 0) continue;
      const auto add = [math = values, sums = values.c + begin](std::size_t j, std::size_t at,
                                                                std::size_t from) {
        add_product(math, sums[j], at, from);
      };
      tools.probe.for_each_match(tools.problem.row(task, i), {entries + begin, size}, add);
    }
  }
};

}  // namespace Keyfold::detail::host
