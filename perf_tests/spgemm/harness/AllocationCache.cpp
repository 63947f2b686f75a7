#include "AllocationCache.hpp"

#include <Kokkos_Macros.hpp>

#ifdef KOKKOS_ENABLE_CUDA

#include <cuda_runtime.h>

#include <cstddef>
#include <unordered_map>

extern "C" cudaError_t __real_cudaMalloc(void** block, std::size_t bytes);
extern "C" cudaError_t __real_cudaFree(void* block);

namespace {
bool enabled = false;
std::unordered_map<void*, std::size_t> in_use;
std::unordered_multimap<std::size_t, void*> kept;
}  // namespace

void bench::enable_allocation_cache() {
  enabled = true;
}

void bench::empty_allocation_cache() {
  for (const auto& [bytes, block] : kept) __real_cudaFree(block);
  kept.clear();
}

extern "C" cudaError_t __wrap_cudaMalloc(void** block, std::size_t bytes) {
  if (!enabled || bytes == 0) return __real_cudaMalloc(block, bytes);
  if (const auto found = kept.find(bytes); found != kept.end()) {
    *block = found->second;
    kept.erase(found);
  } else if (__real_cudaMalloc(block, bytes) != cudaSuccess) {
    cudaGetLastError();
    bench::empty_allocation_cache();
    if (const cudaError_t error = __real_cudaMalloc(block, bytes)) return error;
  }
  in_use[*block] = bytes;
  return cudaSuccess;
}

extern "C" cudaError_t __wrap_cudaFree(void* block) {
  const auto found = in_use.find(block);
  if (found == in_use.end()) return __real_cudaFree(block);
  kept.emplace(found->second, block);
  in_use.erase(found);
  // Callers count on cudaFree to wait for the kernels that still use the block.
  return cudaDeviceSynchronize();
}

#else

void bench::enable_allocation_cache() {}
void bench::empty_allocation_cache() {}

#endif
