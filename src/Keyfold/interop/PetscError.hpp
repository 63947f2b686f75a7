#pragma once

#include <stdexcept>

namespace Keyfold::petsc {

/// A distributed product failed. Every rank throws it, with the first failing rank's message.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace Keyfold::petsc
