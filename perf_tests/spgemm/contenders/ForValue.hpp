#pragma once

#include "../Contender.hpp"

#include <type_traits>

namespace bench {

/// Whichever of a peer's three names is for Value.
template <class ForFloat, class ForDouble, class ForComplex>
constexpr auto for_value([[maybe_unused]] ForFloat for_float, [[maybe_unused]] ForDouble for_double,
                         [[maybe_unused]] ForComplex for_complex) {
  if constexpr (std::is_same_v<Value, float>) {
    return for_float;
  } else if constexpr (std::is_same_v<Value, double>) {
    return for_double;
  } else {
    return for_complex;
  }
}

}  // namespace bench
