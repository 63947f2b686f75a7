#pragma once

#include <Keyfold/interop/detail/petsc/Border.hpp>
#include <Keyfold/interop/detail/petsc/LocalRows.hpp>

#include <algorithm>
#include <cstring>
#include <vector>

namespace Keyfold::petsc::detail {

/// How the core, which is the product of the inner blocks, and the border's product add up to C's
/// two blocks.
///
/// C's inner block is the core with a few extra entries, often none. They cut the core into
/// stretches. The core's values are written straight into the block, placed so that the longest
/// stretch need not move.
class Placement {
 public:
  Placement(const Pattern& core, const Border& border, const Pattern& product)
      : core_nnz_(core.nnz()) {
    targets_.reserve(product.nnz());
    for (Int r = 0; r < product.rows; ++r) {
      const Int row = border.rows[r];
      Int at = core.starts[row];
      for (Int k = product.starts[r]; k < product.starts[r + 1]; ++k) {
        const Int column = border.columns.inner(product.entries[k]);
        if (column < 0) {
          outer_entries_.push_back(border.columns.outer(product.entries[k]));
          targets_.push_back(-1);
          continue;
        }
        while (at < core.starts[row + 1] && core.entries[at] < column) ++at;
        targets_.push_back(checked_count(at + extras_.size()));
        if (at == core.starts[row + 1] || core.entries[at] != column)
          extras_.push_back({at, column});
      }
      ends_.push_back({row, static_cast<Int>(extras_.size()), outer_nnz()});
    }
    inner_nnz_ = checked_count(core_nnz_ + extras_.size());
    for (Int s = 1; s <= extra_count(); ++s) {
      if (end_of(s) - begin_of(s) > end_of(longest_) - begin_of(longest_)) longest_ = s;
    }
  }

  [[nodiscard]] Int inner_nnz() const { return inner_nnz_; }
  [[nodiscard]] Int outer_nnz() const { return static_cast<Int>(outer_entries_.size()); }
  [[nodiscard]] Int extra_count() const { return static_cast<Int>(extras_.size()); }

  /// Where in the inner block's values the core's are best written.
  [[nodiscard]] Int core_offset() const { return longest_; }

  /// Writes the row maps of both blocks, and the outer one's global columns.
  void write_rows(const Pattern& core, Int* inner_starts, Int* outer_starts,
                  Int* outer_entries) const {
    RowEnd passed{0, 0, 0};
    auto next = ends_.begin();
    inner_starts[0] = outer_starts[0] = 0;
    for (Int row = 0; row < core.rows; ++row) {
      if (next != ends_.end() && next->row == row) passed = *next++;
      inner_starts[row + 1] = core.starts[row + 1] + passed.extras;
      outer_starts[row + 1] = passed.outer;
    }
    std::ranges::copy(outer_entries_, outer_entries);
  }

  void write_entries(const Int* core, Int* inner) const {
    for_each_then_barrier(core, inner, [](const Extra& extra) { return extra.column; });
  }

  /// `core` lies apart from `inner`, or at core_offset() within it.
  void write_values(const Scalar* core, const Scalar* product, Scalar* inner, Scalar* outer) const {
    for_each_then_barrier(core, inner, [](const Extra&) { return Scalar{}; });
    for (const Int target : targets_) {
      if (target >= 0) {
        inner[target] += *product++;
      } else {
        *outer++ = *product++;
      }
    }
  }

 private:
  struct Extra {
    Int before;  ///< the entry of the core that follows it
    Int column;
  };

  /// The extra and the outer entries up to the end of a row of the border.
  struct RowEnd {
    Int row;
    Int extras;
    Int outer;
  };

  [[nodiscard]] Int begin_of(Int stretch) const {
    return stretch == 0 ? 0 : extras_[stretch - 1].before;
  }

  [[nodiscard]] Int end_of(Int stretch) const {
    return stretch == extra_count() ? core_nnz_ : extras_[stretch].before;
  }

  /// Each stretch moves away from the longest, the farthest first, so none overwrites another.
  template <class T, class Fill>
  void for_each_then_barrier(const T* core, T* inner, const Fill& fill) const {
    const auto move = [&](Int s) {
      const Int begin = begin_of(s);
      if (end_of(s) == begin || inner + s == core) return;
      std::memmove(static_cast<void*>(inner + begin + s), core + begin,
                   (end_of(s) - begin) * sizeof(T));
    };
    for (Int s = 0; s < longest_; ++s) move(s);
    for (Int s = extra_count(); s >= longest_; --s) move(s);
    for (Int e = 0; e < extra_count(); ++e) inner[extras_[e].before + e] = fill(extras_[e]);
  }

  Int core_nnz_;
  Int inner_nnz_ = 0;
  Int longest_ = 0;
  std::vector<Extra> extras_;
  std::vector<RowEnd> ends_;
  std::vector<Int>
      targets_;  ///< of each entry of the border's product, or -1 for the next outer one
  std::vector<Int> outer_entries_;
};

}  // namespace Keyfold::petsc::detail
