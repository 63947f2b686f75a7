#pragma once

#include <Keyfold/backend/gpu/Machine.hpp>
#include <Keyfold/backend/gpu/Runtime.hpp>

#include <memory>
#include <mutex>
#include <type_traits>
#include <utility>

namespace Keyfold::detail {

#ifdef KEYFOLD_GPU

/// Marks the end of some work on one GPU instance, for another to start after. The host waits for
/// neither, and the first instance need not outlive its work.
class LastUse {
 public:
  LastUse* start_after(const Gpu& exec) {
    const auto stream = stream_of(exec);
    if (!event_) {
      KEYFOLD_GPU(Event_t) event = nullptr;
      check_gpu(KEYFOLD_GPU(EventCreateWithFlags)(&event, KEYFOLD_GPU(EventDisableTiming)));
      event_.reset(event);
    } else if (stream != stream_) {
      check_gpu(KEYFOLD_GPU(StreamWaitEvent)(stream, event_.get(), 0));
    }
    stream_ = stream;
    return this;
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
  LastUse* start_after(const auto& /*exec*/) { return this; }
  void mark() {}
};

#endif

/// Lets the calls that share some working memory take turns, whichever host threads make them and
/// whichever instances they run on. A move leaves each side its own lock.
class Turnstile {
 public:
  struct [[nodiscard]] Turn {
    struct Mark {
      void operator()(LastUse* last) const { last->mark(); }
    };

    std::unique_lock<std::mutex> lock;
    std::unique_ptr<LastUse, Mark> use;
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
  Turn enter([[maybe_unused]] const ExecutionSpace& exec, [[maybe_unused]] bool writes = true) {
    Turn turn{std::unique_lock(mutex_), nullptr};
    if constexpr (!is_cpu<ExecutionSpace>) {
      if (writes) turn.use.reset(last_use_.start_after(exec));
    }
    return turn;
  }

 private:
  std::mutex mutex_;
  LastUse last_use_;
};

}  // namespace Keyfold::detail
