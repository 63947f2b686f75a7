#pragma once

#include <Kokkos_Core.hpp>

#include <stdexcept>
#include <string>

// Calls to the CUDA or HIP runtime, for what Kokkos does not offer.

namespace Keyfold::detail {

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

#endif

}  // namespace Keyfold::detail
