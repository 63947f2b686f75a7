#pragma once

#include <Keyfold/backend/Bits.hpp>
#include <Keyfold/spgemm/detail/team/Tuning.hpp>

#include <Kokkos_Core.hpp>

#include <type_traits>

namespace Keyfold::detail::team {

/// One lane group's share of the terms of `length` entries of A.
///
/// The entries are cut into batches, one entry a lane, and a batch's terms into steps, one
/// term a lane. `sharers` groups read each batch, and take its steps in turn. `Count` holds
/// the number of terms.
template <class Count = int>
struct Share {
  Count length = 0;
  int first_batch = 0;
  int batch_stride = 1;
  int first_step = 0;
  int sharers = 1;
};

/// The share of group `part` of `parts`, a power of two. Sharing a batch spreads long rows of B,
/// but each sharer reads the batch: so no more share it than its terms keep busy.
template <int Width, class Count>
KOKKOS_FORCEINLINE_FUNCTION Share<Count> split(Count length, int part, int parts, Count terms,
                                               std::type_identity_t<Count> longest_row = 0) {
  const Count batches = (length + Width - 1) / Width;
  const Count busy = batches * Width * terms_in_flight;
  int shift = lowest_bit(static_cast<unsigned>(parts));
  KEYFOLD_DO_NOT_UNROLL
  while (shift > 0 && batches >= (parts >> (shift - 1)) && terms < busy << shift &&
         longest_row * (parts >> shift) < busy << shift) {
    --shift;
  }
  return {length, part >> shift, parts >> shift, part & ((1 << shift) - 1), 1 << shift};
}

/// The calling lane group's share of a worker's entries.
template <class Worker>
KOKKOS_FORCEINLINE_FUNCTION Share<> share_of(const Worker& worker, int length, int terms) {
  if constexpr (Worker::is_team) {
    return split<Worker::lanes::width>(length, worker.part(), worker.parts(), terms);
  } else {
    return {length};
  }
}

}  // namespace Keyfold::detail::team
