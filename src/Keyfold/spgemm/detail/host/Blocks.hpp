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
    direct,    ///< rows that are too long for a list, or faster by tiles
  };

  std::size_t first = 0;
  std::size_t last = 0;
  Kind kind = Kind::direct;
  std::uint32_t places = 0;  ///< the length of its list
  std::uint16_t period = 0;  ///< if its rows repeat
  std::uint16_t stride = 0;  ///< whole periods
};

/// Cuts a task into blocks whose lists have at most `most_places` places.
template <class Value, class Index, class Offset>
class BlockCutter {
 public:
  BlockCutter(const Tools<Value, Index, Offset>& tools, const Task& task, std::uint64_t most_places)
      : problem_(&tools.problem),
        accumulators_(&tools.accumulators),
        task_(&task),
        most_places_(most_places) {}

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::size_t first = task_->first; first < task_->last;) {
      const Block block = block_at(first);
      visit(block);
      first = block.last;
    }
  }

 private:
  [[nodiscard]] bool can_list(std::size_t first, std::size_t last, std::uint64_t places) const {
    return places <= most_places_ &&
           problem_->output(*task_, first, last).size <= most_places_apart &&
           !accumulators_->sums_tiles(problem_->row(*task_, first),
                                      problem_->output(*task_, first, first + 1).size);
  }

  [[nodiscard]] Block block_at(std::size_t first) const {
    const std::size_t last = problem_->block_end(*task_, first);
    const std::uint16_t period = problem_->period(*task_, first);
    const std::size_t listed = period > 0 ? first + period : last;
    const std::uint64_t places = problem_->rows(*task_, first, listed).products;
    if (!can_list(first, listed, places)) return {first, last, Block::Kind::direct, 0, period};
    if (period == 0) return {first, last, Block::Kind::listed, static_cast<std::uint32_t>(places)};
    const auto periods =
        std::min<std::uint64_t>(divide_up(stride_products, places), (last - first) / period);
    return {first,
            last,
            Block::Kind::periodic,
            static_cast<std::uint32_t>(periods * places),
            period,
            static_cast<std::uint16_t>(periods * period)};
  }

  const Problem<Index, Offset>* problem_;
  const Accumulators<Value, Index, Offset>* accumulators_;
  const Task* task_;
  std::uint64_t most_places_;
};

}  // namespace Keyfold::detail::host
