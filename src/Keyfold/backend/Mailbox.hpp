#pragma once

#include <Keyfold/backend/gpu/Machine.hpp>

#include <Kokkos_Core.hpp>

#include <functional>
#include <mutex>

namespace Keyfold::detail {

/// Has Kokkos call `release` when it is finalised. Any thread may ask.
inline void at_finalize(const std::function<void()>& release) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  Kokkos::push_finalize_hook(release);
}

/// A word of the calling thread's that kernels on `Exec` can write, and the host can read after a
/// fence. That saves a copy, which takes as long as a launch. The caller must fence before it
/// returns, since the thread's next call gets the same word.
template <class T, class Exec>
T* mailbox() {
  if constexpr (is_cpu<Exec>) {
    thread_local T word{};
    return &word;
  } else {
    thread_local T* const word = [] {
      using Pinned = Kokkos::SharedHostPinnedSpace;
      void* memory = Kokkos::kokkos_malloc<Pinned>("Keyfold::mailbox", sizeof(T));
      at_finalize([memory] { Kokkos::kokkos_free<Pinned>(memory); });
      return static_cast<T*>(memory);
    }();
    return word;
  }
}

}  // namespace Keyfold::detail
