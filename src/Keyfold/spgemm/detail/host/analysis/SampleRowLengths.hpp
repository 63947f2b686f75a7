#pragma once

#include <Keyfold/backend/cpu/Append.hpp>
#include <Keyfold/backend/cpu/SortKeys.hpp>
#include <Keyfold/backend/cpu/SumVector.hpp>
#include <Keyfold/spgemm/detail/engine/Operands.hpp>
#include <Keyfold/spgemm/detail/host/Tuning.hpp>
#include <Keyfold/spgemm/detail/host/terms/Factors.hpp>

#include <cstddef>

namespace Keyfold::detail::host {

/// The Factors of checked `operands`, with what a sample of A's entries tells of B's rows.
template <class Index, class Offset>
Factors<Index, Offset> sample_row_lengths(const Operands<Index, Offset>& operands,
                                          bool b_is_sorted) {
  const auto& [a, b] = operands;
  std::size_t sampled = 0;
  std::size_t past_four = 0;
  std::size_t past_eight = 0;
  std::size_t changes = 0;
  const auto nnz = static_cast<std::size_t>(a.nnz);
  for (std::size_t at = 0; at < nnz; at += (nnz / length_samples) | 1U, ++sampled) {
    const Offset length = b.length(a.entries[at]);
    past_four += length > 4;
    past_eight += length > 8;
    changes += at > 0 && length != b.length(a.entries[at - 1]);
  }
  Factors<Index, Offset> factors{operands, b_is_sorted};
  if (past_four * second_step_rarity > sampled) factors.gather_step = 8;
  if (past_eight * second_step_rarity > sampled) factors.gather_step = cpu::longest_append_step;
  factors.ragged = changes * change_rarity > sampled;
  factors.sorted_lanes = cpu::sorted_lanes();
  factors.packs_lists = cpu::has_tile_vectors && b_is_sorted;
  return factors;
}

}  // namespace Keyfold::detail::host
