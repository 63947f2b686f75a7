#pragma once

#include <stdexcept>

namespace Keyfold {

/// A plan was given a matrix, or values, of another pattern than it was made for. Nothing has been
/// written, and a new plan is the cure.
class PatternError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

}  // namespace Keyfold
