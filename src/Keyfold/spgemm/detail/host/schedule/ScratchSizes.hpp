#pragma once

#include <Keyfold/spgemm/detail/host/Tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace Keyfold::detail::host {

/// What each thread's scratch memory is sized for.
struct ScratchSizes {
  std::size_t terms = 0;       ///< of all rows
  std::size_t longest = 0;     ///< the most terms in one row
  std::size_t widest = 0;      ///< the most entries in one row; zero until they are counted
  std::size_t dense_span = 0;  ///< the columns in the dense arrays
  std::size_t hashmap = 0;     ///< the slots in the hashmap
  bool tiled = false;          ///< whether B has tiles
  bool masked = false;
  bool fused = false;      ///< for one of the two halves of a fused product, which make no lists
  bool holds_row = false;  ///< whether there is room for a row that is not C's

  /// `count` for an array that only filling needs.
  [[nodiscard]] std::size_t to_fill(std::size_t count) const { return widest > 0 ? count : 0; }

  /// The most terms in the buffers: those of a block, or of a row.
  [[nodiscard]] std::size_t gathered() const {
    return std::min<std::size_t>(terms,
                                 std::clamp<std::uint64_t>(longest, block_terms, gathered_terms));
  }

  /// The longest list of places that a thread holds: that of any block, up to a limit.
  [[nodiscard]] std::size_t places() const {
    const std::uint64_t block = std::max((most_period * longest) + stride_terms, block_terms);
    return masked || fused ? 0 : to_fill(std::min<std::uint64_t>({block, terms, held_places}));
  }
};

}  // namespace Keyfold::detail::host
