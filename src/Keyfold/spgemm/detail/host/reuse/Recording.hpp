#pragma once

#include <Keyfold/spgemm/detail/host/phases/FillBlock.hpp>
#include <Keyfold/spgemm/detail/host/schedule/Workers.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace Keyfold::detail::host {

/// A plan's blocks and their lists of places, with which the numeric phase searches for nothing.
template <class Value, class Index, class Offset, class MemorySpace>
class Recording {
  using Threads = Workers<Value, Index, Offset>;
  using Context = ThreadContext<Value, Index, Offset>;

 public:
  static constexpr bool stands_alone = false;

  /// Records, and writes C's `entries` on the way. Does neither if the budget is too small.
  static std::optional<Recording> make(const auto& exec, const Threads& workers, Index* entries,
                                       std::size_t budget) {
    const std::span<const Task> tasks = workers.scheduler.tasks;
    std::vector<Position> starts(tasks.size() + 1);
    workers.run(exec, "Keyfold::SpgemmPlan::measure", Measure{tasks.data(), starts.data()});
    Position total;
    for (Position& start : starts) {
      total = {total.block + start.block, total.place + std::exchange(start, total).place};
    }
    if (total.bytes() > budget) return std::nullopt;
    return Recording(exec, workers, entries, std::move(starts));
  }

  [[nodiscard]] std::size_t bytes() const { return starts_.back().bytes(); }

  template <class Math>
  void replay(const auto& exec, const Math& values) const {
    workers_.run(exec, "Keyfold::SpgemmPlan::replay", Replay<Math>{this, values});
  }

 private:
  struct Position {
    std::size_t block = 0;
    std::size_t place = 0;

    [[nodiscard]] std::size_t bytes() const {
      return (block * sizeof(RowBlock)) + (place * sizeof(Place));
    }
  };

  Recording(const auto& exec, const Threads& workers, Index* entries, std::vector<Position> starts)
      : workers_(workers),
        entries_(entries),
        starts_(std::move(starts)),
        blocks_(allocate<RowBlock, MemorySpace>(exec, "Keyfold::SpgemmPlan::blocks",
                                                starts_.back().block)),
        places_(allocate<Place, MemorySpace>(exec, "Keyfold::SpgemmPlan::places",
                                             starts_.back().place)) {
    workers.run(exec, "Keyfold::SpgemmPlan::record", Record{this});
  }

  /// Where the task's blocks and places start. The next Position is where they end.
  [[nodiscard]] const Position* start_of(const Task& task) const {
    return starts_.data() + (&task - workers_.scheduler.tasks.data());
  }

  struct Measure {
    const Task* tasks;
    Position* sizes;

    void operator()(Context& context, const Task& task) const {
      Position size;
      BlockCutter(context, task, Use::recorded).for_each([&](const RowBlock& block) {
        size = {size.block + 1, size.place + block.places};
      });
      sizes[&task - tasks] = size;
    }
  };

  struct Record {
    const Recording* self;

    void operator()(Context& context, const Task& task) const {
      const FillBlock<Value, Index, Offset> fill(context, task, self->entries_);
      Position at = *self->start_of(task);
      BlockCutter(context, task, Use::recorded).for_each([&](RowBlock block) {
        fill.place(block, self->places_.data() + at.place);
        fill.pack(block, self->places_.data() + at.place);
        self->blocks_(at.block++) = block;
        at.place += block.places;
      });
    }
  };

  template <class Math>
  struct Replay {
    const Recording* self;
    Math values;

    void operator()(Context& context, const Task& task) const {
      const FillBlock<Value, const Index, Offset> fill(context, task, self->entries_);
      const Position* start = self->start_of(task);
      const Place* places = self->places_.data() + start->place;
      const RowBlock* blocks = self->blocks_.data();
      for (const RowBlock& block : std::span(blocks + start[0].block, blocks + start[1].block)) {
        fill.sum(block, places, values);
        places += block.places;
      }
    }
  };

  Threads workers_;
  Index* entries_;
  std::vector<Position> starts_;  ///< of each task, and then the end
  Kokkos::View<RowBlock*, MemorySpace> blocks_;
  Kokkos::View<Place*, MemorySpace> places_;
};

}  // namespace Keyfold::detail::host
