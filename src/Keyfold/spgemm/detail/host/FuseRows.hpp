#pragma once

#include <Keyfold/spgemm/Semirings.hpp>
#include <Keyfold/spgemm/detail/Operands.hpp>
#include <Keyfold/spgemm/detail/host/Crew.hpp>
#include <Keyfold/spgemm/detail/host/SetAside.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace Keyfold::detail::host {

/// Takes each task of R·A·P on until its leg is full. A row of R·A is multiplied by P at once, from
/// the worker's scratch memory.
template <class Value, class Index, class Offset>
struct FuseRows {
  using Kit = Tools<Value, Index, Offset>;
  using Math = Arithmetic<Value, PlusTimes>;

  const Crew<Value, Index, Offset>* inner;  ///< for R·A
  const Crew<Value, Index, Offset>* outer;
  const Value* r;
  const Value* a;
  const Value* p;
  Leg<Value, Index>* legs;     ///< one for each task
  std::atomic<bool>* refused;  ///< whether a row is too wide for the workers' arrays

  void operator()(std::int64_t worker) const {
    Kit first = inner->tools_of(worker);
    auto own = *outer;  // whose left factor is the one row of R·A
    own.problem.factors.a = {0, 0, 0, nullptr, first.row_columns};
    Kit second = own.tools_of(worker);
    inner->take_tasks(worker, [&](Task& task) {
      Leg<Value, Index> leg = legs[&task - inner->tasks.data()];
      // A row that finds no room is made twice, so none starts with less than the last needed.
      while (leg.last < task.last && leg.wanted <= leg.room - leg.nnz &&
             !refused->load(std::memory_order_relaxed)) {
        if (!add_row(first, second, leg)) break;
      }
      legs[&task - inner->tasks.data()] = leg;
      task.nnz += leg.nnz;
    });
  }

 private:
  [[nodiscard]] bool add_row(Kit& first, Kit& second, Leg<Value, Index>& leg) const {
    const std::size_t middle =
        sum(first, first.problem.row(leg.last), first.row_columns, {r, a, first.row_values});
    if (middle == too_many) return false;
    Row row{0, middle, 0, 0, static_cast<std::uint64_t>(second.problem.factors.b.columns)};
    const Math values{first.row_values, p, leg.values + leg.nnz};
    row.products =
        second.products.weigh(row, second.products.columns(), second.products.terms(values));
    leg.wanted = std::min<std::uint64_t>({row.products, row.span(), outer->capacities.widest});
    if (leg.wanted > leg.room - leg.nnz) return false;
    const std::size_t size = sum(second, row, leg.entries + leg.nnz, values);
    if (size == too_many) return false;
    first.problem.row_map[++leg.last] = static_cast<Offset>(size);
    leg.nnz += size;
    return true;
  }

  [[nodiscard]] std::size_t sum(Kit& tools, Row row, Index* columns, const Math& values) const {
    if (tools.products.is_better_gathered(row)) {
      row.gathered =
          tools.products.gather(row, tools.products.columns(), tools.products.terms(values));
    }
    const std::size_t size = tools.accumulators.sum_uncounted(row, {columns, 0, 0}, values);
    if (size == too_many) refused->store(true, std::memory_order_relaxed);
    return size;
  }
};

}  // namespace Keyfold::detail::host
