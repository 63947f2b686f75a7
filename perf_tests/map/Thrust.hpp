#pragma once

#include "Harness.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <thrust/system/cuda/execution_policy.h>
#else
#include <thrust/system/omp/execution_policy.h>
#endif

#include <cstddef>
#include <utility>
#include <vector>

namespace Keyfold::bench {

/// Keeps Thrust's temporary arrays between calls, so that its times hold no allocation.
class WarmAllocator {
 public:
  using value_type = char;

  char* allocate(std::ptrdiff_t bytes) {
    for (auto& [block, busy] : blocks_) {
      if (!busy && std::ssize(block) == bytes) {
        busy = true;
        return block.data();
      }
    }
    return blocks_.emplace_back(Array<char>("thrust", bytes), true).first.data();
  }

  void deallocate(char* memory, std::size_t) {
    for (auto& [block, busy] : blocks_) busy = busy && block.data() != memory;
  }

  /// Thrust's policy for Kokkos' default instance, with this allocator.
  auto policy() {
#ifdef KOKKOS_ENABLE_CUDA
    return thrust::cuda::par_nosync(*this).on(Exec{}.cuda_stream());
#else
    return thrust::omp::par(*this);
#endif
  }

 private:
  std::vector<std::pair<Array<char>, bool>> blocks_;
};

}  // namespace Keyfold::bench
