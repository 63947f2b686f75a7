// With libc++, each kind of real reads back from the text that is written for it.

#include <Keyfold/io/detail/Decimal.hpp>
#include <Keyfold/io/detail/read/LineCursor.hpp>
#include <Keyfold/io/detail/read/ParseNumber.hpp>

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <limits>
#include <string>

namespace {

template <class Real>
bool reads_back() {
  using namespace Keyfold::detail;
  using Limits = std::numeric_limits<Real>;
  const std::filesystem::path path = "numbers";
  for (const Real number : {Real{-1} / 3, 1 + Limits::epsilon(), Limits::max(),
                            Limits::denorm_min(), -Limits::infinity()}) {
    std::string line(64, ' ');
    *spell(line.data(), line.size(), number) = '\n';
    LineCursor cursor(path, 1, line);
    if (parse_number<Real>(cursor, "the value") != number) {
      std::cerr << "a real of " << sizeof(Real) << " bytes does not read back from " << line;
      return false;
    }
  }
  return true;
}

}  // namespace

int main() {
  const bool right = reads_back<float>() && reads_back<double>() && reads_back<long double>();
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
