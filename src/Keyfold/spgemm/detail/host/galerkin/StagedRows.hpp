#pragma once

#include <Keyfold/core/Allocate.hpp>
#include <Keyfold/spgemm/detail/host/Tuning.hpp>
#include <Keyfold/spgemm/detail/host/schedule/Task.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace Keyfold::detail::host {

/// The rows that a task makes in one round, and the room for them.
template <class Value, class Index>
struct Chunk {
  std::size_t last = 0;  ///< the task has made its rows up to this one
  std::size_t room = 0;
  std::size_t nnz = 0;
  std::size_t wanted = 0;  ///< the room that the latest row needed
  Index* entries = nullptr;
  Value* values = nullptr;
};

/// Holds rows of C that are made before their lengths are known. Each round gives every task room
/// for what it seems to have left.
template <class Value, class Index, class Offset, class MemorySpace>
class StagedRows {
 public:
  using Chunks = std::span<Chunk<Value, Index>>;

  /// The work in a row is judged by the row map of the left factor. All rounds together get room
  /// for `most` entries. A first row is expected to need `wanted`.
  StagedRows(std::span<Task> tasks, const Offset* row_map, std::size_t most, std::size_t wanted)
      : tasks_(tasks), row_map_(row_map), left_(most), wanted_(wanted) {}

  [[nodiscard]] bool done() const {
    return std::ranges::all_of(tasks_,
                               [&](const Task& task) { return latest(task).last == task.last; });
  }

  /// A chunk for each task, or none if they would pass the limit. Each task's `nnz` must
  /// count its entries so far.
  template <class ExecutionSpace>
  Chunks next_round(const ExecutionSpace& exec) {
    Round round;
    std::size_t room = 0;
    for (const Task& task : tasks_) {
      round.chunks.push_back({latest(task).last, room_for(task)});
      room += round.chunks.back().room;
      if (room > left_) return {};
    }
    left_ -= room;
    round.entries = allocate<Index, MemorySpace>(exec, "Keyfold::galerkin::entries", room);
    round.values = allocate<Value, MemorySpace>(exec, "Keyfold::galerkin::values", room);
    for (std::size_t used = 0; auto& chunk : round.chunks) {
      chunk.entries = round.entries.data() + used;
      chunk.values = round.values.data() + std::exchange(used, used + chunk.room);
    }
    return rounds_.emplace_back(std::move(round)).chunks;
  }

  /// Copies a task's rows to its offset in C.
  void collect(const Task& task, Index* entries, Value* values) const {
    for (std::size_t offset = task.offset; const Round& round : rounds_) {
      const auto& chunk = round.chunks[&task - tasks_.data()];
      std::copy_n(chunk.entries, chunk.nnz, entries + offset);
      std::copy_n(chunk.values, chunk.nnz, values + std::exchange(offset, offset + chunk.nnz));
    }
  }

 private:
  struct Round {
    std::vector<Chunk<Value, Index>> chunks;
    Kokkos::View<Index*, MemorySpace> entries;
    Kokkos::View<Value*, MemorySpace> values;
  };

  [[nodiscard]] Chunk<Value, Index> latest(const Task& task) const {
    return rounds_.empty() ? Chunk<Value, Index>{.last = task.first, .wanted = wanted_}
                           : rounds_.back().chunks[&task - tasks_.data()];
  }

  [[nodiscard]] std::size_t room_for(const Task& task) const {
    const Chunk<Value, Index> chunk = latest(task);
    if (chunk.last == task.last) return 0;
    const auto behind = static_cast<double>(row_map_[chunk.last] - row_map_[task.first]);
    const auto ahead = static_cast<double>(row_map_[task.last] - row_map_[chunk.last]);
    const auto nnz = static_cast<double>(task.nnz);
    const double expected = task.nnz == 0 ? ahead / first_room_fraction : nnz * ahead / behind;
    const double room = expected + (std::max(expected, nnz) / spare_room_fraction);
    return static_cast<std::size_t>(std::min(room, static_cast<double>(left_))) + chunk.wanted;
  }

  std::span<Task> tasks_;
  const Offset* row_map_;
  std::size_t left_;
  std::size_t wanted_;
  std::vector<Round> rounds_;
};

}  // namespace Keyfold::detail::host
