#pragma once

#include <Keyfold/AllocationError.hpp>
#include <Keyfold/backend/Mailbox.hpp>
#include <Keyfold/backend/gpu/Machine.hpp>
#include <Keyfold/backend/gpu/Runtime.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <new>
#include <string>

namespace Keyfold::detail {

[[noreturn]] inline void refuse_temporary(std::size_t bytes) {
  throw AllocationError("Keyfold: cannot allocate " + std::to_string(bytes) +
                        " bytes of temporary memory");
}

/// Memory for the kernels of one call, which `free` releases once they are done with it. Unlike a
/// View's destructor it has no global fence, except on HIP, and allocates nothing.
template <class Exec>
struct StreamAllocator {
  static constexpr std::align_val_t alignment{64};

  static void* allocate(const Exec&, std::size_t bytes) {
    void* memory = ::operator new(bytes, alignment, std::nothrow);
    if (memory == nullptr) refuse_temporary(bytes);
    return memory;
  }

  static void free(const Exec& exec, void* memory) {
    exec.fence("Keyfold::free");  // A longer label would allocate, and a destructor must not throw.
    ::operator delete(memory, alignment);
  }
};

#ifdef KEYFOLD_GPU
inline void check_allocation(KEYFOLD_GPU(Error_t) status, std::size_t bytes) {
  if (status == KEYFOLD_GPU(ErrorMemoryAllocation)) {
    static_cast<void>(KEYFOLD_GPU(GetLastError)());  // or the next launch would report it
    refuse_temporary(bytes);
  }
  check_gpu(status);
}

#endif

// An error in either `free` comes from an earlier kernel, and the next fence reports it.
#if defined(KOKKOS_ENABLE_CUDA)

/// In the order of the instance's stream.
template <>
struct StreamAllocator<Gpu> {
  /// What a device's pool keeps between calls: enough for a scan of 2^32 items. The default pool
  /// keeps nothing, and maps memory anew after each fence.
  static constexpr std::uint64_t kept_bytes = std::uint64_t{64} << 20;

  static void* allocate(const Gpu& exec, std::size_t bytes) {
    const auto stream = stream_of(exec);
    void* memory = nullptr;
    check_allocation(cudaMallocFromPoolAsync(&memory, bytes, pool(exec.cuda_device()), stream),
                     bytes);
    return memory;
  }

  static void free(const Gpu& exec, void* memory) {
    static_cast<void>(cudaFreeAsync(memory, exec.cuda_stream()));
  }

 private:
  static cudaMemPool_t pool(int device) {
    static std::mutex mutex;
    static std::map<int, cudaMemPool_t> pools;
    const std::scoped_lock lock(mutex);
    if (const auto known = pools.find(device); known != pools.end()) return known->second;
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = device;
    cudaMemPool_t made = nullptr;
    check_gpu(cudaMemPoolCreate(&made, &properties));
    at_finalize([made] { static_cast<void>(cudaMemPoolDestroy(made)); });
    std::uint64_t kept = kept_bytes;
    check_gpu(cudaMemPoolSetAttribute(made, cudaMemPoolAttrReleaseThreshold, &kept));
    return pools[device] = made;
  }
};

#elif defined(KOKKOS_ENABLE_HIP)

/// Plain allocations, since ROCm's stream-ordered ones are unreliable: Kokkos has turned its own
/// off. hipFree waits for the device.
template <>
struct StreamAllocator<Gpu> {
  static void* allocate(const Gpu& exec, std::size_t bytes) {
    check_gpu(hipSetDevice(exec.hip_device()));
    void* memory = nullptr;
    check_allocation(hipMalloc(&memory, bytes), bytes);
    return memory;
  }

  static void free(const Gpu& exec, void* memory) {
    static_cast<void>(hipStreamSynchronize(exec.hip_stream()));
    static_cast<void>(hipFree(memory));
  }
};

#endif

/// `count` uninitialised items from StreamAllocator.
template <class T, class Exec>
class Temporary {
 public:
  Temporary(const Exec& exec, std::size_t count)
      : exec_(exec),
        items_(count == 0 ? nullptr : StreamAllocator<Exec>::allocate(exec, count * sizeof(T))) {}

  Temporary(const Temporary&) = delete;
  Temporary(Temporary&&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  Temporary& operator=(Temporary&&) = delete;

  ~Temporary() {
    if (items_ != nullptr) StreamAllocator<Exec>::free(exec_, items_);
  }

  [[nodiscard]] T* data() const { return static_cast<T*>(items_); }

 private:
  const Exec& exec_;
  void* items_;
};

}  // namespace Keyfold::detail
