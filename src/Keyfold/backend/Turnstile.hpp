#pragma once

#include <Keyfold/backend/StreamMemory.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <memory>
#include <mutex>
#include <type_traits>
#include <utility>

namespace Keyfold::detail {

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)

/// Marks the end of some work on one GPU instance, for another to start after. The host waits for
/// neither, and the first instance need not outlive its work.
class LastUse {
 public:
  void start_after(const Gpu& exec) {
    const auto stream = stream_of(exec);
    if (!event_) {
      KEYFOLD_GPU(Event_t) event = nullptr;
      check_gpu(KEYFOLD_GPU(EventCreateWithFlags)(&event, KEYFOLD_GPU(EventDisableTiming)));
      event_.reset(event);
    } else if (stream != stream_) {
      check_gpu(KEYFOLD_GPU(StreamWaitEvent)(stream, event_.get(), 0));
    }
    stream_ = stream;
  }

  /// An error here comes from an earlier kernel, and the next fence reports it.
  void mark() { static_cast<void>(KEYFOLD_GPU(EventRecord)(event_.get(), stream_)); }

 private:
  struct Destroy {
    void operator()(KEYFOLD_GPU(Event_t) event) const {
      static_cast<void>(KEYFOLD_GPU(EventDestroy)(event));
    }
  };

  std::unique_ptr<std::remove_pointer_t<KEYFOLD_GPU(Event_t)>, Destroy> event_;
  KEYFOLD_GPU(Stream_t) stream_ = nullptr;
};

#else

/// A CPU's work is done when its call returns.
struct LastUse {
  void mark() {}
};

#endif

/// Lets the calls that share some working memory take turns, whichever host threads make them and
/// whichever instances they run on. A move leaves each side its own lock.
class Turnstile {
 public:
  class [[nodiscard]] Turn {
   public:
    template <class ExecutionSpace>
    Turn(Turnstile& turnstile, [[maybe_unused]] const ExecutionSpace& exec,
         [[maybe_unused]] bool writes)
        : lock_(turnstile.mutex_) {
      if constexpr (!is_cpu<ExecutionSpace>) {
        if (writes) {
          start_after(turnstile.last_use_, exec);
        }
      }
    }

   private:
    struct Mark {
      void operator()(LastUse* use) const { use->mark(); }
    };

    void start_after(std::same_as<LastUse> auto& use, const auto& exec) {
      use.start_after(exec);
      use_.reset(&use);
    }

    std::scoped_lock<std::mutex> lock_;
    std::unique_ptr<LastUse, Mark> use_;
  };

  Turnstile() = default;
  Turnstile(const Turnstile&) = delete;
  Turnstile& operator=(const Turnstile&) = delete;
  Turnstile(Turnstile&& other) noexcept : last_use_(std::exchange(other.last_use_, {})) {}
  Turnstile& operator=(Turnstile&& other) noexcept {
    last_use_ = std::exchange(other.last_use_, {});
    return *this;
  }
  ~Turnstile() = default;

  /// Holds other host threads back while the Turn lives. If the caller `writes` the memory, its
  /// kernels also start after those of the last turn that did.
  template <class ExecutionSpace>
  Turn enter(const ExecutionSpace& exec, bool writes = true) {
    return {*this, exec, writes};
  }

 private:
  std::mutex mutex_;
  LastUse last_use_;
};

}  // namespace Keyfold::detail
