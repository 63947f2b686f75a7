#pragma once

#include <Keyfold/backend/Bits.hpp>
#include <Keyfold/spgemm/detail/host/Output.hpp>
#include <Keyfold/spgemm/detail/host/Problem.hpp>
#include <Keyfold/spgemm/detail/host/Task.hpp>
#include <Keyfold/spgemm/detail/host/Tools.hpp>
#include <Keyfold/spgemm/detail/host/Tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace Keyfold::detail::host {

/// Neighbouring rows of one task that are filled together.
struct Block {
  enum class Kind : std::uint8_t {
    listed,    ///< rows with one list of all their products' places
    periodic,  ///< a run of repeating rows; one list serves every `stride` of them
    direct,    ///< rows for which a list is too long, or does not pay
  };

  std::size_t first = 0;
  std::size_t last = 0;
  Kind kind = Kind::direct;
  std::uint32_t places = 0;  ///< the length of its list
  std::uint16_t period = 0;  ///< if its rows repeat
  std::uint16_t stride = 0;  ///< whole periods
  bool packed = false;       ///< whether its list is a PackedList or, until it is written, may be
};

/// Whether the blocks are filled once, or recorded by a plan.
enum class Use : std::uint8_t { once, recorded };

/// Cuts a task into blocks.
template <class Value, class Index, class Offset>
class BlockCutter {
 public:
  BlockCutter(const Tools<Value, Index, Offset>& tools, const Task& task, Use use)
      : problem_(&tools.problem), accumulators_(&tools.accumulators), task_(&task), use_(use) {}

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::size_t first = task_->first; first < task_->last;) {
      const Block block = block_at(first);
      visit(block);
      first = block.last;
    }
  }

 private:
  [[nodiscard]] Block block_at(std::size_t first) const {
    const std::size_t last = problem_->block_end(*task_, first);
    const std::uint16_t period = problem_->period(*task_, first);
    const Block direct{first, last, Block::Kind::direct, 0, period};
    // Only a list that serves several rows, or a plan, is worth making.
    if (use_ == Use::once && period == 0) return direct;

    const std::size_t listed = period > 0 ? first + period : last;
    const std::uint64_t places = problem_->rows(*task_, first, listed).products;
    const std::uint64_t most = use_ == Use::once ? held_places : problem_->countless - 1;
    if (places > most || problem_->output(*task_, first, listed).size > most_places_apart) {
      return direct;
    }

    Block block{first, last, Block::Kind::listed, static_cast<std::uint32_t>(places)};
    if (period > 0) {
      const auto periods =
          std::min<std::uint64_t>(divide_up(stride_products, places), (last - first) / period);
      block = {first,
               last,
               Block::Kind::periodic,
               static_cast<std::uint32_t>(periods * places),
               period,
               static_cast<std::uint16_t>(periods * period)};
    }
    block.packed = places <= held_places &&
                   (use_ == Use::recorded || last - first >= least_packed_strides * block.stride);
    const bool by_tiles = !block.packed && accumulators_->prefers_tiles(
                                               problem_->row(*task_, first),
                                               problem_->output(*task_, first, first + 1).size);
    return by_tiles ? direct : block;
  }

  const Problem<Index, Offset>* problem_;
  const Accumulators<Value, Index, Offset>* accumulators_;
  const Task* task_;
  Use use_;
};

}  // namespace Keyfold::detail::host
