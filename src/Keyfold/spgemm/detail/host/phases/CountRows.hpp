#pragma once

#include <Keyfold/sparse/pattern/Checks.hpp>
#include <Keyfold/spgemm/detail/host/Tuning.hpp>
#include <Keyfold/spgemm/detail/host/accumulators/HashAccumulator.hpp>
#include <Keyfold/spgemm/detail/host/analysis/RowAnalysis.hpp>
#include <Keyfold/spgemm/detail/host/schedule/Task.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

namespace Keyfold::detail::host {

/// Marks the runs among a task's rows. In a run, all but the first `period` rows repeat the one
/// `period` before, and there are two whole periods or more.
template <class Index, class Offset>
KEYFOLD_NEVER_INLINE void mark_runs(const RowAnalysis<Index, Offset> analysis, const Task& task) {
  std::fill(analysis.periods + task.first, analysis.periods + task.last, Period::none);
  if (analysis.repeated_rows.of_b == nullptr) return;
  const auto repeats = [&](std::size_t model, std::size_t row) {
    return analysis.terms[row] == analysis.terms[model] &&
           analysis.terms[row] >= least_repeated_terms &&
           analysis.repeated_rows.repeats(analysis.factors.a, model, row);
  };
  std::size_t run_end = task.first;
  for (std::size_t first = task.first, limit = task.last; first < limit;) {
    for (std::size_t period = 1; period <= most_period && run_end <= first; ++period) {
      std::size_t last = first + period;
      while (last < limit && repeats(last - period, last)) ++last;
      if (last < first + (2 * period)) continue;
      run_end = last - ((last - first) % period);
      analysis.periods[first] = static_cast<Period>(period);
      std::fill(analysis.periods + first + 1, analysis.periods + run_end, Period::continued);
    }
    // The longer the search has failed, the more rows it skips.
    first = run_end > first ? run_end
                            : first + 1 + std::min((first - run_end) / rows_per_skip, most_skip);
  }
}

/// Finds the length of each row of a task, and its runs. If the hashmap is too small for one of
/// the rows, the task stays uncounted.
/// `Mask` is NoMask or MaskHits.
template <class Mask>
struct CountRows {
  Mask mask;

  template <class ThreadContext>
  void operator()(ThreadContext& context, Task& task) const {
    if (task.counted) return;
    Count total;
    if (task.piece) {
      task.piece = context.analysis.factors.surveyed(*task.piece);
      Row piece = *task.piece;
      total = count(context, task.first, piece);
    } else {
      total = count_rows(context, task);
    }
    task.nnz = total.nnz;
    task.widest = total.widest;
    task.counted = task.widest != too_many;
  }

 private:
  struct Count {
    std::size_t nnz = 0;
    std::size_t widest = 0;  ///< of the rows that an accumulator has to hold

    void add(const Count& more) { *this = {nnz + more.nnz, std::max(widest, more.widest)}; }
  };

  template <class ThreadContext>
  Count count(ThreadContext& context, [[maybe_unused]] std::size_t i, Row& row) const {
    if constexpr (is_mask<Mask>) {
      if (!mask.complemented) return {mask.find(context, i, row), 0};
      const auto [all, hits] = mask.count_and_find(context, i, row);
      return {all - hits, all};
    } else {
      const std::size_t all = context.accumulators.count(row);
      return {all, all};
    }
  }

  template <class ThreadContext>
  Count count_rows(ThreadContext& context, const Task& task) const {
    const auto& analysis = context.analysis;
    auto* lengths = analysis.row_map + 1;
    Count total;
    const auto count_row = [&](std::size_t i, Row& row) {
      const Count one = count(context, i, row);
      lengths[i] = one.nnz;
      total.add(one);
    };
    mark_runs(analysis, task);
    for (std::size_t first = task.first; first < task.last && total.widest != too_many;) {
      const std::size_t last = analysis.block_end(task, first);
      const std::size_t period = analysis.period(task, first);
      const std::size_t counted = period > 0 ? first + period : last;
      if constexpr (is_mask<Mask>) {
        context.for_each_row(task, first, counted, std::nullopt, count_row);
      } else {
        Row all = context.together(task, first, counted, context.walker.columns());
        if (const auto dense = context.accumulators.to_count_together(all)) {
          dense->count_each(all, analysis.counts(first, counted), lengths + first);
          for (const std::size_t nnz : std::span(lengths + first, lengths + counted)) {
            total.add({nnz, nnz});
          }
        } else {
          context.for_each_row(task, first, counted, all.gathered, count_row);
        }
      }
      for (std::size_t i = counted; i < last; ++i) total.nnz += lengths[i] = lengths[i - period];
      first = last;
    }
    return total;
  }
};

/// Gives counted tasks their offsets, and returns nnz(C). Throws if that passes `Offset`.
template <class Offset>
std::size_t place_tasks(std::span<Task> tasks) {
  std::size_t nnz = 0;
  for (Task& task : tasks) task.offset = std::exchange(nnz, nnz + task.nnz);
  check_nnz_fits<Offset>(static_cast<std::int64_t>(nnz));
  return nnz;
}

/// Turns the lengths of a task's rows into offsets.
struct SumLengths {
  template <class ThreadContext>
  void operator()(const ThreadContext& context, const Task& task) const {
    if (task.piece) return;
    auto* ends = context.analysis.row_map + 1;
    std::size_t offset = task.offset;
    for (std::size_t i = task.first; i < task.last; ++i) ends[i] = offset += ends[i];
  }
};

}  // namespace Keyfold::detail::host
