#pragma once

#include <Keyfold/spgemm/detail/host/schedule/ThreadContext.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace Keyfold::detail::host {

/// The scratch memory of all workers: as many of them, with dense arrays as large, as fit.
template <class Value, class Index, class Offset>
class ScratchBudget {
 public:
  /// Gives up to `most` workers their memory, in a `buffer` of `workspace`: within its limit, and
  /// within `matrix_bytes` unless even one worker needs more. `size(bytes)` gives the ScratchSizes
  /// of a worker whose dense arrays take so much.
  ScratchBudget(const auto& exec, auto& workspace, int buffer,
                const RowAnalysis<Index, Offset>& analysis, std::int64_t most,
                std::size_t matrix_bytes, const auto& size) {
    const std::size_t allowed = workspace.room_for(buffer);
    const std::size_t held = std::min(workspace.limit() - allowed, matrix_bytes / 2);
    const std::size_t modest = std::max(matrix_bytes - held, most * least_scratch_bytes);
    const std::size_t dense_bytes = matrix_bytes / dense_fraction;
    if (!fit(analysis, std::min(modest, allowed), most, dense_bytes, size)) {
      fit(analysis, allowed, 1, dense_bytes, size);
    }
    memory_ = workspace.reserve(exec, buffer, workers_ * bytes_each_);
  }

  [[nodiscard]] std::int64_t workers() const { return workers_; }
  [[nodiscard]] const ScratchSizes& sizes() const { return sizes_; }

  [[nodiscard]] ThreadContext<Value, Index, Offset> context_of(
      std::int64_t worker, const RowAnalysis<Index, Offset>& analysis) const {
    HostArena arena(memory_ + (worker * bytes_each_), bytes_each_);
    return {analysis, sizes_, arena};
  }

 private:
  /// Finds the most workers, and then the largest dense arrays, up to `dense_bytes` for all, that
  /// fit in `room`. If nothing fits, it returns false and leaves the smallest.
  bool fit(const RowAnalysis<Index, Offset>& analysis, std::size_t room, std::int64_t most,
           std::size_t dense_bytes, const auto& size) {
    for (workers_ = most;; workers_ = divide_up(workers_, 2)) {
      for (std::size_t bytes = dense_bytes / workers_;; bytes /= 2) {
        sizes_ = size(bytes);
        bytes_each_ = measure([&](HostArena& arena) {
          const ThreadContext<Value, Index, Offset> context(analysis, sizes_, arena);
        });
        if (bytes_each_ <= room / workers_) return true;
        if (bytes == 0) break;
      }
      if (workers_ == 1) return false;
    }
  }

  ScratchSizes sizes_;
  std::int64_t workers_ = 1;
  std::size_t bytes_each_ = 0;
  std::byte* memory_ = nullptr;
};

}  // namespace Keyfold::detail::host
