#pragma once

#include <Keyfold/spgemm/detail/engine/Plan.hpp>
#include <Keyfold/spgemm/detail/host/HostEngine.hpp>
#include <Keyfold/spgemm/detail/team/TeamEngine.hpp>

#include <type_traits>

namespace Keyfold::detail {

template <class ExecutionSpace, class Matrix>
using EngineFor = std::conditional_t<is_cpu<ExecutionSpace>, HostEngine<ExecutionSpace, Matrix>,
                                     TeamEngine<ExecutionSpace, Matrix>>;

template <class ExecutionSpace, class Matrix>
using PlanFor = Plan<ExecutionSpace, Matrix, EngineFor<ExecutionSpace, Matrix>>;

}  // namespace Keyfold::detail
