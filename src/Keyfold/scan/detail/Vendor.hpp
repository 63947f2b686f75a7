#pragma once

#include <Keyfold/EqualTo.hpp>
#include <Keyfold/accumulator/MergeRules.hpp>
#include <Keyfold/backend/gpu/VendorScans.hpp>
#include <Keyfold/scan/detail/Indexed.hpp>
#include <Keyfold/scan/detail/Problem.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

// Puts a scan or reduction into the terms of CUB or rocPRIM.

namespace Keyfold::detail {

template <class T>
concept Number = std::is_arithmetic_v<T> || std::same_as<T, Kokkos::complex<float>> ||
                 std::same_as<T, Kokkos::complex<double>>;

/// Both libraries fold and compare whatever lies past the end of a tile, and drop the result. So
/// they get only what runs no code of the user's. They give any key of a run for the first, which
/// only integers cannot tell apart.
template <class Runs, class Output>
inline constexpr bool suits_vendor = false;

template <Number Fold, class Keys, class Values, class Op, class Output>
inline constexpr bool suits_vendor<Runs<Fold, Keys, Values, EqualTo, Op>, Output> =
    (std::same_as<Op, Sum> || std::same_as<Op, Or> || std::same_as<Op, Min> ||
     std::same_as<Op, Max>) &&
    (Output::reduces ? std::integral<ItemOf<Keys>> : std::is_arithmetic_v<ItemOf<Keys>>);

template <class T, class Sequence>
struct ReadAs {
  Sequence sequence;

  KOKKOS_FORCEINLINE_FUNCTION T operator()(std::int64_t i) const {
    return static_cast<T>(sequence[i]);
  }
};

template <class Sequence>
struct WriteWithin {
  Sequence sequence;
  std::int64_t room;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t i, const auto& value) const {
    if (i < room) put(sequence, i, value);
  }
};

template <class T, class Sequence>
auto source(const Sequence& sequence) {
  if constexpr (std::same_as<Sequence, const T*>) {
    return sequence;
  } else {
    return reading<T>(ReadAs<T, Sequence>{sequence});
  }
}

template <class T, class Sequence>
auto sink(const Sequence& sequence, std::int64_t room) {
  return writing<T>(WriteWithin<Sequence>{sequence, room});
}

template <class Exec, class Fold, class Op>
auto operator_for(const Folding<Fold, Op>& fold) {
  // Narrower numbers would be promoted, and summed in another type.
  if constexpr (std::same_as<Op, Sum> && std::is_arithmetic_v<Fold> &&
                sizeof(Fold) >= sizeof(int)) {
    return typename VendorScans<Exec>::Plus{};
  } else {
    return fold;
  }
}

template <class Exec, class Runs, class Out, class Init>
void run_vendor(const Exec& exec, const Runs& runs, const Scanned<Out, Init>& output) {
  using Fold = typename Runs::fold_type;
  const auto keys = source<ItemOf<decltype(runs.keys)>>(runs.keys);
  const auto values = source<Fold>(runs.values);
  const auto out = [&] {
    if constexpr (std::same_as<Out, Fold*>) {
      return output.out;
    } else {
      return sink<Fold>(output.out, runs.count);
    }
  }();
  if constexpr (Scanned<Out, Init>::inclusive) {
    VendorScans<Exec>::inclusive_by_key(exec, runs.count, keys, values, out, runs.equal,
                                        operator_for<Exec>(runs.fold));
  } else {
    VendorScans<Exec>::exclusive_by_key(exec, runs.count, keys, values, out, output.init,
                                        runs.equal, operator_for<Exec>(runs.fold));
  }
}

template <class Exec, class Runs, class KeysOut, class ValuesOut>
void run_vendor(const Exec& exec, const Runs& runs, const Reduced<KeysOut, ValuesOut>& output) {
  using Fold = typename Runs::fold_type;
  using Key = ItemOf<decltype(runs.keys)>;
  const auto reduce = [&](auto count, auto keys_out, auto values_out) {
    VendorScans<Exec>::reduce_by_key(exec, count, source<Key>(runs.keys), source<Fold>(runs.values),
                                     keys_out, values_out, output.total,
                                     operator_for<Exec>(runs.fold));
  };
  if constexpr (std::same_as<KeysOut, Key*> && std::same_as<ValuesOut, Fold*>) {
    // With wide offsets or a check on each write, CUB takes more registers and runs fewer blocks.
    if (runs.count <= output.room && std::in_range<int>(runs.count)) {
      return reduce(static_cast<int>(runs.count), output.keys, output.values);
    }
  }
  reduce(static_cast<typename VendorScans<Exec>::Count>(runs.count),
         sink<Key>(output.keys, output.room), sink<Fold>(output.values, output.room));
}

}  // namespace Keyfold::detail
