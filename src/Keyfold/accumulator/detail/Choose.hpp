#pragma once

#include <Keyfold/accumulator/Groups.hpp>
#include <Keyfold/accumulator/Keep.hpp>
#include <Keyfold/accumulator/detail/Level.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

// Which entries of a table's levels a Keep admits.

namespace Keyfold::detail {

/// Bits that are in the order of the numbers. A NaN comes last.
template <class Number>
KOKKOS_FORCEINLINE_FUNCTION std::uint64_t ordered_bits(Number number) {
  constexpr std::uint64_t sign = std::uint64_t{1} << 63;
  if constexpr (std::integral<Number>) {
    return static_cast<std::uint64_t>(number) ^ (std::signed_integral<Number> ? sign : 0);
  } else {
    // Adding zero makes -0 equal to 0.
    const auto bits = Kokkos::bit_cast<std::uint64_t>(static_cast<double>(number) + 0.0);
    if (Kokkos::isnan(number)) return ~std::uint64_t{0};
    return (bits & sign) != 0 ? ~bits : bits | sign;
  }
}

/// Calls `emit(slot, place)` for the entries of `level` that `admits(level, slot)`, with places
/// from zero on. Returns their number, after a barrier.
template <Group G, class Level, class Admits, class Emit>
KOKKOS_FORCEINLINE_FUNCTION int pack_entries(const G& group, const Level& level,
                                             const Admits& admits, const Emit& emit) {
  constexpr auto empty = no_key<std::remove_cvref_t<decltype(*level.keys)>>;
  return pack(
      group, level.packed ? level.size() : level.slots, level.used,
      [&](int slot) { return (level.packed || level.keys[slot] != empty) && admits(level, slot); },
      emit);
}

/// Says which entries are kept, and how many. Collective to construct.
///
/// An entry's priority is its measure above its inverted key, so no two have the same. The least
/// priority that is kept is found a bit at a time, from the top, by counting the entries that reach
/// it. That needs no memory, and ends as soon as the count is right.
template <class Choice>
class Chosen {
  using Priority = __uint128_t;
  static constexpr bool measures = !std::same_as<decltype(Choice::measure), NoMeasure>;

 public:
  template <Group G, class... Level>
  KOKKOS_FORCEINLINE_FUNCTION Chosen(const G& group, const Choice& choice, const Level&... levels)
      : choice_(choice) {
    const auto count_from = [&](Priority least) {
      const auto reaches = [&](const auto& level, int slot) { return admits(level, slot, least); };
      int sum = 0;
      ((sum += pack_entries(group, levels, reaches, [](int, int) {})), ...);
      return sum;
    };
    const int most = Kokkos::max(choice.most, 0);
    count_ = count_from(0);
    KEYFOLD_DO_NOT_UNROLL
    for (int bit = measures ? 127 : 63; bit >= 0 && in_step(group, most > 0 && count_ > most);
         --bit) {
      const Priority trial = least_ | (Priority{1} << bit);
      if (const int count = count_from(trial); count >= most) {
        least_ = trial;
        count_ = count;
      }
    }
    count_ = Kokkos::min(count_, most);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int count() const { return count_; }

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(const auto& level, int slot) const {
    return count_ > 0 && admits(level, slot, least_);
  }

 private:
  template <class Level>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool admits(const Level& level, int slot,
                                                        Priority least) const {
    const auto key = level.keys[slot];
    Priority priority = ~ordered_bits(key);
    if constexpr (std::is_void_v<typename Level::value_type>) {
      static_assert(!measures, "Keyfold: keep_largest needs a table with values");
      return priority >= least && choice_.test(key);
    } else {
      const auto& value = level.values[slot];
      if constexpr (measures) priority |= Priority{ordered_bits(choice_.measure(value))} << 64;
      return priority >= least && choice_.test(key, value);
    }
  }

  const Choice& choice_;
  Priority least_ = 0;
  int count_;
};

template <>
class Chosen<KeepAll> {
 public:
  KOKKOS_FORCEINLINE_FUNCTION Chosen(const auto& /*group*/, KeepAll, const auto&... levels)
      : count_((levels.size() + ...)) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int count() const { return count_; }
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(const auto& /*level*/, int /*slot*/) const {
    return true;
  }

 private:
  int count_;
};

}  // namespace Keyfold::detail
