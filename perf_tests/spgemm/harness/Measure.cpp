#include "Measure.hpp"

#include "../Methods.hpp"
#include "AllocationCache.hpp"

#include <algorithm>
#include <exception>

namespace bench {
namespace {

/// The fewest runs whose median can shrug off one disturbed run.
constexpr int least_repeats = 3;

double time_run(Contender& contender) {
  contender.discard();
  Kokkos::fence("bench::measure::begin");
  const Kokkos::Timer timer;
  contender.run();
  Kokkos::fence("bench::measure::end");
  return timer.seconds() * 1e3;
}

std::vector<double> sorted_times(Contender& contender, const Settings& settings) {
  std::vector<double> times;
  const Kokkos::Timer timer;
  for (int run = 0; run < settings.repeats; ++run) {
    if (run >= least_repeats && timer.seconds() > settings.seconds) break;
    times.push_back(time_run(contender));
  }
  std::ranges::sort(times);
  return times;
}

Measurement measure_or_throw(const Method& method, const Operands& operands, Checker& checker,
                             const Settings& settings) {
  const auto contender = method.prepare(operands.A, operands.B);
  time_run(*contender);
  const std::vector<double> times = sorted_times(*contender, settings);

  Measurement result;
  result.repeats = static_cast<int>(times.size());
  result.ms =
      settings.minimum ? times[0] : (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;

  const Csr C = contender->result();
  result.message = checker.fault(C, method.sorts_rows, name_of(method));
  if (!result.message.empty()) result.outcome = Measurement::Outcome::wrong;

  if (is_keyfold(method)) {
    const std::size_t returned = method.phase == Phase::first ? C.bytes() : 0;
    result.matrix_bytes = operands.A.bytes() + operands.B.bytes() + C.bytes();
    result.workspace_bytes = std::max(peak_bytes(*contender), returned) - returned;
    if (settings.kernels) result.kernels = kernel_times(*contender);
  }
  return result;
}

}  // namespace

Measurement measure(const Method& method, const Operands& operands, Checker& checker,
                    const Settings& settings) {
  Measurement result;
  try {
    result = measure_or_throw(method, operands, checker, settings);
  } catch (const std::exception& error) {
    result.outcome = Measurement::Outcome::failed;
    result.message = error.what();
  }
  empty_allocation_cache();
  return result;
}

}  // namespace bench
