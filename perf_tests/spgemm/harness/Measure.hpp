#pragma once

#include "../Contender.hpp"
#include "../inputs/Operands.hpp"
#include "Check.hpp"
#include "Profile.hpp"

#include <cstddef>
#include <string>
#include <vector>

namespace bench {

struct Settings {
  int repeats = 7;
  /// A method stops repeating once it has taken this long, but is timed three times at least.
  double seconds = 0.5;
  bool minimum = false;
  bool kernels = false;
};

struct Measurement {
  enum class Outcome : std::uint8_t { timed, failed, wrong };

  Outcome outcome = Outcome::timed;
  /// Why it failed, or what was wrong.
  std::string message;
  /// The median, or with Settings::minimum the least, of the timed runs.
  double ms = 0;
  int repeats = 0;
  /// For Keyfold: the peak of its allocations beyond C, and the size of A, B and C together.
  std::size_t workspace_bytes = 0;
  std::size_t matrix_bytes = 0;
  std::vector<KernelTime> kernels;
};

/// Warms `method` up, times it, and checks the result of the last timed run.
Measurement measure(const Method& method, const Operands& operands, Checker& checker,
                    const Settings& settings);

}  // namespace bench
