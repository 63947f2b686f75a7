#pragma once

#include "support/Reference.hpp"

#include <Keyfold/spgemm/Options.hpp>

#include <cstdint>
#include <string>

namespace Keyfold::test {

/// The product on one set of types. Each is compiled once, in a file of its own.
struct Multiplier {
  std::string name;
  std::int64_t most_columns;
  Listing (*once)(const Listing& A, const Listing& B);
  /// Plans on the patterns, runs on other values, and then on these.
  Listing (*planned)(const Listing& A, const Listing& B, const SpgemmOptions& options);
};

Multiplier double_multiplier();
Multiplier float_multiplier();
Multiplier complex_multiplier();

/// Checks that A·B is `expected` in every set of types: once, and by plans with and without
/// memory for recording.
void check_product(const Listing& A, const Listing& B, const Listing& expected);

inline void check_product(const Listing& A, const Listing& B) {
  check_product(A, B, reference_product(A, B));
}

}  // namespace Keyfold::test
