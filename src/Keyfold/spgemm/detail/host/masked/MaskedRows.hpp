#pragma once

#include <Keyfold/spgemm/detail/host/masked/MaskHits.hpp>
#include <Keyfold/spgemm/detail/host/schedule/ThreadContext.hpp>

namespace Keyfold::detail::host {

/// Writes the columns of a task's rows: the hits or, if the mask is complemented, all but those.
/// If the mask gives_values(), it writes the `values` too.
template <class Index, class Offset, class Math>
struct ListMaskedColumns {
  using Value = typename Math::value_type;

  MaskHits<Index, Offset, Math> mask;
  Index* entries;
  Value* values;

  void operator()(ThreadContext<Value, Index, Offset>& context, const Task& task) const {
    for (std::size_t i = task.first; i < task.last; ++i) {
      const auto [begin, size] = context.analysis.output(task, i, i + 1);
      if (size == 0) continue;
      Row row = context.analysis.row(task, i);
      const auto part = mask.part(i, row);
      Index* const to = entries + begin;
      if (mask.complemented) {
        list_unmasked(context, row, part, {to, begin, size});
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
  void list_unmasked(ThreadContext<Value, Index, Offset>& context, Row& row, const Part& part,
                     Output<Index> out) const {
    const Output<Index> all{context.row_columns, 0, out.size + part.hit_count()};
    if constexpr (has_cheap_terms<Math>) {
      context.accumulators.sum(row, all, Math{mask.values.a, mask.values.b, context.row_values});
    } else {
      context.accumulators.place(row, all, {});
    }
    std::size_t from = 0;
    std::size_t to = 0;
    const auto copy = [&] {
      if constexpr (has_cheap_terms<Math>) values[out.begin + to] = context.row_values[from];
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

/// Sums the terms that fall in the columns which a task's rows have, and forms no others.
template <class Value, class Index, class Offset, class Semiring>
struct SumMaskedRows {
  using Math = Arithmetic<Value, Semiring>;

  const Index* entries;
  Math values;

  void operator()(ThreadContext<Value, Index, Offset>& context, const Task& task) const {
    const Extent all = context.analysis.output(task, task.first, task.last);
    std::fill_n(values.c + all.begin, all.size, Math::zero());
    for (std::size_t i = task.first; i < task.last; ++i) {
      const auto [begin, size] = context.analysis.output(task, i, i + 1);
      if (size == 0) continue;
      const auto add = [math = values, sums = values.c + begin](std::size_t j, std::size_t at,
                                                                std::size_t from) {
        add_term(math, sums[j], at, from);
      };
      context.matcher.for_each_match(context.analysis.row(task, i), {entries + begin, size}, add);
    }
  }
};

}  // namespace Keyfold::detail::host
