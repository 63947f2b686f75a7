#pragma once

#include <Keyfold/sparse/detail/Loops.hpp>
#include <Keyfold/spgemm/detail/host/HostEngine.hpp>
#include <Keyfold/spgemm/detail/team/TeamEngine.hpp>

#include <type_traits>

namespace Keyfold::detail {

/// What multiplies on `ExecutionSpace`. Contract.hpp says what it offers.
template <class ExecutionSpace, class Matrix>
using Engine = std::conditional_t<is_cpu<ExecutionSpace>, HostEngine<ExecutionSpace, Matrix>,
                                  TeamEngine<ExecutionSpace, Matrix>>;

}  // namespace Keyfold::detail
