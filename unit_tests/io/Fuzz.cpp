// libFuzzer's entry to the reader. docs/contributing.md says how to run it.

#include "io/Files.hpp"

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace Keyfold::test;
  static const Kokkos::ScopeGuard kokkos;
  static const TemporaryFolder folder;
  try {
    Keyfold::MatrixMarketReader file(
        folder.file("m.mtx", std::string_view(reinterpret_cast<const char*>(data), size)));
    // A few bytes may rightly ask for millions of empty rows, which only slows the search.
    if (file.header().rows > 10'000) return -1;
    if (file.header().field == Keyfold::MatrixMarketHeader::Field::complex) {
      static_cast<void>(std::move(file).read<MatrixOnHost<Kokkos::complex<double>>>());
    } else {
      static_cast<void>(std::move(file).read<MatrixOnHost<>>());
    }
  } catch (const Keyfold::MatrixMarketError&) {
    return 0;
  }
  return 0;
}
