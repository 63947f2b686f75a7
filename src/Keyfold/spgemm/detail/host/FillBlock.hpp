#pragma once

#include <Keyfold/spgemm/detail/host/Blocks.hpp>
#include <Keyfold/spgemm/detail/host/Output.hpp>
#include <Keyfold/spgemm/detail/host/Task.hpp>
#include <Keyfold/spgemm/detail/host/Tools.hpp>

#include <algorithm>
#include <cstddef>
#include <type_traits>

namespace Keyfold::detail::host {

/// Fills the blocks of one task. `Column` is const if a plan has written C's columns.
///
/// On every path a value starts at zero and gets its terms in the order of A's row, each rounded
/// first. So its bits do not depend on how the rows were cut into tasks and blocks.
template <class Value, class Column, class Offset>
class FillBlock {
  using Index = std::remove_const_t<Column>;

 public:
  FillBlock(Tools<Value, Index, Offset>& tools, const Task& task, Column* entries)
      : tools_(&tools), task_(&task), entries_(entries) {}

  /// Writes the block's columns, and its list of places unless `places` is null.
  void place(const Block& block, Place* places) const {
    if (block.kind == Block::Kind::direct) places = nullptr;
    if (block.period == 0) return place_rows(block.first, block.last, places);
    place_rows(block.first, block.first + block.period, places);
    if (places != nullptr) extend_to_stride(block, places);
    if constexpr (!Output<Column>::has_columns) {
      for (std::size_t i = block.first + block.period; i < block.last; ++i) {
        copy_columns(i - block.period, i);
      }
    }
  }

  /// Packs the list that place() has written, if that pays.
  void pack(Block& block, Place* places) const {
    if (!block.packed) return;
    const std::size_t last = block.first + stride_of(block);
    const std::size_t nnz = tools_->problem.output(*task_, block.first, last).size;
    block.packed = tools_->packed.pack(listed_rows(block, block.first), nnz, places);
  }

  /// Writes the block's values, by its list of places if it is of a kind that has one.
  template <class Math>
  void sum(const Block& block, const Place* places, const Math& values) const {
    if (block.kind == Block::Kind::direct) return sum_directly(block, values);
    const std::size_t stride = stride_of(block);
    for (std::size_t next = block.first; next < block.last; next += stride) {
      // The last stride steps back, and writes some rows again.
      const std::size_t first = std::min(next, block.last - stride);
      const Row rows = listed_rows(block, first);
      const Extent out = tools_->problem.output(*task_, first, first + stride);
      if constexpr (cpu::TileItem<Value>) {
        if (block.packed) {
          tools_->packed.sum(rows, out, places, values);
          continue;
        }
      }
      sum_listed(rows, out, places, values);
    }
  }

  /// Writes the block's columns and values in one pass, with no list.
  template <class Math>
  void sum_directly(const Block& block, const Math& values) const {
    Row all = tools_->together(*task_, block.first, block.last, tools_->products.columns(),
                               tools_->products.terms(values));
    const Output<Column> out = output(block.first, block.last);
    if (const auto* sorted =
            tools_->accumulators.to_fill_together(all, block.last - block.first, out.size)) {
      const Counts each = tools_->problem.counts(block.first, block.last);
      static_cast<void>(sorted->sum(all, out, values, each));
      return;
    }
    tools_->for_each_row(
        *task_, block.first, block.last, all.gathered,
        [&](std::size_t i, Row& one) { tools_->accumulators.sum(one, output(i, i + 1), values); });
  }

 private:
  [[nodiscard]] Row row(std::size_t i) const { return tools_->problem.row(*task_, i); }

  /// The rows that a block's list covers.
  static std::size_t stride_of(const Block& block) {
    return block.kind == Block::Kind::periodic ? block.stride : block.last - block.first;
  }

  /// As many rows from `first` on, as one.
  [[nodiscard]] Row listed_rows(const Block& block, std::size_t first) const {
    Row rows = row(first);
    rows.end = row(first + stride_of(block) - 1).end;
    rows.products = block.places;
    rows.regular = block.kind == Block::Kind::periodic;
    return rows;
  }

  [[nodiscard]] Output<Column> output(std::size_t first, std::size_t last) const {
    const auto [begin, size] = tools_->problem.output(*task_, first, last);
    return {entries_ + begin, begin, size};
  }

  void place_rows(std::size_t first, std::size_t last, Place* places) const {
    Row all = tools_->together(*task_, first, last, tools_->products.columns());
    const Output<Column> out = output(first, last);
    if (const auto* sorted = tools_->accumulators.to_fill_together(all, last - first, out.size)) {
      return sorted->place(all, out, {places}, tools_->problem.counts(first, last));
    }
    tools_->for_each_row(*task_, first, last, all.gathered, [&](std::size_t i, Row& one) {
      const Output<Column> own = output(i, i + 1);
      tools_->accumulators.place(one, own, {places, own.begin - out.begin});
      if (places != nullptr) places += one.products;
    });
  }

  /// Repeats the list of one period until it covers a stride.
  void extend_to_stride(const Block& block, Place* places) const {
    const std::size_t products = block.places / (block.stride / block.period);
    const std::size_t nnz =
        tools_->problem.output(*task_, block.first, block.first + block.period).size;
    for (std::size_t p = products; p < block.places; ++p) {
      places[p] = static_cast<Place>(places[p - products] + nnz);
    }
  }

  /// Gives row i the columns of `model`, which it repeats.
  void copy_columns(std::size_t model, std::size_t i) const {
    const auto& problem = tools_->problem;
    const auto shift = static_cast<Index>(problem.shapes.shift(problem.factors.a, model, i));
    const Index* __restrict from = entries_ + problem.row_map[model];
    Index* __restrict to = entries_ + problem.row_map[i];
    const std::size_t nnz = problem.row_map[i + 1] - problem.row_map[i];
    for (std::size_t j = 0; j < nnz; ++j) to[j] = from[j] + shift;
  }

  template <class Math>
  KEYFOLD_NEVER_INLINE KEYFOLD_INLINE_CALLEES void sum_listed(const Row& rows, Extent out,
                                                              const Place* places,
                                                              const Math& values) const {
    Value* sums = values.c + out.begin;
    std::fill_n(sums, out.size, Math::zero());
    const auto add = [=](std::size_t i, Value term) {
      sums[places[i]] = Math::add(sums[places[i]], term);
    };
    tools_->products.for_each(rows, add, tools_->products.terms(values));
  }

  Tools<Value, Index, Offset>* tools_;
  const Task* task_;
  Column* entries_;
};

}  // namespace Keyfold::detail::host
