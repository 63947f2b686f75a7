#include "Job.hpp"
#include "Operand.hpp"
#include "Options.hpp"

#include <sys/stat.h>
#include <unistd.h>
#include <Kokkos_Core.hpp>

#include <cstdint>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>

namespace {

/// Takes the narrowest values that hold both operands.
template <class Index>
std::string multiply_with(tool::Job& job) {
  const tool::Operand& b = job.b ? *job.b : job.a;
  const auto either_is = [&](tool::Field field) {
    return job.a.field == field || b.field == field;
  };
  if (either_is(tool::Field::complex)) return tool::multiply<tool::Complex, Index>(job);
  if (either_is(tool::Field::integer) && !either_is(tool::Field::real)) {
    return tool::multiply<std::int64_t, Index>(job);
  }
  return tool::multiply<double, Index>(job);
}

bool leads_to(const std::string& path, int descriptor) {
  struct stat named{};
  struct stat open{};
  return path != "/dev/null" && stat(path.c_str(), &named) == 0 && fstat(descriptor, &open) == 0 &&
         named.st_dev == open.st_dev && named.st_ino == open.st_ino;
}

/// Prints the summary where it does not spoil the matrix, if there is such a place.
void report(const std::string& summary, const std::string& output) {
  if (!leads_to(output, STDOUT_FILENO)) {
    std::cout << summary;
    if (!std::cout.flush()) throw std::runtime_error("cannot write to the standard output");
  } else if (!leads_to(output, STDERR_FILENO) || isatty(STDERR_FILENO) != 0) {
    std::cerr << summary;
  }
}

void run(const tool::Options& options) {
  const bool b_is_a = options.b.empty();
  // A is read to its end before B is opened, since one writer may be feeding two pipes in turn.
  tool::Job job{options,
                tool::load(options.a, options.transpose_a || (b_is_a && options.transpose_b)),
                std::nullopt};
  if (!b_is_a) job.b = tool::load(options.b, options.transpose_b);
  const bool wide = job.a.wide || (job.b && job.b->wide);
  report(wide ? multiply_with<std::int64_t>(job) : multiply_with<std::int32_t>(job),
         options.output);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const auto parsed = tool::parse_options(argc, argv);
    if (const int* exit_code = std::get_if<int>(&parsed)) return *exit_code;
    // Without Kokkos' advice on thread binding, which would open every run.
    const Kokkos::ScopeGuard kokkos(Kokkos::InitializationSettings().set_disable_warnings(true));
    run(std::get<tool::Options>(parsed));
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::cerr << "keyfold-spgemm: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
