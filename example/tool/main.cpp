#include "Job.hpp"
#include "Options.hpp"

#include <Keyfold/io/MatrixMarketError.hpp>
#include <Keyfold/io/MatrixMarketHeader.hpp>
#include <Keyfold/io/MatrixMarketReader.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>

namespace {

using Header = Keyfold::MatrixMarketHeader;

std::optional<Keyfold::MatrixMarketReader> open_operand(const std::string& path, bool transposed) {
  if (path.empty()) return std::nullopt;
  Keyfold::MatrixMarketReader file(path);
  if (transposed && !file.header().supports_rows(file.header().columns)) {
    throw Keyfold::MatrixMarketError(
        path, "the rows of its transpose outnumber the entries by more than " +
                  std::to_string(Header::max_empty_rows) + ", which is the limit");
  }
  return file;
}

/// Takes the narrowest types that hold both operands.
void run(const tool::Options& options) {
  const bool b_is_a = options.b.empty();
  tool::Job job{options,
                open_operand(options.a, options.transpose_a || (b_is_a && options.transpose_b)),
                open_operand(options.b, options.transpose_b)};
  const Header a = job.a ? job.a->header() : Header{};
  const Header b = job.b ? job.b->header() : a;
  const bool narrow = std::in_range<std::int32_t>(std::max({a.rows, a.columns, b.rows, b.columns}));
  if (a.field == Header::Field::complex || b.field == Header::Field::complex) {
    narrow ? tool::multiply<tool::Complex, std::int32_t>(job)
           : tool::multiply<tool::Complex, std::int64_t>(job);
  } else {
    narrow ? tool::multiply<double, std::int32_t>(job) : tool::multiply<double, std::int64_t>(job);
  }
  if (!std::cout.flush()) throw std::runtime_error("cannot write to the standard output");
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
