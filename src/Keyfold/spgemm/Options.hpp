#pragma once

#include <cstddef>
#include <optional>

namespace Keyfold {

struct SpgemmOptions {
  /// The most memory that a plan spends on recording where each product goes, which makes
  /// `numeric` several times faster. A plan that would need more does without.
  /// Unset, it is four times the size of A, B and C together.
  std::optional<std::size_t> reuse_bytes;
};

}  // namespace Keyfold
