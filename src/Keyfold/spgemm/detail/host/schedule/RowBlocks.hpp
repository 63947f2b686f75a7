#pragma once

#include <Keyfold/backend/Bits.hpp>
#include <Keyfold/spgemm/detail/host/Tuning.hpp>
#include <Keyfold/spgemm/detail/host/accumulators/RowAccumulator.hpp>
#include <Keyfold/spgemm/detail/host/analysis/RowAnalysis.hpp>
#include <Keyfold/spgemm/detail/host/schedule/Task.hpp>
#include <Keyfold/spgemm/detail/host/schedule/ThreadContext.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace Keyfold::detail::host {

/// Neighbouring rows of one task that are filled together.
struct RowBlock {
  enum class Kind : std::uint8_t {
    listed,    ///< rows with one list of all their terms' places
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
  BlockCutter(const ThreadContext<Value, Index, Offset>& context, const Task& task, Use use)
      : analysis_(&context.analysis),
        accumulators_(&context.accumulators),
        task_(&task),
        use_(use) {}

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::size_t first = task_->first; first < task_->last;) {
      const RowBlock block = block_at(first);
      visit(block);
      first = block.last;
    }
  }

 private:
  [[nodiscard]] RowBlock block_at(std::size_t first) const {
    const std::size_t last = analysis_->block_end(*task_, first);
    const std::uint16_t period = analysis_->period(*task_, first);
    const RowBlock direct{first, last, RowBlock::Kind::direct, 0, period};
    // Only a list that serves several rows, or a plan, is worth making.
    if (use_ == Use::once && period == 0) return direct;

    const std::size_t listed = period > 0 ? first + period : last;
    const std::uint64_t places = analysis_->rows(*task_, first, listed).terms;
    const std::uint64_t most = use_ == Use::once ? held_places : analysis_->countless - 1;
    if (places > most || analysis_->output(*task_, first, listed).size > most_places_apart) {
      return direct;
    }

    RowBlock block{first, last, RowBlock::Kind::listed, static_cast<std::uint32_t>(places)};
    if (period > 0) {
      const auto periods =
          std::min<std::uint64_t>(divide_up(stride_terms, places), (last - first) / period);
      block = {first,
               last,
               RowBlock::Kind::periodic,
               static_cast<std::uint32_t>(periods * places),
               period,
               static_cast<std::uint16_t>(periods * period)};
    }
    block.packed = places <= held_places &&
                   (use_ == Use::recorded || last - first >= least_packed_strides * block.stride);
    const bool by_tiles = !block.packed && accumulators_->prefers_tiles(
                                               analysis_->row(*task_, first),
                                               analysis_->output(*task_, first, first + 1).size);
    return by_tiles ? direct : block;
  }

  const RowAnalysis<Index, Offset>* analysis_;
  const Accumulators<Value, Index, Offset>* accumulators_;
  const Task* task_;
  Use use_;
};

}  // namespace Keyfold::detail::host
