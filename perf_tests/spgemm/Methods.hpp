#pragma once

#include "Contender.hpp"

#include <string>
#include <vector>

namespace bench {

/// Keyfold's methods, then those of every peer that the build found.
std::vector<Method> all_methods();

/// "library:phase", as in "mkl:reuse".
std::string name_of(const Method& method);

inline bool is_keyfold(const Method& method) {
  return method.library == "keyfold";
}

/// The manual's example is timed too, but is no other library.
inline bool is_peer(const Method& method) {
  return !is_keyfold(method) && method.library != "example";
}

}  // namespace bench
