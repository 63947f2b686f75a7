#pragma once

#include <catch2/matchers/catch_matchers_exception.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <string>

namespace Keyfold::test {

/// Matches an exception whose message holds `words`.
inline auto says(const std::string& words) {
  return Catch::Matchers::MessageMatches(Catch::Matchers::ContainsSubstring(words));
}

}  // namespace Keyfold::test
