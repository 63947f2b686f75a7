#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace Keyfold::detail::host {

/// Which stretches of a long row of A have terms in a piece. Each has 2^`shift` entries, and a
/// bit that comes round again after `count` of them.
struct Stretches {
  static constexpr std::size_t count = 64;

  std::uint64_t bits = ~std::uint64_t{0};
  unsigned shift = 0;

  [[nodiscard]] std::uint64_t bit_of(std::size_t at) const {
    return std::uint64_t{1} << ((at >> shift) % count);
  }
  [[nodiscard]] std::size_t end_of(std::size_t at) const { return ((at >> shift) + 1) << shift; }
};

/// The terms of some entries of A: a row of C, a piece of a long one, or several short ones.
struct Row {
  std::size_t begin = 0;  ///< the entries of A
  std::size_t end = 0;
  std::uint64_t terms = 0;
  std::uint64_t low = 0;  ///< the columns are from `low` up to, but not including, `high`
  std::uint64_t high = 0;
  bool clipped = false;  ///< a piece: there are terms in other columns, and they do not count
  bool regular = false;  ///< repeating rows, whose loops and loads the processor can foresee

  /// Where its terms start in the buffers, if they were gathered with its neighbours'.
  std::optional<std::uint16_t> gathered = std::nullopt;
  Stretches reached{};  ///< if it is clipped

  [[nodiscard]] std::uint64_t span() const { return high - low; }
};

/// The terms of each of several rows.
using Counts = std::span<const std::uint32_t>;

}  // namespace Keyfold::detail::host
