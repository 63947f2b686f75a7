#pragma once

#include "Options.hpp"

#include <Keyfold/io/MatrixMarketReader.hpp>

#include <Kokkos_Core.hpp>

#include <optional>

namespace tool {

using Complex = Kokkos::complex<double>;

/// What to do, with the files open and their headers read.
struct Job {
  Options options;
  std::optional<Keyfold::MatrixMarketReader> a;
  std::optional<Keyfold::MatrixMarketReader> b;
};

/// Reads, multiplies, writes and reports. Defined in Multiply.hpp, and instantiated in one source
/// file for each pair of types, so that they compile side by side.
template <class Value, class Index>
void multiply(Job& job);

}  // namespace tool
