#pragma once

#include <cstdint>

namespace Keyfold {

/// What is done to a matrix before it is used.
enum class Operation : std::uint8_t {
  none,                ///< the matrix is used as it is
  transpose,           ///< rows and columns change places
  conjugate_transpose  ///< complex values are conjugated as well
};

/// Turns a transpose flag, as other libraries take it, into Operation::transpose or
/// Operation::none.
constexpr Operation transpose_if(bool transpose) {
  return transpose ? Operation::transpose : Operation::none;
}

}  // namespace Keyfold
