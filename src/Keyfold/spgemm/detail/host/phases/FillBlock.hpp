#pragma once

#include <Keyfold/spgemm/detail/host/accumulators/RowAccumulator.hpp>
#include <Keyfold/spgemm/detail/host/schedule/RowBlocks.hpp>
#include <Keyfold/spgemm/detail/host/schedule/Task.hpp>
#include <Keyfold/spgemm/detail/host/schedule/ThreadContext.hpp>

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
  FillBlock(ThreadContext<Value, Index, Offset>& context, const Task& task, Column* entries)
      : context_(&context), task_(&task), entries_(entries) {}

  /// Writes the block's columns, and its list of places unless `places` is null.
  void place(const RowBlock& block, Place* places) const {
    if (block.kind == RowBlock::Kind::direct) places = nullptr;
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
  void pack(RowBlock& block, Place* places) const {
    if (!block.packed) return;
    const std::size_t last = block.first + stride_of(block);
    const std::size_t nnz = context_->analysis.output(*task_, block.first, last).size;
    block.packed = context_->packed.pack(listed_rows(block, block.first), nnz, places);
  }

  /// Writes the block's values, by its list of places if it is of a kind that has one.
  template <class Math>
  void sum(const RowBlock& block, const Place* places, const Math& values) const {
    if (block.kind == RowBlock::Kind::direct) return sum_directly(block, values);
    const std::size_t stride = stride_of(block);
    for (std::size_t next = block.first; next < block.last; next += stride) {
      // The last stride steps back, and writes some rows again.
      const std::size_t first = std::min(next, block.last - stride);
      const Row rows = listed_rows(block, first);
      const Extent out = context_->analysis.output(*task_, first, first + stride);
      if constexpr (cpu::TileItem<Value>) {
        if (block.packed) {
          context_->packed.sum(rows, out, places, values);
          continue;
        }
      }
      sum_listed(rows, out, places, values);
    }
  }

  /// Writes the block's columns and values in one pass, with no list.
  template <class Math>
  void sum_directly(const RowBlock& block, const Math& values) const {
    Row all = context_->together(*task_, block.first, block.last, context_->walker.columns(),
                                 context_->walker.terms(values));
    const Output<Column> out = output(block.first, block.last);
    if (const auto* sorted =
            context_->accumulators.to_fill_together(all, block.last - block.first, out.size)) {
      const Counts each = context_->analysis.counts(block.first, block.last);
      static_cast<void>(sorted->sum(all, out, values, each));
      return;
    }
    context_->for_each_row(*task_, block.first, block.last, all.gathered,
                           [&](std::size_t i, Row& one) {
                             context_->accumulators.sum(one, output(i, i + 1), values);
                           });
  }

 private:
  [[nodiscard]] Row row(std::size_t i) const { return context_->analysis.row(*task_, i); }

  /// The rows that a block's list covers.
  static std::size_t stride_of(const RowBlock& block) {
    return block.kind == RowBlock::Kind::periodic ? block.stride : block.last - block.first;
  }

  /// As many rows from `first` on, as one.
  [[nodiscard]] Row listed_rows(const RowBlock& block, std::size_t first) const {
    Row rows = row(first);
    rows.end = row(first + stride_of(block) - 1).end;
    rows.terms = block.places;
    rows.regular = block.kind == RowBlock::Kind::periodic;
    return rows;
  }

  [[nodiscard]] Output<Column> output(std::size_t first, std::size_t last) const {
    const auto [begin, size] = context_->analysis.output(*task_, first, last);
    return {entries_ + begin, begin, size};
  }

  void place_rows(std::size_t first, std::size_t last, Place* places) const {
    Row all = context_->together(*task_, first, last, context_->walker.columns());
    const Output<Column> out = output(first, last);
    if (const auto* sorted = context_->accumulators.to_fill_together(all, last - first, out.size)) {
      return sorted->place(all, out, {places}, context_->analysis.counts(first, last));
    }
    context_->for_each_row(*task_, first, last, all.gathered, [&](std::size_t i, Row& one) {
      const Output<Column> own = output(i, i + 1);
      context_->accumulators.place(one, own, {places, own.begin - out.begin});
      if (places != nullptr) places += one.terms;
    });
  }

  /// Repeats the list of one period until it covers a stride.
  void extend_to_stride(const RowBlock& block, Place* places) const {
    const std::size_t terms = block.places / (block.stride / block.period);
    const std::size_t nnz =
        context_->analysis.output(*task_, block.first, block.first + block.period).size;
    for (std::size_t p = terms; p < block.places; ++p) {
      places[p] = static_cast<Place>(places[p - terms] + nnz);
    }
  }

  /// Gives row i the columns of `model`, which it repeats.
  void copy_columns(std::size_t model, std::size_t i) const {
    const auto& analysis = context_->analysis;
    const auto shift =
        static_cast<Index>(analysis.repeated_rows.shift(analysis.factors.a, model, i));
    const Index* __restrict from = entries_ + analysis.row_map[model];
    Index* __restrict to = entries_ + analysis.row_map[i];
    const std::size_t nnz = analysis.row_map[i + 1] - analysis.row_map[i];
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
    context_->walker.for_each(rows, add, context_->walker.terms(values));
  }

  ThreadContext<Value, Index, Offset>* context_;
  const Task* task_;
  Column* entries_;
};

}  // namespace Keyfold::detail::host
