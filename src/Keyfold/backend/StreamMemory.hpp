#pragma once

#include <Keyfold/AllocationError.hpp>
#include <Keyfold/backend/Arguments.hpp>
#include <Keyfold/backend/Mailbox.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <new>
#include <stdexcept>
#include <string>

namespace Keyfold::detail {

[[noreturn]] inline void refuse_temporary(std::size_t bytes) {
  throw AllocationError("Keyfold: cannot allocate " + std::to_string(bytes) +
                        " bytes of temporary memory");
}

/// Memory for the kernels of one call. Unlike a View, it is freed with no global fence: on a GPU
/// in the order of the instance's stream, and on a CPU after a wait for the instance alone.
template <class Exec>
struct StreamAllocator {
  static_assert(is_cpu<Exec>, "Keyfold supports the CUDA and HIP backends, and the host's");
  static constexpr std::align_val_t alignment{64};

  static void* allocate(const Exec&, std::size_t bytes) {
    void* memory = ::operator new(bytes, alignment, std::nothrow);
    if (memory == nullptr) refuse_temporary(bytes);
    return memory;
  }

  static void free(const Exec& exec, void* memory) {
    exec.fence("Keyfold::temporary::free");
    ::operator delete(memory, alignment);
  }
};

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)

// The two runtimes differ only in the prefix of their names.
#ifdef KOKKOS_ENABLE_CUDA
#define KEYFOLD_GPU(name) cuda##name
using Gpu = Kokkos::Cuda;
#else
#define KEYFOLD_GPU(name) hip##name
using Gpu = Kokkos::HIP;
#endif

inline void check_gpu(KEYFOLD_GPU(Error_t) status) {
  if (status != KEYFOLD_GPU(Success)) {
    throw std::runtime_error(std::string("Keyfold: ") + KEYFOLD_GPU(GetErrorString)(status));
  }
}

/// The instance's stream. Makes its device the current one, as Kokkos does before each launch.
inline KEYFOLD_GPU(Stream_t) stream_of(const Gpu& exec) {
  check_gpu(KEYFOLD_GPU(SetDevice)(exec.KEYFOLD_GPU(_device)()));
  return exec.KEYFOLD_GPU(_stream)();
}

template <>
struct StreamAllocator<Gpu> {
  /// What a device's pool keeps between calls: enough for a scan of 2^32 items. The default pool
  /// keeps nothing, and maps memory anew after each fence.
  static constexpr std::uint64_t kept_bytes = std::uint64_t{64} << 20;

  static void* allocate(const Gpu& exec, std::size_t bytes) {
    const auto stream = stream_of(exec);
    void* memory = nullptr;
    const auto status =
        KEYFOLD_GPU(MallocFromPoolAsync)(&memory, bytes, pool(exec.KEYFOLD_GPU(_device)()), stream);
    if (status == KEYFOLD_GPU(ErrorMemoryAllocation)) {
      static_cast<void>(KEYFOLD_GPU(GetLastError)());  // or the next launch would report it
      refuse_temporary(bytes);
    }
    check_gpu(status);
    return memory;
  }

  /// An error here comes from an earlier kernel, and the next fence reports it.
  static void free(const Gpu& exec, void* memory) {
    static_cast<void>(KEYFOLD_GPU(FreeAsync)(memory, exec.KEYFOLD_GPU(_stream)()));
  }

 private:
  using Pool = KEYFOLD_GPU(MemPool_t);

  static Pool pool(int device) {
    static std::mutex mutex;
    static std::map<int, Pool> pools;
    const std::scoped_lock lock(mutex);
    if (const auto known = pools.find(device); known != pools.end()) return known->second;
    KEYFOLD_GPU(MemPoolProps) properties{};
    properties.allocType = KEYFOLD_GPU(MemAllocationTypePinned);
    properties.location.type = KEYFOLD_GPU(MemLocationTypeDevice);
    properties.location.id = device;
    Pool made = nullptr;
    check_gpu(KEYFOLD_GPU(MemPoolCreate)(&made, &properties));
    at_finalize([made] { static_cast<void>(KEYFOLD_GPU(MemPoolDestroy)(made)); });
    std::uint64_t kept = kept_bytes;
    check_gpu(
        KEYFOLD_GPU(MemPoolSetAttribute)(made, KEYFOLD_GPU(MemPoolAttrReleaseThreshold), &kept));
    return pools[device] = made;
  }
};

#undef KEYFOLD_GPU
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
