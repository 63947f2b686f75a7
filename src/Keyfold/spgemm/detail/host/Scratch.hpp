#pragma once

#include <Keyfold/backend/Bits.hpp>
#include <Keyfold/backend/cpu/Instructions.hpp>

#include <algorithm>
#include <cstddef>

namespace Keyfold::detail::host {

/// Hands out arrays that start on a cache line, so that vectors are aligned and threads share no
/// line. With no memory it only measures.
class Scratch {
 public:
  explicit Scratch(std::byte* memory = nullptr) : memory_(memory) {}

  template <class T>
  T* take(std::size_t count) {
    std::byte* array = memory_ == nullptr ? nullptr : memory_ + used_;
    used_ += round_up(count * sizeof(T), cpu::cache_line);  // NOLINT(bugprone-sizeof-expression)
    return reinterpret_cast<T*>(array);
  }

  [[nodiscard]] std::size_t used() const { return used_; }

 private:
  std::byte* memory_;
  std::size_t used_ = 0;
};

/// Scratch memory that is initialised only as far as it is used, and by the thread that uses it.
template <class T>
class LazyArray {
 public:
  LazyArray(Scratch& scratch, std::size_t capacity) : items_(scratch.take<T>(capacity)) {}

  /// The first `count` items. Those that no earlier call gave are set to `initial`.
  T* first(std::size_t count, const T& initial) {
    if (count > ready_) [[unlikely]] {
      std::fill(items_ + ready_, items_ + count, initial);
      ready_ = count;
    }
    return items_;
  }

  void forget() { ready_ = 0; }

 private:
  T* items_;
  std::size_t ready_ = 0;
};

/// Calls `lay_out(scratch)` to measure its arrays, then again on a buffer of `workspace`.
template <class ExecutionSpace, class Workspace, class LayOut>
void lay_out_in(const ExecutionSpace& exec, Workspace& workspace, int buffer,
                const LayOut& lay_out) {
  Scratch measure;
  lay_out(measure);
  Scratch scratch(workspace.reserve(exec, buffer, measure.used()));
  lay_out(scratch);
}

}  // namespace Keyfold::detail::host
