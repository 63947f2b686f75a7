#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <type_traits>

namespace Keyfold::detail {

/// An iterator, for CUB and rocPRIM, whose item i is `at(i)`. `Value` is what they hold it in.
template <class Value, class At>
struct Indexed {
  using value_type = Value;
  using reference = std::invoke_result_t<const At&, std::int64_t>;
  using pointer = void;
  using difference_type = std::int64_t;
  using iterator_category = std::random_access_iterator_tag;

  At at;
  std::int64_t position = 0;

  KOKKOS_FORCEINLINE_FUNCTION reference operator*() const { return at(position); }
  KOKKOS_FORCEINLINE_FUNCTION reference operator[](std::int64_t i) const {
    return at(position + i);
  }
  KOKKOS_FORCEINLINE_FUNCTION Indexed operator+(std::int64_t n) const { return {at, position + n}; }
  KOKKOS_FORCEINLINE_FUNCTION Indexed operator-(std::int64_t n) const { return {at, position - n}; }
  KOKKOS_FORCEINLINE_FUNCTION Indexed& operator+=(std::int64_t n) {
    position += n;
    return *this;
  }
  KOKKOS_FORCEINLINE_FUNCTION Indexed& operator++() { return *this += 1; }
};

/// Makes an assignment to item i a call of `write(i, value)`.
template <class Value, class Write>
struct Assigning {
  struct Target {
    Write write;
    std::int64_t i;

    // NOLINTNEXTLINE(misc-unconventional-assign-operator, cppcoreguidelines-c-copy-assignment-*)
    KOKKOS_FORCEINLINE_FUNCTION void operator=(const Value& value) const { write(i, value); }
  };

  Write write;

  KOKKOS_FORCEINLINE_FUNCTION Target operator()(std::int64_t i) const { return {write, i}; }
};

template <class Value, class Read>
Indexed<Value, Read> reading(const Read& read) {
  return {read};
}

template <class Value, class Write>
Indexed<Value, Assigning<Value, Write>> writing(const Write& write) {
  return {{write}};
}

}  // namespace Keyfold::detail
