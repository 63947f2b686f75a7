#pragma once

#include <Keyfold/spgemm/detail/host/terms/Row.hpp>

#include <cstddef>
#include <optional>

namespace Keyfold::detail::host {

/// What a thread takes at a time: some whole rows of C, or a piece of one.
struct Task {
  std::size_t first = 0;  ///< the rows
  std::size_t last = 0;
  std::optional<Row> piece;
  bool heavy = false;  ///< it ends in a row that outweighs a task, and so should start early

  bool counted = false;
  std::size_t nnz = 0;
  std::size_t widest = 0;  ///< the most entries in one of its rows
  std::size_t offset = 0;  ///< of its first entry in C
};

}  // namespace Keyfold::detail::host
