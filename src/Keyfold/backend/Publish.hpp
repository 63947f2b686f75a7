#pragma once

#include <Keyfold/backend/Atomics.hpp>
#include <Keyfold/backend/Compiler.hpp>

#include <Kokkos_Core.hpp>

#include <atomic>
#include <concepts>
#include <cstdint>

// Handing data from one thread of a device to another. Kokkos' atomics are relaxed, and its fences
// cost far more than an ordered load or store.

namespace Keyfold::detail {

/// Before Volta, CUDA has no ordered loads, and one lane that retries can starve the rest of its
/// warp. A template, so that only kernels that use a map are refused.
template <class Dependent>
KOKKOS_FORCEINLINE_FUNCTION void require_volta() {
#if defined(KEYFOLD_COMPILING_CUDA) && __CUDA_ARCH__ < 700
  static_assert(sizeof(Dependent) == 0,
                "Keyfold: on CUDA, Map and Set need compute capability 7.0 (sm_70) or later");
#endif
}

/// Reads a word, and with it all that its writer did before release_fence.
template <std::unsigned_integral Word>
KOKKOS_FORCEINLINE_FUNCTION Word load_acquire(const Word* word) {
  require_volta<Word>();
#if defined(KEYFOLD_COMPILING_CUDA)
  Word seen;
  if constexpr (sizeof(Word) == 4) {
    asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(seen) : "l"(word) : "memory");
  } else {
    asm volatile("ld.acquire.gpu.u64 %0, [%1];" : "=l"(seen) : "l"(word) : "memory");
  }
  return seen;
#elif defined(KEYFOLD_COMPILING_HIP)
  return __hip_atomic_load(word, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT);
#else
  return __atomic_load_n(word, __ATOMIC_ACQUIRE);
#endif
}

/// Orders all that the caller did before ahead of its later atomic writes.
KOKKOS_FORCEINLINE_FUNCTION void release_fence() {
#if defined(KEYFOLD_COMPILING_CUDA)
  asm volatile("fence.acq_rel.gpu;" : : : "memory");
#else
  Kokkos::store_fence();
#endif
}

/// Orders the caller's reads so far ahead of all that it does later.
KOKKOS_FORCEINLINE_FUNCTION void acquire_fence() {
#if defined(KEYFOLD_COMPILING_CUDA)
  release_fence();
#else
  Kokkos::load_fence();
#endif
}

template <std::unsigned_integral Word>
KOKKOS_FORCEINLINE_FUNCTION void store_release(Word* word, Word value) {
  release_fence();
  relaxed_store(word, value);
}

/// Stores `desired` if `expected` is there, ahead of all that the caller does if it was. Of two
/// threads that each stake a word and then call load_after_stake on the other's, at least one sees
/// the other's stake.
template <std::unsigned_integral Word>
KOKKOS_FORCEINLINE_FUNCTION bool stake(Word* word, Word expected, Word desired) {
#if defined(KEYFOLD_COMPILING_CUDA)
  return compare_and_swap(word, expected, desired) == expected;
#else
#if defined(KEYFOLD_COMPILING_HIP)
  const bool won = __hip_atomic_compare_exchange_strong(word, &expected, desired, __ATOMIC_SEQ_CST,
                                                        __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
#else
  const bool won = __atomic_compare_exchange_n(word, &expected, desired, /*weak=*/false,
                                               __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
#endif
  release_fence();
  return won;
#endif
}

/// With `Acquire`, it is a load_acquire too. On CUDA it is an atomic that changes nothing, which
/// costs less than a fence: for two threads to miss each other, each one's stake would have to read
/// a write that depends on the other's, and PTX allows no such cycle.
template <bool Acquire, std::unsigned_integral Word>
KOKKOS_FORCEINLINE_FUNCTION Word load_after_stake(Word* word) {
#if defined(KEYFOLD_COMPILING_CUDA)
  Word seen;
  if constexpr (sizeof(Word) == 8) {
    static_assert(!Acquire);
    asm volatile("atom.relaxed.gpu.or.b64 %0, [%1], 0;" : "=l"(seen) : "l"(word) : "memory");
  } else if constexpr (Acquire) {
    asm volatile("atom.acquire.gpu.or.b32 %0, [%1], 0;" : "=r"(seen) : "l"(word) : "memory");
  } else {
    asm volatile("atom.relaxed.gpu.or.b32 %0, [%1], 0;" : "=r"(seen) : "l"(word) : "memory");
  }
  return seen;
#elif defined(KEYFOLD_COMPILING_HIP)
  return __hip_atomic_load(word, __ATOMIC_SEQ_CST, __HIP_MEMORY_SCOPE_AGENT);
#else
  return __atomic_load_n(word, __ATOMIC_SEQ_CST);
#endif
}

/// Sets a flag that stays set, ahead of the caller's stakes. Of this thread and one that stakes a
/// word and then calls release_fence and flag_after_fence, the first finds that stake with
/// load_after_stake, or the second finds the flag.
KOKKOS_FORCEINLINE_FUNCTION void raise_flag(unsigned* flag) {
#if defined(KEYFOLD_COMPILING_CUDA)
  if (relaxed_load(flag) == 0) relaxed_store(flag, 1U);
  release_fence();
#else
  if (load_after_stake<false>(flag) == 0) stake(flag, 0U, 1U);
#endif
}

KOKKOS_FORCEINLINE_FUNCTION bool flag_after_fence(unsigned* flag) {
#if defined(KEYFOLD_COMPILING_CUDA)
  return relaxed_load(flag) != 0;  // atomics on one word would queue
#else
  return load_after_stake<false>(flag) != 0;
#endif
}

/// Calls `attempt()` until it returns true. An attempt may fail because another thread is in the
/// middle of one, but must itself wait for nothing. Lanes that move in lockstep leave the loop
/// together, so that the compiler cannot put the end of one lane's attempt behind another's
/// retries.
template <class Attempt>
KOKKOS_FORCEINLINE_FUNCTION void retry(const Attempt& attempt) {
  require_volta<Attempt>();
#if defined(KEYFOLD_COMPILING_HIP)
  bool done = false;
  while (__ballot(!done) != 0) {
    if (!done) done = attempt();
  }
#else
  while (!attempt()) Wavefront::let_others_run();
#endif
}

/// Calls `act(lanes)` once for the lanes of a warp that come here together with the same `subject`,
/// and returns its answer less the caller's place among them. It turns their atomics on one word
/// into one. HIP's compiler does so by itself, and elsewhere each thread is alone.
template <class Act>
KOKKOS_FORCEINLINE_FUNCTION int together([[maybe_unused]] const void* subject, const Act& act) {
#if defined(KEYFOLD_COMPILING_CUDA) && __CUDA_ARCH__ >= 700
  const unsigned lanes =
      __match_any_sync(__activemask(), reinterpret_cast<std::uintptr_t>(subject));
  unsigned lower = 0;
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(lower));
  const int place = __popc(lanes & lower);
  return __shfl_sync(lanes, place == 0 ? act(__popc(lanes)) : 0, __ffs(lanes) - 1) - place;
#else
  return act(1);
#endif
}

/// A number that tends to differ between threads that run at the same time, and on a GPU is the
/// same throughout a block. It spreads atomics over several counters.
KOKKOS_FORCEINLINE_FUNCTION unsigned worker_number() {
#if defined(KEYFOLD_COMPILING_CUDA) || defined(KEYFOLD_COMPILING_HIP)
  return blockIdx.x;
#else
  static std::atomic<unsigned> threads{0};
  thread_local const unsigned number = threads++;
  return number;
#endif
}

}  // namespace Keyfold::detail
