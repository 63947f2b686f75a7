#include "sparse/Entries.hpp"
#include "support/SharedFolder.hpp"

#include <Keyfold/io/MatrixMarket.hpp>

#include <Kokkos_Core.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <filesystem>
#include <string>

namespace Keyfold::test {
namespace {

namespace fs = std::filesystem;

Entries<Kokkos::complex<double>> sample(const fs::path& path) {
  return entries_of(read_matrix_market<MatrixOnHost<Kokkos::complex<double>>>(path));
}

TEST_CASE("every valid sample is read, and equals its general twin", "[io][shared]") {
  const fs::path samples = shared_folder_or_skip("matrix-market");
  int twins = 0;
  for (const fs::path& path : fs::directory_iterator(samples)) {
    if (path.extension() != ".mtx") continue;
    CAPTURE(path);
    CHECK_NOTHROW(sample(path));
    const fs::path twin = samples / (path.stem().string() + "_general.mtx");
    if (!exists(twin)) continue;
    CHECK(sample(path) == sample(twin));
    ++twins;
  }
  CHECK(twins >= 4);
}

TEST_CASE("the samples in free format equal the clean one", "[io][shared]") {
  const fs::path samples = shared_folder_or_skip("matrix-market");
  const auto clean = sample(samples / "fmm_nist_ex1.mtx");
  CHECK(clean.size() == 8);
  CHECK(sample(samples / "fmm_nist_ex1_more_freeformat.mtx") == clean);
  CHECK(sample(samples / "fmm_windows_lineendings_nist_ex1_more_freeformat.mtx") == clean);
}

TEST_CASE("repeated entries in a sample are summed", "[io][shared]") {
  const fs::path samples = shared_folder_or_skip("matrix-market");
  CHECK(sample(samples / "lagraph_mangled14.mtx").at(1).value == 3.4 + 7.1);
}

TEST_CASE("every invalid sample is refused with the file, a line and a cause", "[io][shared]") {
  const fs::path samples = shared_folder_or_skip("matrix-market");
  for (const fs::path& path : fs::directory_iterator(samples / "invalid")) {
    CHECK_THROWS_WITH(sample(path), Catch::Matchers::StartsWith(path.string()) &&
                                        Catch::Matchers::Matches(".*mtx:[0-9]+: .+"));
  }
}

}  // namespace
}  // namespace Keyfold::test
