#include "support/multipliers/Multipliers.hpp"

#include "support/Backend.hpp"

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace Keyfold::test {
namespace {

void check_equal(const char* way, const Listing& got, const Listing& expected) {
  CAPTURE(way, got, expected);
  const auto [ours, theirs] = std::ranges::mismatch(got.entries, expected.entries);
  if (ours != got.entries.end() && theirs != expected.entries.end()) {
    CHECK(*ours == *theirs);
  } else {
    CHECK(got == expected);
  }
}

}  // namespace

void check_product(const Listing& A, const Listing& B, const Listing& expected) {
  std::vector multipliers{double_multiplier(), float_multiplier(), complex_multiplier()};
  std::erase_if(multipliers, [&](const Multiplier& one) { return B.columns > one.most_columns; });
  // The emulator takes microseconds for each term, so there a large product has one set of types.
  if (is_emulated && A.entries.size() + expected.entries.size() > 2000) {
    multipliers = {multipliers[(A.rows + B.columns + B.entries.size()) % multipliers.size()]};
  }
  for (const Multiplier& multiplier : multipliers) {
    CAPTURE(multiplier.name, A, B);
    check_equal("once", multiplier.once(A, B), expected);
    check_equal("planned", multiplier.planned(A, B, {.reuse_bytes = SIZE_MAX}), expected);
    check_equal("planned, no budget", multiplier.planned(A, B, {.reuse_bytes = 0}), expected);
  }
}

}  // namespace Keyfold::test
