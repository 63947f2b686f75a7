#pragma once

#include <Keyfold/backend/Bits.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>

namespace Keyfold::detail {

/// How a radix sort divides its work. Each thread walks one chunk of the items with counters of
/// its own, so the sort is stable and needs no atomics. There are no more counters than items,
/// which gives a few CPU threads one wide pass and a GPU several narrow ones.
struct RadixShape {
  /// Shorter chunks would have too few counters, and so need too many passes.
  static constexpr std::size_t min_chunk_length = 64;

  std::size_t items;
  std::size_t chunk_length;
  std::size_t chunks;
  int passes;
  int digit_bits;

  RadixShape(std::size_t item_count, std::size_t key_count, std::size_t threads)
      : items(item_count),
        chunk_length(std::max(min_chunk_length, divide_up(items, threads))),
        chunks(divide_up(items, chunk_length)) {
    const int key_bits = std::bit_width((key_count - 1) | 1U);
    passes = divide_up(key_bits, std::bit_width(chunk_length) - 1);
    digit_bits = divide_up(key_bits, passes);
  }

  [[nodiscard]] KOKKOS_FUNCTION std::size_t digits() const { return std::size_t{1} << digit_bits; }
  [[nodiscard]] KOKKOS_FUNCTION std::size_t begin(std::size_t chunk) const {
    return Kokkos::min(chunk * chunk_length, items);
  }
};

/// One pass of the sort: three kernels that move keys, and the positions they came from, into the
/// order of one digit.
template <class Keys, class Positions>
struct RadixPass {
  using Position = typename Positions::value_type;
  struct Count {};
  struct Place {};
  struct Move {};

  RadixShape shape;
  int shift;
  Positions counters;
  typename Keys::const_type keys;
  Positions origins;  // not read in the first pass, where each key is at its origin
  Keys moved_keys;
  Positions moved_origins;

  template <class ExecutionSpace>
  void run(const ExecutionSpace& exec) const {
    Kokkos::deep_copy(exec, counters, Position{0});
    Kokkos::parallel_for("Keyfold::group_by_key::count",
                         Kokkos::RangePolicy<ExecutionSpace, Count>(exec, 0, shape.chunks), *this);
    Kokkos::parallel_scan("Keyfold::group_by_key::place",
                          Kokkos::RangePolicy<ExecutionSpace, Place>(exec, 0, counters.size()),
                          *this);
    Kokkos::parallel_for("Keyfold::group_by_key::move",
                         Kokkos::RangePolicy<ExecutionSpace, Move>(exec, 0, shape.chunks), *this);
  }

  KOKKOS_FUNCTION void operator()(Count, std::size_t chunk) const {
    const std::size_t end = shape.begin(chunk + 1);
    for (std::size_t i = shape.begin(chunk); i < end; ++i) ++counter(chunk, digit_of(i));
  }

  /// Lower digits come first, and within a digit earlier chunks.
  KOKKOS_FUNCTION void operator()(Place, std::size_t rank, Position& before, bool is_final) const {
    Position& slot = counter(rank % shape.chunks, rank / shape.chunks);
    const Position count = slot;
    if (is_final) slot = before;
    before += count;
  }

  KOKKOS_FUNCTION void operator()(Move, std::size_t chunk) const {
    const std::size_t end = shape.begin(chunk + 1);
    for (std::size_t i = shape.begin(chunk); i < end; ++i) {
      const Position to = counter(chunk, digit_of(i))++;
      moved_keys(to) = keys(i);
      moved_origins(to) = shift == 0 ? static_cast<Position>(i) : origins(i);
    }
  }

  [[nodiscard]] KOKKOS_FUNCTION std::size_t digit_of(std::size_t i) const {
    return (static_cast<std::size_t>(keys(i)) >> shift) & (shape.digits() - 1);
  }
  [[nodiscard]] KOKKOS_FUNCTION Position& counter(std::size_t chunk, std::size_t digit) const {
    return counters((chunk * shape.digits()) + digit);
  }
};

}  // namespace Keyfold::detail
