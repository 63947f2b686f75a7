#pragma once

#include <Keyfold/backend/Bits.hpp>
#include <Keyfold/backend/Compiler.hpp>
#include <Keyfold/backend/gpu/Memory.hpp>
#include <Keyfold/spgemm/detail/engine/Operands.hpp>
#include <Keyfold/spgemm/detail/team/Tuning.hpp>
#include <Keyfold/spgemm/detail/team/terms/Share.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <type_traits>

namespace Keyfold::detail::team {

struct Nothing {};

/// The terms of one entry of A: a stretch of B's entries, and what goes with all of them.
template <class Offset, class Factor = Nothing>
struct Segment {
  Offset start = 0;
  Offset length = 0;
  Factor factor = {};
};

template <class Index, class Offset, class Factor = Nothing>
KOKKOS_FORCEINLINE_FUNCTION Segment<Offset, Factor> segment_of(
    const Operands<Index, Offset>& operands, Offset a_entry, const Factor& factor = {}) {
  const Index row = operands.a.entries[a_entry];
  const Offset start = operands.b.begin(row);
  return {start, static_cast<Offset>(operands.b.end(row) - start), factor};
}

/// What a lane has to do in one step.
template <class Offset, class Count>
struct Assignment {
  bool active;
  int owner;      ///< the lane that holds the term's segment
  Offset entry;   ///< of B
  Count ordinal;  ///< among the terms of the batch
};

/// Deals out a batch's terms to all lanes, whatever the lengths of the segments. Two lanes of
/// a step may have the same column.
///
/// Each lane holds one segment, and the terms of all are numbered in a line. With four lanes, and
/// segments of lengths 3, 1, 4 and 2:
///
///     term       0 1 2 3 | 4 5 6 7 | 8 9
///     segment    0 0 0 1 | 2 2 2 2 | 3 3
///     ends one       x x |       x |   x
///
/// A step takes the next four terms. To find its term's segment, a lane counts the segments that
/// ended in earlier steps, which is a ballot, and those that end before it in this one, which is a
/// popcount of the marks. One shuffle then fetches that segment's shift from a term's number to its
/// entry of B.
template <class Lanes, class Offset, class Count>
class BalancedLanes {
 public:
  template <class Segment>
  KOKKOS_FORCEINLINE_FUNCTION explicit BalancedLanes(Segment& segment) {
    // Empty segments move to the back, so that each of the others ends at a place of its own.
    const std::uint32_t live = Lanes::ballot(segment.length > 0);
    if (Lanes::in_step((live & (live + 1)) != 0)) {
      const int source = nth_bit<Lanes::width>(live, Lanes::rank());
      const Offset length = Lanes::from(segment.length, source);
      segment = {Lanes::from(segment.start, source), Lanes::rank() < popcount(live) ? length : 0,
                 Lanes::from(segment.factor, source)};
    }
    const Count stop = Lanes::inclusive_sum(static_cast<Count>(segment.length));
    last_ = stop - 1;
    size_ = Lanes::from(stop, Lanes::width - 1);
    shift_ = static_cast<Wrapping>(segment.start + segment.length) - static_cast<Wrapping>(stop);
  }

  /// The terms of the batch.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Count size() const { return size_; }

  KOKKOS_FORCEINLINE_FUNCTION Assignment<Offset, Count> operator[](Count first) const {
    // A term belongs to the segment after those that end before it.
    const Count last = last_ - first;
    const Count bit = sizeof(Count) > 4 ? Kokkos::clamp<Count>(last, -1, Lanes::width) : last;
    const std::uint32_t ends = Lanes::bit_or(bit_or_none(static_cast<std::uint32_t>(bit)));
    const int owner = popcount(Lanes::ballot(last < 0)) + Lanes::count_before(ends);
    const Count ordinal = first + Lanes::rank();
    const Wrapping entry = Lanes::from(shift_, owner) + static_cast<Wrapping>(ordinal);
    return {ordinal < size_, owner, static_cast<Offset>(entry), ordinal};
  }

 private:
  using Wrapping = std::make_unsigned_t<Offset>;

  Count last_;
  Count size_;
  Wrapping shift_;
};

/// The loop over terms. In each step all lanes call `use(active, load(entry of B), factor,
/// ordinal)`, and each term of the segments `segment_at(i)` in the share is active once. Loads
/// run a few steps ahead, and idle lanes load entry 0, since a branch costs more.
///
/// Where the group reads every batch, `ordinal` counts the terms.
template <class Lanes, class Count, class SegmentAt, class Load, class Use>
KOKKOS_FORCEINLINE_FUNCTION void for_each_step(const Share<Count>& share,
                                               const SegmentAt& segment_at, const Load& load,
                                               const Use& use) {
  using Segment = decltype(segment_at(Count{}));
  using Offset = decltype(Segment::start);
  using Batch = BalancedLanes<Lanes, Offset, Count>;
  constexpr int width = Lanes::width;

  const Count stride = Count{share.sharers} * width;
  Count before = 0;

  KEYFOLD_DO_NOT_UNROLL
  for (Count first = Count{share.first_batch} * width; Lanes::in_step(first < share.length);
       first += Count{share.batch_stride} * width) {
    Segment segment;
    if (first + Lanes::rank() < share.length) segment = segment_at(first + Lanes::rank());

    const Batch batch(segment);

    KEYFOLD_DO_NOT_UNROLL
    for (Count step = Count{share.first_step} * width; Lanes::in_step(step < batch.size());
         step += terms_in_flight * stride) {
      Assignment<Offset, Count> work[terms_in_flight];
      decltype(load(Offset{})) items[terms_in_flight];
      KEYFOLD_UNROLL
      for (int i = 0; i < terms_in_flight; ++i) {
        work[i] = batch[step + (i * stride)];
        items[i] = load(work[i].active ? work[i].entry : 0);
      }
      KEYFOLD_UNROLL
      for (const auto& item : items) keep_here(item);
      KEYFOLD_UNROLL
      for (int i = 0; i < terms_in_flight; ++i) {
        use(work[i].active, items[i], Lanes::from(segment.factor, work[i].owner),
            before + work[i].ordinal);
      }
    }
    before += batch.size();
  }
}

/// Likewise, with `use(item, factor, ordinal)` called by the active lanes alone.
template <class Lanes, class Count, class SegmentAt, class Load, class Use>
KOKKOS_FORCEINLINE_FUNCTION void for_each_term(const Share<Count>& share,
                                               const SegmentAt& segment_at, const Load& load,
                                               const Use& use) {
  for_each_step<Lanes>(share, segment_at, load,
                       [&](bool active, const auto& item, const auto& factor, Count ordinal) {
                         if (active) use(item, factor, ordinal);
                       });
}

}  // namespace Keyfold::detail::team
