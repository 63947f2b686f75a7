#pragma once

#include <Keyfold/backend/Compiler.hpp>

#include <Kokkos_Core.hpp>

namespace Keyfold::detail {

/// Ends the kernel or the program with `message` if something is `wrong`.
///
/// If some lanes could abort alone, CUDA's assembler would guard every later vote and shuffle of
/// the kernel against divergence. So they abort together.
KOKKOS_FORCEINLINE_FUNCTION constexpr void abort_if(bool wrong, const char* message) {
#ifdef KEYFOLD_COMPILING_CUDA
  if (!__builtin_is_constant_evaluated()) wrong = __any_sync(__activemask(), wrong) != 0;
#endif
  if (wrong) Kokkos::abort(message);
}

}  // namespace Keyfold::detail
