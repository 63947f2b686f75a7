#pragma once

#include <Kokkos_Macros.hpp>

// Which GPU, if any, this pass of the compiler writes code for.
#if defined(KOKKOS_ENABLE_CUDA) && defined(__CUDA_ARCH__)
#define KEYFOLD_COMPILING_CUDA
#elif defined(KOKKOS_ENABLE_HIP) && defined(__HIP_DEVICE_COMPILE__)
#define KEYFOLD_COMPILING_HIP
#endif

// On a GPU an array stays in registers only if each loop over it is unrolled.
#if defined(KEYFOLD_COMPILING_CUDA) || defined(KEYFOLD_COMPILING_HIP)
#define KEYFOLD_UNROLL _Pragma("unroll")
#define KEYFOLD_DO_NOT_UNROLL _Pragma("unroll 1")
#define KEYFOLD_DO_NOT_INLINE __attribute__((noinline))
#else
#define KEYFOLD_UNROLL
#define KEYFOLD_DO_NOT_UNROLL
#define KEYFOLD_DO_NOT_INLINE
#endif
