#pragma once

#include <Keyfold/backend/StreamMemory.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#if defined(KOKKOS_ENABLE_CUDA) && __has_include(<cub/device/device_scan.cuh>)
#define KEYFOLD_HAVE_CUB
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/version.cuh>
#elif defined(KOKKOS_ENABLE_HIP) && __has_include(<rocprim/device/device_scan_by_key.hpp>)
#define KEYFOLD_HAVE_ROCPRIM
#include <rocprim/device/device_reduce_by_key.hpp>
#include <rocprim/device/device_scan_by_key.hpp>
#endif

namespace Keyfold::detail {

/// The scans of CUB or rocPRIM, on an instance's stream. They take iterators, keep the order of
/// the operands, and accumulate in the type of the values. reduce_by_key compares keys with ==,
/// and may give any key of a run. `in_place` says whether a scan's output may be an input.
template <class Exec>
struct VendorScans {
  static constexpr std::int64_t most_items = 0;
  static constexpr bool in_place = true;
};

#if defined(KEYFOLD_HAVE_CUB) || defined(KEYFOLD_HAVE_ROCPRIM)

template <>
struct VendorScans<Gpu> {
#ifdef KEYFOLD_HAVE_CUB
  /// Before 2.8, not all of these took a 64-bit count.
  using Count = std::conditional_t<(CUB_VERSION >= 200800), std::int64_t, int>;
  /// CUB is tuned for the sums that it recognises.
  using Plus = cuda::std::plus<>;
  static constexpr bool in_place = true;
#else
  using Count = std::int64_t;
  using Plus = rocprim::plus<>;
  static constexpr bool in_place = false;
#endif
  static constexpr std::int64_t most_items = std::numeric_limits<Count>::max();

  static void inclusive_by_key(const Gpu& exec, Count n, auto keys, auto values, auto out,
                               auto equal, auto op) {
    run(exec, [&](void* memory, std::size_t& bytes, auto stream) {
#ifdef KEYFOLD_HAVE_CUB
      return cub::DeviceScan::InclusiveScanByKey(memory, bytes, keys, values, out, op, n, equal,
                                                 stream);
#else
      return rocprim::inclusive_scan_by_key(memory, bytes, keys, values, out, n, op, equal, stream);
#endif
    });
  }

  static void exclusive_by_key(const Gpu& exec, Count n, auto keys, auto values, auto out,
                               auto init, auto equal, auto op) {
    run(exec, [&](void* memory, std::size_t& bytes, auto stream) {
#ifdef KEYFOLD_HAVE_CUB
      return cub::DeviceScan::ExclusiveScanByKey(memory, bytes, keys, values, out, op, init, n,
                                                 equal, stream);
#else
      return rocprim::exclusive_scan_by_key(memory, bytes, keys, values, out, init, n, op, equal,
                                            stream);
#endif
    });
  }

  /// CUB's offsets are as wide as `n`.
  static void reduce_by_key(const Gpu& exec, auto n, auto keys, auto values, auto keys_out,
                            auto values_out, std::int64_t* runs, auto op) {
    run(exec, [&](void* memory, std::size_t& bytes, auto stream) {
#ifdef KEYFOLD_HAVE_CUB
      return cub::DeviceReduce::ReduceByKey(memory, bytes, keys, keys_out, values, values_out, runs,
                                            op, n, stream);
#else
      return rocprim::reduce_by_key(memory, bytes, keys, values, n, keys_out, values_out, runs, op,
                                    rocprim::equal_to<>{}, stream);
#endif
    });
  }

 private:
  /// Called with no memory, a function only says how much it needs.
  template <class Call>
  static void run(const Gpu& exec, const Call& call) {
    const auto stream = stream_of(exec);
    std::size_t bytes = 0;
    check_gpu(call(nullptr, bytes, stream));
    const Temporary<std::byte, Gpu> memory(exec, std::max(bytes, std::size_t{1}));
    check_gpu(call(memory.data(), bytes, stream));
  }
};

#endif

}  // namespace Keyfold::detail
