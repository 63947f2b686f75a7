#pragma once

#include <Keyfold/core/Footprint.hpp>
#include <Keyfold/sparse/CsrMatrix.hpp>
#include <Keyfold/sparse/PatternError.hpp>
#include <Keyfold/sparse/pattern/Checks.hpp>
#include <Keyfold/sparse/pattern/Fingerprint.hpp>
#include <Keyfold/sparse/pattern/Pattern.hpp>
#include <Keyfold/spgemm/detail/front/Checks.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace Keyfold::detail {

template <SparseMatrix Matrix>
struct NamedOperand {
  const char* name;
  const Matrix& matrix;
};

/// What a plan remembers of its operands and its result, to check the arguments of `numeric` by.
/// Operands always come in the order in which the constructor had them.
template <SparseMatrix Matrix>
class PlannedPatterns {
  using Patterns = Kokkos::Array<PatternOf<Matrix>, Fingerprints::most>;
  static constexpr int place_of_c = Fingerprints::most - 1;

 public:
  template <class T>
  using List = std::initializer_list<std::reference_wrapper<const T>>;

  /// `who` starts each message. Waits for `exec`.
  template <class ExecutionSpace>
  PlannedPatterns(const char* who, const ExecutionSpace& exec,
                  std::initializer_list<NamedOperand<Matrix>> operands, const Matrix& result)
      : who_(who), result_(result) {
    Patterns patterns{};
    for (const auto& [name, matrix] : operands) {
      patterns[operands_.size()] = pattern_of(matrix);
      operands_.push_back({name, extents_of(matrix)});
    }
    planned_ = fingerprints_of(exec, patterns);
  }

  [[nodiscard]] const Matrix& result() const { return result_; }

  [[nodiscard]] bool have_one_pattern(int first, int second) const {
    return operands_[first].extents == operands_[second].extents &&
           planned_.of[first] == planned_.of[second];
  }

  /// Throws PatternError unless each matrix has the planned pattern. Waits for `exec`.
  template <class ExecutionSpace>
  void check_patterns(const ExecutionSpace& exec, List<Matrix> operands, const Matrix& C) {
    Patterns patterns{};
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const Matrix& matrix = operands.begin()[i];
      check_extents(operands_[i], extents_of(matrix));
      patterns[i] = pattern_of(matrix);
    }
    check_extents({"C", extents_of(result_)}, extents_of(C));
    patterns[place_of_c] = pattern_of(C);
    const std::uint64_t expected =
        expect(exec, patterns[place_of_c], &PatternOf<Matrix>::row_map, planned_row_map_) +
        expect(exec, patterns[place_of_c], &PatternOf<Matrix>::entries, planned_entries_);

    const Fingerprints found = fingerprints_of(exec, patterns);
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (found.of[i] != planned_.of[i]) {
        refuse(operands_[i].name,
               "'s row map or columns are not those that the plan was made for; even sorting a "
               "row needs a new plan");
      }
    }
    if (found.of[place_of_c] != expected) {
      refuse("C",
             "'s row map or columns are not those of the result; take C from make_result, or give "
             "it copies of the plan's row_map() and entries()");
    }
  }

  /// Throws PatternError unless each View has the planned size, and std::invalid_argument if `c`
  /// overlaps an operand's values.
  void check_values(List<typename Matrix::const_values_type> operands,
                    const typename Matrix::values_type& c) const {
    check_size({"C", extents_of(result_)}, c.size());
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const auto& values = operands.begin()[i].get();
      check_size(operands_[i], values.size());
      if (share_memory(c, values)) {
        throw std::invalid_argument(std::string(who_) + ": C's values overlap " +
                                    operands_[i].name +
                                    "'s, and a result cannot be formed in place");
      }
    }
  }

 private:
  struct Planned {
    const char* name;
    Extents extents;
  };

  [[noreturn]] void refuse(const char* name, const std::string& cause) const {
    throw PatternError(std::string(who_) + ": " + name + cause);
  }

  void check_extents(const Planned& planned, const Extents& given) const {
    if (given != planned.extents) {
      refuse(planned.name, " is " + given.shape() + " with " + std::to_string(given.nnz) +
                               " entries, but the plan is for " + planned.extents.shape() +
                               " with " + std::to_string(planned.extents.nnz));
    }
  }

  void check_size(const Planned& planned, std::size_t given) const {
    if (given != planned.extents.nnz) {
      refuse(planned.name, " has " + std::to_string(given) + " values, but the plan is for " +
                               std::to_string(planned.extents.nnz));
    }
  }

  /// The fingerprint that one `array` of `c` should have. The plan's own arrays are read-only, so
  /// if it is one of those, it is taken out of `c`. Most plans meet no others, so the `planned`
  /// fingerprint is taken when it is first needed.
  template <class ExecutionSpace, class Array>
  std::uint64_t expect(const ExecutionSpace& exec, PatternOf<Matrix>& c, Array array,
                       std::optional<std::uint64_t>& planned) const {
    PatternOf<Matrix> own{c.rows, c.columns, c.nnz};
    own.*array = pattern_of(result_).*array;
    if (c.*array == own.*array) {
      c.*array = nullptr;
      return 0;
    }
    if (!planned) planned = fingerprints_of(exec, Patterns{own}).of[0];
    return *planned;
  }

  const char* who_;
  Matrix result_;
  std::vector<Planned> operands_;
  Fingerprints planned_;
  std::optional<std::uint64_t> planned_row_map_;
  std::optional<std::uint64_t> planned_entries_;
};

}  // namespace Keyfold::detail
