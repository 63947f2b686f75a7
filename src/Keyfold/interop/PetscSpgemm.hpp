#pragma once

#include <Keyfold/interop/PetscError.hpp>
#include <Keyfold/interop/detail/petsc/Border.hpp>
#include <Keyfold/interop/detail/petsc/Ghosts.hpp>
#include <Keyfold/interop/detail/petsc/LocalProduct.hpp>
#include <Keyfold/interop/detail/petsc/PatternGuard.hpp>
#include <Keyfold/interop/detail/petsc/Placement.hpp>
#include <Keyfold/interop/detail/petsc/Result.hpp>
#include <Keyfold/interop/detail/petsc/SoleUse.hpp>
#include <Keyfold/spgemm/Options.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>
#include <stdexcept>
#include <vector>

/// Products of PETSc's AIJ matrices. Every call but `traffic` is collective, and complete on
/// return. An error on any rank is thrown on all, as petsc::Error.
namespace Keyfold::petsc {

/// A Kokkos execution space for each rank's local products. With a GPU, every call copies the
/// values there and back.
template <class T>
concept ExecutionSpace = Kokkos::is_execution_space_v<T>;

/// What one rank receives in each `numeric`.
struct Traffic {
  std::size_t values = 0;  ///< the number of matrix values, not of bytes
  int neighbours = 0;      ///< the ranks that they come from
};

namespace detail {

/// Both factors, open for reading on every rank.
struct Factors {
  MPI_Comm comm;
  std::unique_ptr<LocalRows> a;
  std::unique_ptr<LocalRows> b;

  /// `also` makes further checks.
  template <class Also>
  Factors(MPI_Comm ranks, Mat A, Mat B, const Also& also) : comm(ranks) {
    on_each_rank(comm, [&] {
      a = std::make_unique<LocalRows>("A", A);
      b = std::make_unique<LocalRows>("the second factor", B);
      require_on(comm, a->parts);
      require_on(comm, b->parts);
      require_conforming(a->parts, b->parts);
      also(*a, *b);
    });
  }

  Factors(Mat A, Mat B, const SpgemmOptions& options)
      : Factors(communicator_of(A), A, B, [&](const LocalRows&, const LocalRows&) {
          if (options.op_a != Operation::none || options.op_b != Operation::none) {
            throw std::invalid_argument("op_a and op_b are not supported; use MatTranspose");
          }
        }) {}
};

/// A·B, with the type of `model`.
template <class Exec>
Owned<Mat> product(const Exec& exec, Mat A, Mat B, const SpgemmOptions& options, Mat model) {
  const Region region("Keyfold::petsc::spgemm");
  const Factors factors(A, B, options);
  const LocalRows& a = *factors.a;
  const LocalRows& b = *factors.b;
  const Ghosts ghosts(a, b);
  std::unique_ptr<Border> border;
  on_each_rank(factors.comm, [&] { border = std::make_unique<Border>(a, b, ghosts); });
  ghosts.fetch_values(b, border->ghost_values(b), [&] { border->gather(a, b); });
  ResultArrays arrays;
  on_each_rank(factors.comm, [&] {
    const HostMatrix core = local_product(exec, a.inner.pattern(), a.inner.values(),
                                          b.inner.pattern(), b.inner.values(), options);
    const HostMatrix rest =
        local_product(exec, border->left.view(), border->left_values.data(), border->right.view(),
                      border->right_values.data(), options);
    const Placement placement(pattern_of(core), *border, pattern_of(rest));
    arrays = arrays_for(placement, pattern_of(core), core.writable_entries(), core.values());
    placement.write_values(core.values().data(), rest.values().data(), arrays.inner.values.data(),
                           arrays.outer.values.data());
  });
  return make_matrix({a.parts, b.parts, model}, arrays);
}

}  // namespace detail

/// C = A·B, as a new matrix of A's type, for the caller to destroy before Kokkos is finalised.
template <ExecutionSpace Exec>
[[nodiscard]] Mat spgemm(const Exec& exec, Mat A, Mat B, const SpgemmOptions& options = {}) {
  return detail::product(exec, A, B, options, A).release();
}

template <ExecutionSpace Exec>
class GalerkinPlan;

/// A·B for values that change. It keeps no reference to A or B, and must be destroyed, by all
/// ranks, before PETSc or Kokkos is finalised. It serves one thread at a time.
template <ExecutionSpace Exec>
class SpgemmPlan {
  using LocalRows = detail::LocalRows;

 public:
  /// Finds C's pattern, and the rows of B that this rank must fetch. The options apply to the local
  /// products; setting `op_a` or `op_b` throws.
  SpgemmPlan(const Exec& exec, Mat A, Mat B, const SpgemmOptions& options = {})
      : SpgemmPlan(exec, A, B, options, A) {}

  /// A new matrix with C's pattern and zero values, as from spgemm.
  [[nodiscard]] Mat make_result(const Exec&) {
    const detail::SoleUse use(local().busy);
    const detail::Region region("Keyfold::petsc::SpgemmPlan::make_result");
    detail::ResultArrays arrays;
    detail::on_each_rank(layout_.comm, [&] {
      arrays = detail::arrays_for(local_->placement, local_->core.pattern());
      for (const auto& values : {arrays.inner.values, arrays.outer.values}) {
        std::fill_n(values.data(), values.size(), detail::Scalar{});
      }
    });
    auto C = detail::make_matrix(layout_, arrays);
    detail::on_each_rank(layout_.comm, [&] { results_.emplace_back(LocalRows("C", C.get())); });
    return C.release();
  }

  /// Sets the values of C, which came from make_result and has kept its pattern. A and B may be
  /// any matrices with the planned patterns and layouts. If they are not, C is untouched.
  ///
  /// It reads their patterns to make sure. With SAME_NONZERO_PATTERN, it takes PETSc's word for a
  /// factor that it has seen in the call before.
  void numeric(const Exec& exec, Mat A, Mat B, Mat C,
               MatStructure structure = UNKNOWN_NONZERO_PATTERN) {
    const detail::SoleUse use(local().busy);
    const detail::Region region("Keyfold::petsc::SpgemmPlan::numeric");
    const detail::Factors factors =
        admit(exec, {"A", A, &local_->a_guard}, {"B", B, &local_->b_guard}, C, structure);
    multiply(exec, *factors.a, *factors.b, C);
  }

  /// What this rank receives of B in each `numeric`. It does not communicate.
  [[nodiscard]] Traffic traffic() const {
    static_cast<void>(local());
    return {ghosts_.nnz(), ghosts_.neighbours()};
  }

 private:
  friend class GalerkinPlan<Exec>;

  struct Argument {
    const char* name;
    Mat matrix;
    detail::PatternGuard* guard;
  };

  /// All that is built without communication.
  struct Local {
    std::atomic_flag busy;
    detail::PatternGuard a_guard;
    detail::PatternGuard b_guard;
    detail::Border border;
    detail::LocalPlan<Exec> core;
    detail::LocalPlan<Exec> rest;
    detail::Placement placement;
    std::vector<detail::Scalar> rest_values;

    Local(const Exec& exec, const LocalRows& a, const LocalRows& b, const detail::Ghosts& ghosts,
          const SpgemmOptions& options)
        : a_guard(exec, a),
          b_guard(a.parts.matrix == b.parts.matrix ? a_guard : detail::PatternGuard(exec, b)),
          border(a, b, ghosts),
          core(exec, a.inner.pattern(), a.inner.values(), b.inner.pattern(), b.inner.values(),
               options),
          rest(exec, border.left.view(), border.left_values.data(), border.right.view(),
               border.right_values.data(), options),
          placement(core.pattern(), border, rest.pattern()),
          rest_values(rest.pattern().nnz()) {}
  };

  /// Results get the type of `model`.
  SpgemmPlan(const Exec& exec, Mat A, Mat B, const SpgemmOptions& options, Mat model)
      : SpgemmPlan(detail::Region("Keyfold::petsc::SpgemmPlan::symbolic"), exec,
                   detail::Factors(A, B, options), options, model) {}

  SpgemmPlan(const detail::Region& /*open*/, const Exec& exec, const detail::Factors& factors,
             const SpgemmOptions& options, Mat model)
      : layout_(factors.a->parts, factors.b->parts, model), ghosts_(*factors.a, *factors.b) {
    detail::on_each_rank(factors.comm, [&] {
      local_ = std::make_unique<Local>(exec, *factors.a, *factors.b, ghosts_, options);
    });
  }

  [[nodiscard]] Local& local() const {
    if (!local_) throw Error("Keyfold::petsc: the plan has been moved from");
    return *local_;
  }

  /// Opens the arguments of a `numeric`, or throws on every rank.
  detail::Factors admit(const Exec& exec, const Argument& first, const Argument& second, Mat C,
                        MatStructure structure) {
    const auto check = [&](const LocalRows& a, const LocalRows& b) {
      first.guard->require(exec, first.name, a, structure);
      if (second.matrix != first.matrix || !second.guard->admits_the_same_as(*first.guard)) {
        second.guard->require(exec, second.name, b, structure);
      }
      // The arrays of a result are not the caller's to change, so its stamp tells all.
      const LocalRows c("C", C);
      if (std::ranges::count(results_, detail::Stamp(c)) == 0) {
        throw std::invalid_argument(
            "C is not from this plan's make_result, or its pattern has changed");
      }
      detail::require_apart(c, a);
      detail::require_apart(c, b);
    };
    return {layout_.comm, first.matrix, second.matrix, check};
  }

  void multiply(const Exec& exec, const LocalRows& a, const LocalRows& b, Mat C) {
    Local& own = *local_;
    detail::Border& border = own.border;
    detail::overwrite(C, [&](detail::Scalar* inner, detail::Scalar* outer) {
      detail::Scalar* core = inner + own.placement.core_offset();
      ghosts_.fetch_values(b, border.ghost_values(b), [&] {
        own.core.numeric(exec, a.inner.values(), b.inner.values(), core);
        border.gather(a, b);
      });
      own.rest.numeric(exec, border.left_values.data(), border.right_values.data(),
                       own.rest_values.data());
      own.placement.write_values(core, own.rest_values.data(), inner, outer);
    });
  }

  detail::ResultLayout layout_;  ///< its communicator outlives A, since the ghosts hold it too
  detail::Ghosts ghosts_;
  std::unique_ptr<Local> local_;
  std::vector<detail::Stamp> results_;
};

}  // namespace Keyfold::petsc
