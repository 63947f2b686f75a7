#pragma once

#include "Operand.hpp"
#include "Options.hpp"

#include <optional>
#include <string>

namespace tool {

struct Job {
  Options options;
  Operand a;
  std::optional<Operand> b;  ///< none if B is A
};

/// Multiplies, writes and returns the summary. Defined in Multiply.hpp, and instantiated in one
/// source file for each pair of types, so that they compile side by side.
template <class Value, class Index>
std::string multiply(Job& job);

}  // namespace tool
