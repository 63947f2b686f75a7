#pragma once

#include <Keyfold/accumulator/HashOps.hpp>
#include <Keyfold/backend/AbortIf.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstdint>

namespace Keyfold::detail {

/// The slots that a key tries, in a table that has some. The first is the hash's.
///
/// One multiplication puts the keys at some strides into a small part of the table. So each later
/// slot comes from another step of a congruential generator, which parts the keys that the steps
/// before left together. It has full period, and so comes to every slot in the end.
///
/// With `PowerOfTwo`, the capacity is one, and at least 2, and a stride of the hash's is not used.
template <class Key, class HashOp, bool PowerOfTwo = false>
class Path {
 public:
  KOKKOS_FORCEINLINE_FUNCTION Path(Key key, int capacity)
      : key_(key),
        capacity_(capacity),
        slot_(built_in ? at_fraction() : within_table(HashOp{}(key, capacity))) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int slot() const { return slot_; }

  KOKKOS_FORCEINLINE_FUNCTION void advance() {
    if constexpr (!PowerOfTwo && requires { HashOp::stride(key_, capacity_); }) {
      const unsigned further = slot_ + HashOp::stride(key_, capacity_);
      slot_ = within_table(Kokkos::min(further, further - capacity_));
    } else {
      // Wide keys that share their fraction differ in the bits below it.
      const auto increment = sizeof(Key) == 4 ? 0 : wide_golden_fraction(key_);
      fraction_ = (fraction_ * multiplier) + (static_cast<std::uint32_t>(increment) | 1U);
      slot_ = at_fraction();
    }
  }

 private:
  /// It is 5 modulo 8, which with an odd increment gives the full period.
  static constexpr std::uint32_t multiplier = 0x915F77F5U;
  static constexpr bool built_in = std::same_as<HashOp, Modulo> || std::same_as<HashOp, Pow2Mask>;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int at_fraction() const {
    if (!PowerOfTwo) return slot_at(fraction_, capacity_);
    return static_cast<int>(fraction_ >>
                            Kokkos::Experimental::countl_zero_builtin<unsigned>(capacity_ - 1));
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int within_table(std::integral auto slot) const {
    if constexpr (!built_in) {
      abort_if(static_cast<std::uint64_t>(slot) >= static_cast<std::uint64_t>(capacity_),
               "Keyfold::HashmapAccumulator: the hash gave a slot outside the table");
    }
    return static_cast<int>(slot);
  }

  Key key_;
  int capacity_;
  std::uint32_t fraction_ = golden_fraction(key_);
  int slot_;
};

}  // namespace Keyfold::detail
