#pragma once

#include <Keyfold/backend/cpu/Append.hpp>
#include <Keyfold/backend/cpu/Complex.hpp>
#include <Keyfold/spgemm/detail/engine/RoundedProduct.hpp>

namespace Keyfold::detail::host {

/// What a loop over terms can read of each: its column, or its value. For A's entry `at` and the
/// segment of B that starts at `from`, `reader` indexes the items in place, and `append` copies a
/// step of them to the stream's buffer. `of_b` is the array to prefetch.
template <class T>
concept TermSource =
    requires(const T stream, std::size_t at, std::size_t from, std::size_t left, std::size_t to) {
      stream.buffer[to] = stream.reader(at, from)[0];
      stream.template append<4>(at, from, left, to);
      stream.of_b + from;
    };

/// As a stream's own append, but it reads nothing past the segment.
template <TermSource Stream>
void append_exactly(const Stream& stream, std::size_t at, std::size_t from, std::size_t count,
                    std::size_t to) {
  const auto items = stream.reader(at, from);
  for (std::size_t i = 0; i < count; ++i) stream.buffer[to + i] = items[i];
}

template <class Index>
struct ColumnStream {
  const Index* of_b;
  Index* buffer;

  [[nodiscard]] const Index* reader(std::size_t /*at*/, std::size_t from) const {
    return of_b + from;
  }

  template <std::size_t Step>
  void append(std::size_t /*at*/, std::size_t from, std::size_t /*left*/, std::size_t to) const {
    cpu::copy_step<Step>(buffer + to, of_b + from);
  }
};

template <class Value, class Semiring>
struct TermStream {
  const Value* of_a;
  const Value* of_b;
  Value* buffer;

  struct Reader {
    Value a;
    const Value* b;

    Value operator[](std::size_t i) const {
#ifdef KEYFOLD_COMPLEX_VECTORS
      if constexpr (std::same_as<Semiring, PlusTimes> &&
                    std::same_as<Value, Kokkos::complex<double>>) {
        return cpu::multiply_parts(a, b[i]);
      }
#endif
      return rounded_product(Semiring{}, a, b[i]);
    }
  };

  [[nodiscard]] Reader reader(std::size_t at, std::size_t from) const {
    return {of_a[at], of_b + from};
  }

  template <std::size_t Step>
  void append(std::size_t at, std::size_t from, std::size_t left, std::size_t to) const {
    if constexpr (std::same_as<Semiring, PlusTimes> &&
                  (std::same_as<Value, float> || std::same_as<Value, double>)) {
      cpu::copy_step<Step>(buffer + to, of_b + from, of_a[at]);
    } else {
      append_exactly(*this, at, from, std::min(left, Step), to);
    }
  }
};

}  // namespace Keyfold::detail::host
