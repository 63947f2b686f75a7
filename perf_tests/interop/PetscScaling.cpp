// keyfold-bench-petsc: distributed products beside PETSc's own. docs/petsc.md explains the table.

#include "PetscInputs.hpp"

#include <Keyfold/interop/Petsc.hpp>

#include <algorithm>
#include <array>
#include <cstdio>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace Keyfold::bench {
namespace {

using Exec = Kokkos::DefaultExecutionSpace;

constexpr const char* usage =
    "Times distributed products beside PETSc's own.\n"
    "  -scale X     X times the grid points (default 1)\n"
    "  -weak        that many for each rank, not in all\n"
    "  -input NAME  only lap2d, lap3d, box27, elast, AP, RA or PtAP\n"
    "  -repeat N    the median of N runs (default 5)\n";

/// Milliseconds: the slowest rank's whole time, and the mean over the ranks of its parts.
struct Times {
  double total = 0;
  double communicate = 0;
  double multiply = 0;
  double copy = 0;
};

/// Sums the time in Keyfold's profiling regions.
struct Stopwatch {
  std::vector<std::pair<std::string, double>> open;
  Times sums;

  static Stopwatch& instance() {
    static Stopwatch watch;
    return watch;
  }

  static void push(const char* name) { instance().open.emplace_back(name, MPI_Wtime()); }

  static void pop() {
    auto& [open, sums] = instance();
    const double ms = 1e3 * (MPI_Wtime() - open.back().second);
    if (open.back().first == petsc::detail::communicating) sums.communicate += ms;
    if (open.back().first == petsc::detail::multiplying) sums.multiply += ms;
    open.pop_back();
  }
};

double over_ranks(double value, MPI_Op operation) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, operation, PETSC_COMM_WORLD);
  return value;
}

/// The run of median time, after one to warm up. `prepare` is not timed.
Times measure(PetscInt repeat, const std::function<void()>& prepare,
              const std::function<void()>& work) {
  const auto mean = [](double value) { return over_ranks(value, MPI_SUM) / PetscGlobalSize; };
  std::vector<Times> runs;
  for (PetscInt run = 0; run <= repeat; ++run) {
    prepare();
    const Times& parts = Stopwatch::instance().sums = {};
    MPI_Barrier(PETSC_COMM_WORLD);
    const double start = MPI_Wtime();
    work();
    const double ms = 1e3 * (MPI_Wtime() - start);
    if (run == 0) continue;
    runs.push_back({over_ranks(ms, MPI_MAX), mean(parts.communicate), mean(parts.multiply),
                    mean(ms - parts.communicate - parts.multiply)});
  }
  std::ranges::sort(runs, {}, &Times::total);
  return runs[runs.size() / 2];
}

double entries_of(Mat M) {
  MatInfo info;
  check(MatGetInfo(M, MAT_GLOBAL_SUM, &info));
  return info.nz_used;
}

void require_equal(Mat got, Mat expected) {
  const Matrix difference = make<Mat>(MatDuplicate, expected, MAT_COPY_VALUES);
  check(MatAXPY(difference.get(), -1, got, SUBSET_NONZERO_PATTERN));
  PetscReal error = 0;
  PetscReal norm = 0;
  check(MatNorm(difference.get(), NORM_FROBENIUS, &error));
  check(MatNorm(expected, NORM_FROBENIUS, &norm));
  const bool close = error <= 100 * PETSC_MACHINE_EPSILON * norm;
  if (!close || entries_of(got) != entries_of(expected)) {
    throw std::runtime_error("the result differs from PETSc's");
  }
}

template <class Plan>
void compare(const Input& input, Mat A, Mat B, PetscInt repeat, auto keyfold, auto reference) {
  const Exec exec;
  Matrix expected;
  Matrix C;
  std::unique_ptr<Plan> plan;
  petsc::Traffic traffic;
  const auto report = [&](const char* phase, const Times& theirs, const Times& ours) {
    require_equal(C.get(), expected.get());
    check(PetscPrintf(
        PETSC_COMM_WORLD, "%-6s %5d %12.0f %-6s %9.2f %9.2f %7.2f %9.2f %9.2f %9.2f %9.1f %6.0f\n",
        input.name, PetscGlobalSize, entries_of(C.get()), phase, theirs.total, ours.total,
        theirs.total / ours.total, ours.communicate, ours.copy, ours.multiply,
        over_ranks(1e-3 * sizeof(PetscScalar) * traffic.values, MPI_MAX),
        over_ranks(traffic.neighbours, MPI_MAX)));
  };
  const auto discard = [&] {
    C.reset();
    plan.reset();
  };
  const auto change_values = [&] { check(MatScale(B, -1)); };
  traffic = Plan(exec, A, B).traffic();

  const Times first = measure(
      repeat, [&] { expected.reset(); },
      [&] { expected = make<Mat>(reference, A, B, MAT_INITIAL_MATRIX, PETSC_DEFAULT); });
  report("first", first, measure(repeat, discard, [&] { C.reset(keyfold(exec, A, B, {})); }));
  report("plan", first, measure(repeat, discard, [&] {
           plan = std::make_unique<Plan>(exec, A, B);
           C.reset(plan->make_result(exec));
           plan->numeric(exec, A, B, C.get());
         }));
  Mat reused = expected.get();
  const auto redo = [&] { check(reference(A, B, MAT_REUSE_MATRIX, PETSC_DEFAULT, &reused)); };
  const Times again = measure(repeat, change_values, redo);
  const auto reuse = [&](const char* phase, MatStructure structure) {
    check(MatScale(B, 2));
    const Times ours =
        measure(repeat, change_values, [&] { plan->numeric(exec, A, B, C.get(), structure); });
    redo();
    report(phase, again, ours);
  };
  reuse("reuse", UNKNOWN_NONZERO_PATTERN);
  reuse("same", SAME_NONZERO_PATTERN);
}

void run() {
  PetscReal scale = 1;
  PetscBool weak = PETSC_FALSE;
  PetscInt repeat = 5;
  std::array<char, 32> only{};
  check(PetscOptionsGetReal(nullptr, nullptr, "-scale", &scale, nullptr));
  check(PetscOptionsGetBool(nullptr, nullptr, "-weak", &weak, nullptr));
  check(PetscOptionsGetInt(nullptr, nullptr, "-repeat", &repeat, nullptr));
  check(PetscOptionsGetString(nullptr, nullptr, "-input", only.data(), only.size(), nullptr));
  const auto chosen = [&](const Input& input) {
    return only[0] == 0 || std::string_view(only.data()) == input.name;
  };
  if (scale <= 0 || repeat < 1 || std::ranges::none_of(inputs, chosen))
    throw std::invalid_argument(usage);

  Kokkos::Tools::Experimental::set_push_region_callback(Stopwatch::push);
  Kokkos::Tools::Experimental::set_pop_region_callback(Stopwatch::pop);
  check(PetscPrintf(PETSC_COMM_WORLD, "%-6s %5s %12s %-6s %9s %9s %7s %9s %9s %9s %9s %6s\n",
                    "input", "ranks", "nnz", "phase", "petsc_ms", "ours_ms", "speedup", "comm_ms",
                    "copy_ms", "mult_ms", "recv_kB", "peers"));
  for (const Input& input : inputs) {
    if (!chosen(input)) continue;
    const auto [A, B] = make_factors(input, weak == PETSC_TRUE ? scale * PetscGlobalSize : scale);
    if (input.product == Product::ptap) {
      compare<petsc::GalerkinPlan<Exec>>(input, A.get(), B.get(), repeat, petsc::galerkin<Exec>,
                                         MatPtAP);
    } else {
      compare<petsc::SpgemmPlan<Exec>>(input, A.get(), B.get(), repeat, petsc::spgemm<Exec>,
                                       MatMatMult);
    }
  }
}

}  // namespace
}  // namespace Keyfold::bench

int main(int argc, char** argv) {
  if (PetscInitialize(&argc, &argv, nullptr, Keyfold::bench::usage) != 0) return 1;
  int status = 0;
  try {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    Keyfold::bench::run();
  } catch (const std::exception& failure) {
    static_cast<void>(PetscFPrintf(PETSC_COMM_WORLD, stderr, "%s\n", failure.what()));
    status = 1;
  }
  return PetscFinalize() != 0 ? 1 : status;
}
