#pragma once

#include <stdexcept>

namespace Keyfold {

/// Memory ran out. The message names the array, its size and the memory space.
class AllocationError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace Keyfold
