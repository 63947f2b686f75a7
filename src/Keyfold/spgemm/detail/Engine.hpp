#pragma once

#include <Keyfold/spgemm/detail/team/TeamEngine.hpp>

namespace Keyfold::detail {

/// What multiplies on `ExecutionSpace`. Shapes have been checked; the contents have not.
///
///     template <class Semiring> static Matrix multiply(exec, A, B, Workspace&);
///     class Plan {
///       Plan(exec, A, B, SpgemmOptions);    // keeps no pointer into A or B; waits for exec
///       row_map(); entries(); products(); bytes();
///       template <class Semiring> void numeric(exec, a_values, b_values, c_values) const;
///     };
template <class ExecutionSpace, class Matrix>
using Engine = TeamEngine<ExecutionSpace, Matrix>;

}  // namespace Keyfold::detail
