#pragma once

#include <string>
#include <variant>

namespace tool {

struct Options {
  std::string a;       ///< empty for the built-in example
  std::string b;       ///< empty if B is A
  std::string output;  ///< empty if C is not written
  bool transpose_a = false;
  bool transpose_b = false;
  int repeat = 1;
};

/// The options, or the exit code once help, the version or a complaint has been printed.
std::variant<Options, int> parse_options(int argc, const char* const* argv);

}  // namespace tool
