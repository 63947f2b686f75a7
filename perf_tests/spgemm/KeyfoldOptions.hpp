#pragma once

#include <Keyfold/spgemm/Options.hpp>

namespace bench {

/// What Keyfold's products and plans are given. The command line sets it.
inline Keyfold::SpgemmOptions& keyfold_options() {
  static Keyfold::SpgemmOptions options;
  return options;
}

}  // namespace bench
