#pragma once

#include <cstddef>

namespace Keyfold::detail::host {

/// What each thread's scratch memory is sized for.
struct Capacities {
  std::size_t products = 0;    ///< of all rows
  std::size_t longest = 0;     ///< the most products in one row
  std::size_t widest = 0;      ///< the most entries in one row; zero until they are counted
  std::size_t dense_span = 0;  ///< the columns in the dense arrays
  std::size_t hashmap = 0;     ///< the slots in the hashmap
  bool tiled = false;          ///< whether B has tiles
  bool masked = false;

  /// `count` for an array that only filling needs.
  [[nodiscard]] std::size_t to_fill(std::size_t count) const { return widest > 0 ? count : 0; }
};

}  // namespace Keyfold::detail::host
