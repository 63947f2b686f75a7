#pragma once

#include "Convert.hpp"
#include "Exactness.hpp"
#include "Job.hpp"
#include "Norm.hpp"
#include "Progress.hpp"

#include <Keyfold.hpp>
#include <Keyfold/io/MatrixMarket.hpp>
#include <Keyfold/sparse/Copy.hpp>
#include <Keyfold/sparse/Transpose.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <iomanip>
#include <sstream>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace tool {

using Execution = Kokkos::DefaultExecutionSpace;

/// A and B in the memory of `exec`, transposed as asked.
template <class Value, class Index>
auto place_operands(const Execution& exec, Job& job) {
  const auto place = [&](Operand& operand) {
    return Keyfold::copy_to<Execution::memory_space>(exec, take_as<Value, Index>(operand));
  };
  const auto A = place(job.a);
  const auto B = job.b ? place(*job.b) : A;
  return std::pair(job.options.transpose_a ? Keyfold::transpose(exec, A) : A,
                   job.options.transpose_b ? Keyfold::transpose(exec, B) : B);
}

/// The median milliseconds of `work`. Freeing what it returns is not timed.
template <class Work>
double median_ms(const Execution& exec, const char* runs, int repeat, const Work& work) {
  Progress progress(runs, repeat);
  std::vector<double> times;
  for (int run = 0; run < repeat; ++run) {
    exec.fence("Keyfold::tool::start");
    const Kokkos::Timer timer;
    [[maybe_unused]] const auto result = work();
    exec.fence("Keyfold::tool::stop");
    times.push_back(timer.seconds() * 1e3);
    progress.update(run + 1);
  }
  std::ranges::sort(times);
  return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
}

template <class Value, class Index>
std::string multiply(Job& job) {
  const Execution exec;
  const auto operands = place_operands<Value, Index>(exec, job);
  const auto& A = operands.first;
  const auto& B = operands.second;
  if constexpr (std::is_arithmetic_v<Value>) {
    if (job.a.is_whole() && (!job.b || job.b->is_whole())) require_exact_product(exec, A, B);
  }

  const int repeat = job.options.repeat;
  const double first_ms =
      median_ms(exec, "first products", repeat, [&] { return Keyfold::spgemm(exec, A, B); });

  Keyfold::SpgemmPlan plan(exec, A, B);
  auto C = plan.make_result(exec);
  plan.numeric(exec, A, B, C);  // touches C's pages, which is no part of reuse
  const double reuse_ms = median_ms(exec, "numeric products", repeat, [&] {
    plan.numeric(exec, A, B, C);
    return C;
  });

  const long double norm = frobenius_norm(exec, C.values());
  if (!job.options.output.empty()) {
    Keyfold::write_matrix_market(job.options.output, Keyfold::copy_to<Kokkos::HostSpace>(exec, C));
  }
  std::ostringstream summary;
  summary << "backend: " << Execution::name() << "\nthreads: " << exec.concurrency()
          << "\nrows: " << C.rows() << "\ncolumns: " << C.columns() << "\nnnz: " << C.nnz()
          << "\nproducts: " << plan.products() << std::scientific << std::setprecision(15)
          << "\nnorm: " << norm << std::fixed << std::setprecision(3) << "\nfirst_ms: " << first_ms
          << "\nreuse_ms: " << reuse_ms << '\n';
  return summary.str();
}

}  // namespace tool
