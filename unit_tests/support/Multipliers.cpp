#include "support/Multipliers.hpp"

#include <catch2/catch_test_macros.hpp>

#include <algorithm>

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
  for (const auto& family : {double_multipliers(), float_multipliers(), complex_multipliers()}) {
    for (const Multiplier& multiplier : family) {
      if (B.columns > multiplier.most_columns) continue;
      CAPTURE(multiplier.name, A, B);
      check_equal("once", multiplier.once(A, B), expected);
      check_equal("planned", multiplier.planned(A, B, {}), expected);
      check_equal("planned, no budget", multiplier.planned(A, B, {.reuse_bytes = 0}), expected);
    }
  }
}

}  // namespace Keyfold::test
