#pragma once

#include <Keyfold/interop/detail/petsc/Ghosts.hpp>
#include <Keyfold/interop/detail/petsc/LocalRows.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace Keyfold::petsc::detail {

/// Numbers in ascending order the columns that a rank's products can reach: all its own, and the
/// few others. So nothing is as long as a global row.
class LocalColumns {
 public:
  LocalColumns(const LocalRows& b, const Ghosts& ghosts)
      : first_(b.parts.first_column), owned_(b.parts.columns) {
    others_.assign(b.outer_columns().begin(), b.outer_columns().end());
    // Neighbouring rows share most columns, and a small memory of those seen keeps the sort short.
    std::vector<Int> seen(recent, -1);
    for (const Pattern& pieces : ghosts.patterns()) {
      for (const Int column : std::span(pieces.entries, pieces.nnz())) {
        if (!owns(column) && std::exchange(seen[column % recent], column) != column) {
          others_.push_back(column);
        }
      }
    }
    std::ranges::sort(others_);
    others_.erase(std::ranges::unique(others_).begin(), others_.end());
    below_ = static_cast<Int>(std::ranges::lower_bound(others_, first_) - others_.begin());
  }

  [[nodiscard]] Int count() const { return static_cast<Int>(others_.size()) + owned_; }

  [[nodiscard]] Int local(Int column) const {
    if (owns(column)) return column - first_ + below_;
    const auto place =
        static_cast<Int>(std::ranges::lower_bound(others_, column) - others_.begin());
    return place < below_ ? place : place + owned_;
  }

  /// A local column's number within the inner block, or -1 if another rank owns it.
  [[nodiscard]] Int inner(Int column) const {
    return column >= below_ && column - below_ < owned_ ? column - below_ : -1;
  }

  /// The global number of a local column that another rank owns.
  [[nodiscard]] Int outer(Int column) const {
    return others_[column < below_ ? column : column - owned_];
  }

 private:
  static constexpr Int recent = 4096;  ///< as many as stay in a core's first cache

  [[nodiscard]] bool owns(Int column) const { return column >= first_ && column - first_ < owned_; }

  Int first_;
  Int owned_;
  Int below_ = 0;
  std::vector<Int> others_;
};

/// All that a rank's rows of A·B hold besides the product of the two inner blocks, as one small
/// product `left`·`right`. Where the ranks split a mesh, it covers only the surface of each part.
///
/// The rows of `right` are those of B's outer block, then the ghosts' pieces, less the empty ones.
/// `left` has the entries of A that meet one of them, in the `rows` that have any.
struct Border {
  LocalColumns columns;
  std::vector<Int> rows;
  GrowingPattern left;
  GrowingPattern right;
  std::vector<Scalar> left_values;
  std::vector<Scalar> right_values;

  Border(const LocalRows& a, const LocalRows& b, const Ghosts& ghosts) : columns(b, ghosts) {
    right.columns = columns.count();
    const auto own = append(b.outer.pattern(), [&](Int k) { return b.parts.outer_columns[k]; });
    const auto ghost_inner = append(ghosts.patterns()[0], std::identity{});
    const auto ghost_outer = append(ghosts.patterns()[1], std::identity{});
    left.columns = right.rows();

    const Pattern& inner = a.inner.pattern();
    const Pattern& outer = a.outer.pattern();
    const auto take = [&](const Pattern& block, Int row, const std::vector<Int>& places,
                          bool is_inner) {
      const Int begin = block.starts[row];
      const Int end = block.starts[row + 1];
      // PETSc's rows are sorted, and most span no row of `right` at all.
      if (begin == end || places[block.entries[begin]] == places[block.entries[end - 1] + 1])
        return;
      for (Int k = begin; k < end; ++k) {
        const Int column = block.entries[k];
        if (places[column] == places[column + 1]) continue;
        left.entries.push_back(places[column]);
        sources_.push_back(is_inner ? k : ~k);
      }
    };
    for (Int row = 0; row < inner.rows && left.columns > 0; ++row) {
      take(inner, row, own, true);
      take(outer, row, ghost_inner, false);
      take(outer, row, ghost_outer, false);
      if (std::ssize(left.entries) == left.starts.back()) continue;
      left.end_row();
      rows.push_back(row);
    }
    left_values.resize(left.entries.size());
    right_values.resize(right.entries.size());
  }

  /// Where the ghosts' values go.
  [[nodiscard]] Scalar* ghost_values(const LocalRows& b) {
    return right_values.data() + b.outer.pattern().nnz();
  }

  /// Copies the values that this rank has itself.
  void gather(const LocalRows& a, const LocalRows& b) {
    const Scalar* inner = a.inner.values();
    const Scalar* outer = a.outer.values();
    std::ranges::transform(sources_, left_values.begin(),
                           [&](Int k) { return k >= 0 ? inner[k] : outer[~k]; });
    std::copy_n(b.outer.values(), b.outer.pattern().nnz(), right_values.data());
  }

 private:
  /// Adds the rows of `from` that have entries to `right`. Returns the number of rows there before
  /// each, and after the last.
  template <class Global>
  std::vector<Int> append(const Pattern& from, const Global& global) {
    std::vector<Int> places(from.rows + std::size_t{1});
    for (Int row = 0; row < from.rows; ++row) {
      places[row] = right.rows();
      if (from.length(row) == 0) continue;
      for (Int k = from.starts[row]; k < from.starts[row + 1]; ++k) {
        right.entries.push_back(columns.local(global(from.entries[k])));
      }
      right.end_row();
    }
    places.back() = right.rows();
    return places;
  }

  std::vector<Int> sources_;  ///< of each entry of `left`: in A's inner block, or ~ in its outer
};

}  // namespace Keyfold::petsc::detail
