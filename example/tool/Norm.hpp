#pragma once

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace tool {

template <class Values>
struct LargestPart {
  Values values;

  KOKKOS_FUNCTION void operator()(std::size_t i, double& largest) const {
    const double parts[] = {Kokkos::real(values(i)), Kokkos::imag(values(i))};
    for (const double part : parts) {
      if (Kokkos::abs(part) > largest) largest = Kokkos::abs(part);
    }
  }
};

/// A sum that keeps what rounding drops, so that billions of terms cost it no digits.
struct CompensatedSum {
  double rounded = 0;
  double dropped = 0;
};

template <class Values>
struct SumOfSquares {
  using value_type = CompensatedSum;
  Values values;
  double scale;

  KOKKOS_FUNCTION void init(CompensatedSum& sum) const { sum = {}; }

  KOKKOS_FUNCTION void join(CompensatedSum& sum, const CompensatedSum& term) const {
    const double total = sum.rounded + term.rounded;
    const double added = total - sum.rounded;
    sum.dropped += (sum.rounded - (total - added)) + (term.rounded - added) + term.dropped;
    sum.rounded = total;
  }

  KOKKOS_FUNCTION void operator()(std::size_t i, CompensatedSum& sum) const {
    const double real = Kokkos::real(values(i)) * scale;
    const double imaginary = Kokkos::imag(values(i)) * scale;
    join(sum, {(real * real) + (imaginary * imaginary), 0});
  }
};

/// The square root of the sum of the squared magnitudes. Values are scaled by a power of two, which
/// is exact, so that their squares neither overflow nor vanish.
template <class ExecutionSpace, class Values>
long double frobenius_norm(const ExecutionSpace& exec, const Values& values) {
  constexpr int max_exponent = 1000;  // keeps the scale itself a normal number
  const Kokkos::RangePolicy all(exec, 0, values.size());
  double largest = 0;
  Kokkos::parallel_reduce("Keyfold::norm::largest", all, LargestPart<Values>{values},
                          Kokkos::Max<double>(largest));
  if (std::isinf(largest) && largest > 0) return largest;

  const int exponent = std::clamp(std::ilogb(largest), -max_exponent, max_exponent);
  CompensatedSum sum;
  Kokkos::parallel_reduce("Keyfold::norm::squares", all,
                          SumOfSquares<Values>{values, std::ldexp(1.0, -exponent)}, sum);
  return std::ldexp(std::sqrt(static_cast<long double>(sum.rounded) + sum.dropped), exponent);
}

}  // namespace tool
