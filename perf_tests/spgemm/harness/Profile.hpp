#pragma once

// Looks into one run through Kokkos Tools callbacks, which are off while anything is timed.

#include "../Contender.hpp"

#include <cstddef>
#include <string>
#include <vector>

namespace bench {

/// The most bytes that one more run holds at a time in the matrices' memory space.
std::size_t peak_bytes(Contender& contender);

struct KernelTime {
  std::string label;
  int launches = 0;
  double ms = 0;
};

/// The time under each kernel label in one more run, with a fence around every kernel.
std::vector<KernelTime> kernel_times(Contender& contender);

}  // namespace bench
