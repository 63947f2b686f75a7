#pragma once

#include <Keyfold/backend/cpu/Instructions.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

namespace Keyfold::detail::cpu::inline KEYFOLD_INSTRUCTIONS {

/// Running sums that restart where the key changes, a vector at a time. A scalar loop mispredicts
/// a branch for each run, and waits for each addition.
template <class Key, class Value>
struct SumRuns {
  static constexpr bool available = false;
};

// nvcc's front end does not know the compilers' vector built-ins.
#if (defined(KEYFOLD_AVX512) || defined(KEYFOLD_AVX2)) && defined(__GNUC__) && !defined(__NVCC__)

template <class T>
concept LaneType = std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

template <LaneType Key, LaneType Value>
  requires std::integral<Key>
struct SumRuns<Key, Value> {
  static constexpr bool available = true;

  /// `carry` is the sum of the run under way, unless the first item `opens` one. An exclusive sum
  /// starts each run at `init`. `out` may be `keys` or `values`.
  template <bool Inclusive>
  static void scan(const Key* keys, const Value* values, Value* out, std::int64_t count, bool opens,
                   Value carry, Value init) {
    Keys keys_before = Keys{} + (opens ? static_cast<Key>(~keys[0]) : keys[0]);
    Sums sums_before = splat(carry);
    const Sums inits = splat(init);
    const auto step = [&](std::int64_t i, std::size_t items) {
      Keys own_keys{};
      Sums sums{};
      std::memcpy(&own_keys, keys + i, items * sizeof(Key));
      std::memcpy(&sums, values + i, items * sizeof(Value));
      const auto heads =
          __builtin_convertvector(own_keys != shifted<1>(keys_before, own_keys), Mask);
      Mask closed = heads;
      add_earlier<1>(sums, closed);
      sums = closed ? sums : sums_before + sums;
      Sums result = sums;
      if constexpr (!Inclusive) result = heads ? inits : inits + shifted<1>(sums_before, sums);
      std::memcpy(out + i, &result, items * sizeof(Value));
      keys_before = own_keys;
      sums_before = last_in_all(sums);
    };
    std::int64_t i = 0;
    for (; i + lanes <= count; i += lanes) step(i, lanes);
    if (i < count) step(i, count - i);
  }

 private:
#ifdef KEYFOLD_AVX512
  static constexpr int bytes = 64;
#else
  static constexpr int bytes = 32;
#endif
  static constexpr int lanes = bytes / (sizeof(Key) > sizeof(Value) ? sizeof(Key) : sizeof(Value));
  using Lanes = std::make_integer_sequence<int, lanes>;
  using Flag = std::conditional_t<sizeof(Value) == 4, std::int32_t, std::int64_t>;
  /// Unsigned, since sums that are later dropped may overflow.
  using Sum = std::conditional_t<std::integral<Value>, std::make_unsigned_t<Flag>, Value>;
  using Keys [[gnu::vector_size(lanes * sizeof(Key))]] = Key;
  using Sums [[gnu::vector_size(lanes * sizeof(Value))]] = Sum;
  using Mask [[gnu::vector_size(lanes * sizeof(Value))]] = Flag;

  /// Subtracting zero keeps the sign of a zero.
  KEYFOLD_ALWAYS_INLINE static Sums splat(Value value) { return static_cast<Sum>(value) - Sums{}; }

  /// Lane i gets lane i - By of `vector`, and the first lanes the last of `before`.
  template <int By, class Vector>
  KEYFOLD_ALWAYS_INLINE static Vector shifted(Vector before, Vector vector) {
    return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
      return __builtin_shufflevector(before, vector, (lanes + Lane - By)...);
    }(Lanes{});
  }

  KEYFOLD_ALWAYS_INLINE static Sums last_in_all(Sums sums) {
    return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
      return __builtin_shufflevector(sums, sums, (lanes - 1 + (0 * Lane))...);
    }(Lanes{});
  }

  /// Doubles the reach of each lane's sum, until it is `closed` by a head or spans the vector.
  template <int By>
  KEYFOLD_ALWAYS_INLINE static void add_earlier(Sums& sums, Mask& closed) {
    if constexpr (By < lanes) {
      sums = closed ? sums : shifted<By>(-Sums{}, sums) + sums;
      closed |= shifted<By>(Mask{}, closed);
      add_earlier<2 * By>(sums, closed);
    }
  }
};

#endif

}  // namespace Keyfold::detail::cpu::inline KEYFOLD_INSTRUCTIONS
