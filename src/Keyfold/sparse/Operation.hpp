#pragma once

#include <cstdint>

namespace Keyfold {

/// What is done to a matrix before it is used.
enum class Operation : std::uint8_t { none, transpose, conjugate_transpose };

constexpr Operation transpose_if(bool transpose) {
  return transpose ? Operation::transpose : Operation::none;
}

}  // namespace Keyfold
