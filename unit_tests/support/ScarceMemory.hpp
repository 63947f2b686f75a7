#pragma once

#include <cstddef>

namespace Keyfold::test {

/// While it lives, Kokkos gets no block of host memory that is larger than `most_bytes`, nor the
/// one that it asks for after `granted` others.
class ScarceMemory {
 public:
  explicit ScarceMemory(std::size_t most_bytes, int granted = -1);
  ScarceMemory(const ScarceMemory&) = delete;
  ScarceMemory(ScarceMemory&&) = delete;
  ScarceMemory& operator=(const ScarceMemory&) = delete;
  ScarceMemory& operator=(ScarceMemory&&) = delete;
  ~ScarceMemory();

  /// The blocks that have been refused so far.
  [[nodiscard]] static int refusals();
};

}  // namespace Keyfold::test
