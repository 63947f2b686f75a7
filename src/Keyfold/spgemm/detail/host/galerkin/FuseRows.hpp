#pragma once

#include <Keyfold/spgemm/Semirings.hpp>
#include <Keyfold/spgemm/detail/engine/Operands.hpp>
#include <Keyfold/spgemm/detail/host/galerkin/StagedRows.hpp>
#include <Keyfold/spgemm/detail/host/schedule/Workers.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace Keyfold::detail::host {

/// Takes each task of R·A·P on until its chunk is full. A row of R·A is multiplied by P at once,
/// from the worker's scratch memory.
template <class Value, class Index, class Offset>
struct FuseRows {
  using Context = ThreadContext<Value, Index, Offset>;
  using Math = Arithmetic<Value, PlusTimes>;

  const Workers<Value, Index, Offset>* inner;  ///< for R·A
  const Workers<Value, Index, Offset>* outer;
  const Value* r;
  const Value* a;
  const Value* p;
  Chunk<Value, Index>* chunks;  ///< one for each task
  std::atomic<bool>* refused;   ///< whether a row is too wide for the workers' arrays

  void operator()(std::int64_t worker) const {
    Context first = inner->scratch.context_of(worker, inner->analysis);
    // The left factor of the second product is the one row of R·A that the worker has just summed.
    auto with_row = outer->analysis;
    with_row.factors.a = {};  // nvcc mistranslates a designated initialiser here
    with_row.factors.a.entries = first.row_columns;
    Context second = outer->scratch.context_of(worker, with_row);
    inner->scheduler.take(worker, inner->scratch.workers(), [&](Task& task) {
      Chunk<Value, Index> chunk = chunks[&task - inner->scheduler.tasks.data()];
      // A row that finds no room is made twice, so none starts with less than the last needed.
      while (chunk.last < task.last && chunk.wanted <= chunk.room - chunk.nnz &&
             !refused->load(std::memory_order_relaxed)) {
        if (!add_row(first, second, chunk)) break;
      }
      chunks[&task - inner->scheduler.tasks.data()] = chunk;
      task.nnz += chunk.nnz;
    });
  }

 private:
  [[nodiscard]] bool add_row(Context& first, Context& second, Chunk<Value, Index>& chunk) const {
    const std::size_t middle =
        sum(first, first.analysis.row(chunk.last), first.row_columns, {r, a, first.row_values});
    if (middle == too_many) return false;
    Row row{0, middle, 0, 0, static_cast<std::uint64_t>(second.analysis.factors.b.columns)};
    const Math values{first.row_values, p, chunk.values + chunk.nnz};
    row.terms = second.walker.weigh(row, second.walker.columns(), second.walker.terms(values));
    chunk.wanted = std::min<std::uint64_t>({row.terms, row.span(), outer->scratch.sizes().widest});
    if (chunk.wanted > chunk.room - chunk.nnz) return false;
    const std::size_t size = sum(second, row, chunk.entries + chunk.nnz, values);
    if (size == too_many) return false;
    first.analysis.row_map[++chunk.last] = static_cast<Offset>(size);
    chunk.nnz += size;
    return true;
  }

  [[nodiscard]] std::size_t sum(Context& context, Row row, Index* columns,
                                const Math& values) const {
    if (context.walker.is_better_gathered(row)) {
      row.gathered =
          context.walker.gather(row, context.walker.columns(), context.walker.terms(values));
    }
    const std::size_t size = context.accumulators.sum_uncounted(row, {columns, 0, 0}, values);
    if (size == too_many) refused->store(true, std::memory_order_relaxed);
    return size;
  }
};

}  // namespace Keyfold::detail::host
