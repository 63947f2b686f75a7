#pragma once

#include <stdexcept>

namespace Keyfold {

/// More keys were offered than a table can hold. The table keeps all that it held.
class CapacityError : public std::length_error {
 public:
  using std::length_error::length_error;
};

}  // namespace Keyfold
