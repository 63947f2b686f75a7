#pragma once

#include <Keyfold/backend/Turnstile.hpp>
#include <Keyfold/sparse/CsrMatrix.hpp>
#include <Keyfold/sparse/PatternError.hpp>
#include <Keyfold/sparse/detail/NewArrays.hpp>
#include <Keyfold/sparse/pattern/PlannedPatterns.hpp>

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <utility>

namespace Keyfold {
namespace detail {

/// The work of a plan, which trusts its arguments. It has a `numeric` on pointers to values, and
/// says whether that writes memory of its own.
template <class Steps, class Matrix>
concept PlanSteps = requires(const Steps steps) {
  { steps.result() } -> std::convertible_to<Matrix>;
  { steps.bytes() } -> std::same_as<std::size_t>;
  { steps.has_scratch() } -> std::same_as<bool>;
};

}  // namespace detail

/// What every plan offers: the pattern of its result C, with sorted rows.
///
/// A plan's constructor reads no values, waits for its instance, and keeps what it needs of the
/// patterns, so the operands may be freed. Its `numeric` sets C's values, and has two forms:
///
/// - Given matrices, it reads their patterns, waits for the instance, and throws PatternError
///   unless they are the planned ones.
/// - Given Views of values, in the order of the planned patterns, it checks only their sizes. It
///   allocates nothing and, on a GPU, does not wait.
///
/// Both throw std::invalid_argument if C's values overlap an operand's, and write nothing if they
/// throw. Calls from several host threads, or on several instances, take turns. Copies of a plan
/// share it, and one that has been moved from throws std::logic_error.
template <SparseMatrix Matrix, detail::PlanSteps<Matrix> Steps>
class PlannedResult {
 public:
  /// The row map of C, which the plan shares with every matrix from make_result.
  [[nodiscard]] const typename Matrix::row_map_type& row_map() const { return result().row_map(); }

  /// The columns of C, ascending within each row, and shared like the row map.
  [[nodiscard]] const typename Matrix::entries_type& entries() const { return result().entries(); }

  /// The number of entries in C, and so the length that its values must have.
  [[nodiscard]] std::size_t nnz() const { return result().nnz(); }

  /// The memory that the plan holds, besides C's pattern.
  [[nodiscard]] std::size_t bytes() const { return steps().bytes(); }

  /// A matrix that shares the plan's pattern, with values of its own. They are uninitialised until
  /// `numeric` sets them. Throws AllocationError.
  template <ExecutionSpaceFor<Matrix> ExecutionSpace>
  [[nodiscard]] Matrix make_result(const ExecutionSpace& exec) const {
    return detail::with_values(exec, "Keyfold::make_result::values", result());
  }

 protected:
  /// @cond
  using Values = typename Matrix::values_type;
  using ConstValues = typename Matrix::const_values_type;
  using Patterns = detail::PlannedPatterns<Matrix>;

  /// `who` is the name of `numeric` in messages.
  template <class ExecutionSpace>
  PlannedResult(const char* who, const ExecutionSpace& exec,
                std::initializer_list<detail::NamedOperand<Matrix>> operands, Steps work)
      : state_(std::make_shared<State>(Patterns(who, exec, operands, work.result()),
                                       std::move(work))) {}

  [[nodiscard]] const Steps& steps() const { return state().steps; }
  [[nodiscard]] const Patterns& patterns() const { return state().patterns; }

  template <class ExecutionSpace>
  void check_patterns(const ExecutionSpace& exec, typename Patterns::template List<Matrix> operands,
                      const Matrix& C) const {
    const auto turn = state().turnstile.enter(exec, /*writes=*/false);
    state().patterns.check_patterns(exec, operands, C);
  }

  /// Checks the values, and gives the caller its turn with the steps.
  template <class ExecutionSpace>
  detail::Turnstile::Turn begin_numeric(const ExecutionSpace& exec,
                                        typename Patterns::template List<ConstValues> operands,
                                        const Values& c) const {
    patterns().check_values(operands, c);
    return state().turnstile.enter(exec, steps().has_scratch());
  }
  /// @endcond

 private:
  struct State {
    State(Patterns&& planned, Steps&& work)
        : patterns(std::move(planned)), steps(std::move(work)) {}

    Patterns patterns;
    Steps steps;
    detail::Turnstile turnstile;
  };

  [[nodiscard]] State& state() const {
    if (!state_) throw std::logic_error("Keyfold: the plan has been moved from");
    return *state_;
  }

  [[nodiscard]] const Matrix& result() const { return patterns().result(); }

  std::shared_ptr<State> state_;
};

}  // namespace Keyfold
