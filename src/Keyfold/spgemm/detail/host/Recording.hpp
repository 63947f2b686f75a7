#pragma once

#include <Keyfold/backend/Allocate.hpp>
#include <Keyfold/spgemm/detail/Operands.hpp>
#include <Keyfold/spgemm/detail/host/Blocks.hpp>
#include <Keyfold/spgemm/detail/host/Crew.hpp>
#include <Keyfold/spgemm/detail/host/FillBlock.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <utility>
#include <vector>

namespace Keyfold::detail::host {

/// A plan's blocks and their lists of places, with which the numeric phase searches for nothing.
template <class Value, class Index, class Offset, class MemorySpace>
class Recording {
  using Workers = Crew<Value, Index, Offset>;
  using Kit = Tools<Value, Index, Offset>;

 public:
  /// Measures the recording. Nothing is recorded yet.
  template <class ExecutionSpace>
  Recording(const ExecutionSpace& exec, const Workers& crew) : starts_(crew.tasks.size() + 1) {
    crew.run(exec, "Keyfold::SpgemmPlan::measure", Measure{crew.tasks.data(), starts_.data()});
    Position total;
    for (Position& start : starts_) {
      total = {total.block + start.block, total.place + std::exchange(start, total).place};
    }
  }

  [[nodiscard]] std::size_t bytes() const {
    return (starts_.back().block * sizeof(Block)) + (starts_.back().place * sizeof(Place));
  }

  /// Records, and writes C's `entries` on the way.
  template <class ExecutionSpace>
  void record(const ExecutionSpace& exec, const Workers& crew, Index* entries) {
    const Position end = starts_.back();
    blocks_ = allocate<Block, MemorySpace>(exec, "Keyfold::SpgemmPlan::blocks", end.block);
    places_ = allocate<Place, MemorySpace>(exec, "Keyfold::SpgemmPlan::places", end.place);
    crew.run(exec, "Keyfold::SpgemmPlan::record", Record{tape(crew), entries});
  }

  template <class ExecutionSpace, class Semiring>
  void replay(const ExecutionSpace& exec, const Workers& crew, const Index* entries,
              const Arithmetic<Value, Semiring>& values) const {
    crew.run(exec, "Keyfold::SpgemmPlan::replay", Replay<Semiring>{tape(crew), entries, values});
  }

 private:
  struct Position {
    std::size_t block = 0;
    std::size_t place = 0;
  };

  /// The recording as bare pointers.
  struct Tape {
    const Task* tasks;
    const Position* starts;
    Block* blocks;
    Place* places;

    [[nodiscard]] Position begin(const Task& task) const { return starts[&task - tasks]; }
    [[nodiscard]] Position end(const Task& task) const { return starts[&task - tasks + 1]; }
  };

  [[nodiscard]] Tape tape(const Workers& crew) const {
    return {crew.tasks.data(), starts_.data(), blocks_.data(), places_.data()};
  }

  static BlockCutter<Value, Index, Offset> blocks_of(const Kit& tools, const Task& task) {
    return {tools, task, Use::recorded};
  }

  struct Measure {
    const Task* tasks;
    Position* sizes;

    void operator()(Kit& tools, const Task& task) const {
      Position size;
      blocks_of(tools, task).for_each([&](const Block& block) {
        size = {size.block + 1, size.place + block.places};
      });
      sizes[&task - tasks] = size;
    }
  };

  struct Record {
    Tape tape;
    Index* entries;

    void operator()(Kit& tools, const Task& task) const {
      const FillBlock<Value, Index, Offset> fill(tools, task, entries);
      Position at = tape.begin(task);
      blocks_of(tools, task).for_each([&](Block block) {
        fill.place(block, tape.places + at.place);
        fill.pack(block, tape.places + at.place);
        tape.blocks[at.block++] = block;
        at.place += block.places;
      });
    }
  };

  template <class Semiring>
  struct Replay {
    Tape tape;
    const Index* entries;
    Arithmetic<Value, Semiring> values;

    void operator()(Kit& tools, const Task& task) const {
      const FillBlock<Value, const Index, Offset> fill(tools, task, entries);
      for (Position at = tape.begin(task); at.block < tape.end(task).block; ++at.block) {
        fill.sum(tape.blocks[at.block], tape.places + at.place, values);
        at.place += tape.blocks[at.block].places;
      }
    }
  };

  std::vector<Position> starts_;  ///< of each task, and then the end
  Kokkos::View<Block*, MemorySpace> blocks_;
  Kokkos::View<Place*, MemorySpace> places_;
};

}  // namespace Keyfold::detail::host
