#pragma once

#include <Keyfold/backend/Bits.hpp>
#include <Keyfold/backend/gpu/Lanes.hpp>
#include <Keyfold/scan/detail/Chunked.hpp>
#include <Keyfold/scan/detail/Problem.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace Keyfold::detail {

/// One of the two steps of Chunked, for a GPU: a group of lanes takes a chunk, one item each at a
/// time.
///
/// The equality sees only neighbouring keys, and the operator only neighbouring stretches of one
/// run. A lane that is past the end holds a copy of the last item, and calls neither.
template <class Runs, class Output, bool Finish>
struct ByLanes {
  using Fold = typename Runs::fold_type;
  using Summary = ChunkSummary<Fold>;
  using L = Lanes<group_width>;

  Runs runs;
  Output output;
  int chunks;
  std::int64_t span;  ///< the items of each chunk but the last
  Summary* summaries;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int chunk = (team.index() * team.parts()) + team.part();
    const std::int64_t end = Kokkos::min((chunk + 1) * span, runs.count);
    if (chunk >= chunks) return;
    Finish ? finish(chunk, chunk * span, end) : summarise(chunk, chunk * span, end);
  }

 private:
  /// The summaries, as items of their own.
  struct Tails {
    const Summary* summaries;

    [[nodiscard]] KOKKOS_FUNCTION bool is_head(std::int64_t i) const {
      return summaries[i].heads > 0;
    }
    [[nodiscard]] KOKKOS_FUNCTION Fold value(std::int64_t i) const { return summaries[i].tail; }
  };

  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t item_from(std::int64_t first, std::int64_t end) {
    return Kokkos::min(first + L::rank(), end - 1);
  }

  /// The fold of each lane's run up to its `value`. `heads` is a ballot. `carry` comes before the
  /// first lane, if that is not a head.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Fold fold_lanes(Fold value, bool active,
                                                            std::uint32_t heads,
                                                            const Fold& carry) const {
    const int head = L::rank_of_last(heads);
    const int reach = active ? L::rank() - Kokkos::max(head, 0) : 0;
    KEYFOLD_UNROLL
    for (int distance = 1; distance < L::width; distance *= 2) {
      const Fold before = L::from(value, L::rank() - distance);
      if (distance <= reach) value = runs.fold(before, value);
    }
    return active && head < 0 ? runs.fold(carry, value) : value;
  }

  /// The fold from the last head among some items, or from their start, to their end. Its `heads`
  /// says whether there is one.
  template <class Items>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Summary tail_of(const Items& items, std::int64_t begin,
                                                            std::int64_t end) const {
    std::int64_t first = begin + round_up(end - begin, L::width);
    std::uint32_t heads = 0;
    while (heads == 0 && first > begin) {
      first -= L::width;
      heads = L::ballot(first + L::rank() < end && items.is_head(first + L::rank()));
    }
    Summary summary{Fold{}, heads != 0 ? 1 : 0, false};
    first += Kokkos::max(L::from(L::rank_of_last(heads), L::width - 1), 0);
    Fold value = items.value(item_from(first, end));
    for (heads = 1; first < end; first += L::width, heads = 0) {
      const Fold next = items.value(item_from(first + L::width, end));
      const Fold folded = fold_lanes(value, first + L::rank() < end, heads, summary.tail);
      summary.tail =
          L::from(folded, static_cast<int>(Kokkos::min<std::int64_t>(end - first, L::width)) - 1);
      value = next;
    }
    return summary;
  }

  KOKKOS_FUNCTION void summarise(int chunk, std::int64_t begin, std::int64_t end) const {
    Summary summary = tail_of(runs, begin, end);
    summary.opens = runs.is_head(begin);
    if (Output::reduces && summary.heads > 0) {
      std::int64_t heads = 0;
      for (std::int64_t i = begin + L::rank(); i < end; i += L::width) heads += runs.is_head(i);
      summary.heads = L::sum(heads);
    }
    if (L::rank() == 0) ::new (summaries + chunk) Summary(summary);
  }

  /// Reads nothing outside its chunk, and each item before writing it.
  KOKKOS_FUNCTION void finish(int chunk, std::int64_t begin, std::int64_t end) const {
    const bool opens = chunk == 0 || summaries[chunk].opens;
    Fold carry = chunk == 0 ? Fold{} : tail_of(Tails{summaries}, 0, chunk).tail;
    std::int64_t earlier_runs = 0;
    if constexpr (Output::reduces) {
      for (int c = L::rank(); c < chunk; c += L::width) earlier_runs += summaries[c].heads;
      earlier_runs = L::sum(earlier_runs);
    }
    auto key = runs.keys[item_from(begin, end)];
    auto last_key = key;
    Fold value = runs.value(item_from(begin, end));
    for (std::int64_t first = begin; first < end; first += L::width) {
      // The next items are on their way while these are folded.
      const auto next_key = runs.keys[item_from(first + L::width, end)];
      const Fold next_value = runs.value(item_from(first + L::width, end));
      const std::int64_t i = first + L::rank();
      const auto previous = L::from(L::rank() == L::width - 1 ? last_key : key, L::rank() - 1);
      const bool head = i < end && (i == begin ? opens : !runs.equal(previous, key));
      const std::uint32_t heads = L::ballot(head);
      const Fold folded = fold_lanes(value, i < end, heads, carry);
      const Fold before = L::from(L::rank() == L::width - 1 ? carry : folded, L::rank() - 1);
      if (i < end) write(i, head, earlier_runs + L::count_before(heads), key, before, folded);
      carry = L::from(folded, L::width - 1);
      earlier_runs += popcount(heads);
      last_key = key;
      key = next_key;
      value = next_value;
    }
  }

  /// `before` and `folded` are the folds up to item i - 1 and up to item i, each in its own run.
  KOKKOS_FORCEINLINE_FUNCTION void write(std::int64_t i, [[maybe_unused]] bool head,
                                         [[maybe_unused]] std::int64_t earlier_runs,
                                         [[maybe_unused]] const auto& key,
                                         [[maybe_unused]] const Fold& before,
                                         [[maybe_unused]] const Fold& folded) const {
    if constexpr (Output::reduces) {
      const std::int64_t total = earlier_runs + (head ? 1 : 0);
      if (i + 1 == runs.count) *output.total = total;
      if (total > output.room) return;
      if (head) put(output.keys, earlier_runs, key);
      if (head && i > 0) put(output.values, earlier_runs - 1, before);
      if (i + 1 == runs.count) put(output.values, total - 1, folded);
    } else if constexpr (Output::inclusive) {
      put(output.out, i, folded);
    } else {
      put(output.out, i, head ? output.init : runs.fold(output.init, before));
    }
  }
};

}  // namespace Keyfold::detail
