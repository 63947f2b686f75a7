#include "io/Files.hpp"
#include "sparse/Entries.hpp"

#include <Keyfold/io/MatrixMarket.hpp>

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>
#include <Kokkos_Core.hpp>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <bit>
#include <cmath>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <iterator>
#include <random>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

namespace Keyfold::test {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::EndsWith;

/// Any bits but a NaN's, whose payload has no spelling.
template <class Value>
Value random_value(std::mt19937_64& random) {
  if constexpr (std::is_arithmetic_v<Value>) {
    using Bits = std::conditional_t<sizeof(Value) == 4, std::uint32_t, std::uint64_t>;
    const auto value = std::bit_cast<Value>(static_cast<Bits>(random()));
    return std::isnan(value) ? static_cast<Value>(-0.0) : value;
  } else {
    return {random_value<double>(random), random_value<double>(random)};
  }
}

/// Sorted rows of about ten entries, with runs of empty rows among them.
template <class Matrix>
Matrix random_matrix(int nnz) {
  std::mt19937_64 random(nnz);
  Entries<typename Matrix::value_type> list;
  std::int64_t row = 0;
  std::int64_t column = 0;
  for (int i = 0; i < nnz; ++i) {
    column += std::uniform_int_distribution(1, 200)(random);
    if (column >= 1000) row += std::uniform_int_distribution(1, 3)(random);
    column %= 1000;
    list.push_back({row, column, random_value<typename Matrix::value_type>(random)});
  }
  return matrix_of<Matrix>(row + 3, 1000, list);
}

TEMPLATE_TEST_CASE("a written file reads back to the same bits", "[io]", (MatrixOnHost<>),
                   (MatrixOnHost<float, unsigned, std::uint64_t>),
                   (MatrixOnHost<std::int64_t, std::int64_t>),
                   (MatrixOnHost<Kokkos::complex<double>>)) {
  const auto [name, nnz] = GENERATE(table<std::string, int>(
      {{"m.mtx", 0}, {"m.mtx.gz", 0}, {"m.mtx", 50'000}, {"m.mtx.gz", 20'000}}));
  const TemporaryFolder folder;
  const auto A = random_matrix<TestType>(nnz);
  write_matrix_market(folder.path() / name, A);
  const auto B = read_matrix_market<TestType>(folder.path() / name);
  CHECK(B.rows() == A.rows());
  CHECK(B.columns() == A.columns());
  REQUIRE((entries_of(B) == entries_of(A)));
  const std::size_t bytes = A.values().size() * sizeof(typename TestType::value_type);
  CHECK((bytes == 0 || std::memcmp(A.values().data(), B.values().data(), bytes) == 0));
}

TEST_CASE("values are written in their shortest spelling", "[io]") {
  const TemporaryFolder folder;
  write_matrix_market(folder.path() / "m.mtx",
                      matrix_of<MatrixOnHost<>>(3, 2, {{1, 1, 0.1}, {1, 0, -0.0}, {2, 0, 1e100}}));
  CHECK(bytes_of(folder.path() / "m.mtx") ==
        market("coordinate real general", "3 2 3\n2 2 0.1\n2 1 -0\n3 1 1e+100\n"));
}

TEST_CASE("whole numbers are spelt as other values are", "[io]") {
  const TemporaryFolder folder;
  write_matrix_market(
      folder.path() / "m.mtx",
      matrix_of<MatrixOnHost<>>(1, 4, {{0, 0, 1}, {0, 1, 1.5}, {0, 2, 99'999}, {0, 3, 1e5}}));
  CHECK(bytes_of(folder.path() / "m.mtx") ==
        market("coordinate real general", "1 4 4\n1 1 1\n1 2 1.5\n1 3 99999\n1 4 1e+05\n"));
}

TEST_CASE("text is written while the next is formatted, and its buffers are used again", "[io]") {
  const std::size_t round =
      detail::tasks_per_round * detail::entries_per_task * detail::HostExecution().concurrency();
  Entries<> list;
  for (std::int64_t i = 0; std::cmp_less_equal(i, 2 * round); ++i) {
    list.push_back({i / 1000, i % 1000, static_cast<double>(i % 77)});
  }
  const TemporaryFolder folder;
  const fs::path path = folder.path() / GENERATE("m.mtx", "m.mtx.gz");
  write_matrix_market(path, matrix_of<MatrixOnHost<>>(list.back().row + 1, 1000, list));
  CHECK((entries_of(read_matrix_market<MatrixOnHost<>>(path)) == list));
}

TEST_CASE("a gzip stream that is cut off or damaged is refused", "[io]") {
  const TemporaryFolder folder;
  write_matrix_market(folder.path() / "m.gz", random_matrix<MatrixOnHost<>>(1000));
  std::string bytes = bytes_of(folder.path() / "m.gz");
  CHECK_THAT(refusal_of(bytes.substr(0, bytes.size() / 2)), EndsWith("stream is cut off"));
  CHECK(refusal_of(bytes.substr(0, bytes.size() - 1)) == "m.mtx:1003: the gzip stream is cut off");
  ++bytes[bytes.size() - 6];  // in the checksum
  CHECK_THAT(refusal_of(bytes), EndsWith("stream is damaged"));
}

TEST_CASE("a file with random damage is read or refused, and nothing worse", "[io]") {
  const std::string whole =
      GENERATE(market("coordinate real symmetric", "% note\n4 4 3\n1 1 1.5D0\n3 2 -2e3\n4 1 +.5\n"),
               market("array real skew-symmetric", "3 3\n1\n2\n3\n"));
  const std::string alphabet("0123456789 \t\r\n%+-.,eD\0\xFF", 23);
  std::mt19937 random(whole.size());
  for (int round = 0; round < 1000; ++round) {
    std::string bytes = whole;
    for (int edit = 0; edit < 2; ++edit) {
      const std::size_t at = random() % bytes.size();
      const std::size_t dropped = random() % 3;
      bytes.replace(at, dropped, 1, alphabet[random() % alphabet.size()]);
    }
    CAPTURE(bytes);
    REQUIRE_NOTHROW(refusal_of(bytes));
  }
}

/// Stands in for a full disk while it lives.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) {
    getrlimit(RLIMIT_FSIZE, &earlier_);
    const rlimit limit{bytes, earlier_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit(FileSizeLimit&&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(FileSizeLimit&&) = delete;

  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &earlier_);
    static_cast<void>(std::signal(SIGXFSZ, handler_));
  }

 private:
  rlimit earlier_{};
  void (*handler_)(int) = std::signal(SIGXFSZ, SIG_IGN);
};

TEST_CASE("a failed write leaves the earlier file whole, and no other", "[io]") {
  const TemporaryFolder folder;
  const fs::path path = folder.file("m.mtx", "earlier");
  const auto write_to_full_disk = [&](int nnz) {
    const FileSizeLimit limit(100);
    write_matrix_market(path, random_matrix<MatrixOnHost<>>(nnz));
  };
  CHECK_THROWS_WITH(write_to_full_disk(10), EndsWith("cannot write it: File too large"));
  CHECK_THROWS_WITH(write_to_full_disk(50'000), EndsWith("cannot write it: File too large"));
  CHECK_THROWS_AS(write_matrix_market(path, matrix_of<MatrixOnHost<>>(1, 1, {{0, 1, 1}})),
                  std::invalid_argument);
  CHECK_THROWS_WITH(write_matrix_market(folder.path() / "absent" / "m.mtx", MatrixOnHost<>()),
                    EndsWith("No such file or directory"));
  CHECK(bytes_of(path) == "earlier");
  CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("a replaced file keeps its permissions and the links to it", "[io]") {
  const TemporaryFolder folder;
  const fs::path path = folder.file("m.mtx", "earlier");
  const auto shared = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_write;
  permissions(path, shared);
  create_symlink(path, folder.path() / "link");
  write_matrix_market(folder.path() / "link", MatrixOnHost<>());
  CHECK(bytes_of(path) == market("coordinate real general", "0 0 0\n"));
  CHECK(status(path).permissions() == shared);
}

TEST_CASE("links that lead to no file yet are followed", "[io]") {
  const TemporaryFolder folder;
  const fs::path inner = folder.path() / "inner";
  create_directory(inner);
  fs::create_symlink("inner/second", folder.path() / "first");
  fs::create_symlink("m.mtx", inner / "second");
  write_matrix_market(folder.path() / "first", MatrixOnHost<>());
  CHECK(bytes_of(inner / "m.mtx") == market("coordinate real general", "0 0 0\n"));
  CHECK(is_symlink(folder.path() / "first"));
  CHECK(is_symlink(inner / "second"));

  for (const char* target : {"astray", "absent/m.mtx"}) {
    create_symlink(target, inner / "astray");
    CHECK_THROWS_AS(write_matrix_market(inner / "astray", MatrixOnHost<>()), MatrixMarketError);
    CHECK(read_symlink(inner / "astray") == target);
    remove(inner / "astray");
  }
}

TEST_CASE("a descriptor is written where it stands, and its file is never replaced", "[io]") {
  const TemporaryFolder folder;
  const fs::path log = folder.file("log", "earlier\n");
  const std::string names = GENERATE("/dev/fd/", "/proc/self/fd/");
  const int descriptor = open(log.c_str(), O_WRONLY | O_CLOEXEC);
  lseek(descriptor, 0, SEEK_END);
  create_symlink(names + std::to_string(descriptor), folder.path() / "link");
  write_matrix_market(names + std::to_string(descriptor), MatrixOnHost<>());
  write_matrix_market(folder.path() / "link", MatrixOnHost<>());
  CHECK(write(descriptor, "later", 5) == 5);
  close(descriptor);

  const int input = open(log.c_str(), O_RDONLY | O_CLOEXEC);
  CHECK_THROWS_AS(write_matrix_market(names + std::to_string(input), MatrixOnHost<>()),
                  MatrixMarketError);
  close(input);
  const std::string matrix = market("coordinate real general", "0 0 0\n");
  CHECK(bytes_of(log) == "earlier\n" + matrix + matrix + "later");
}

}  // namespace
}  // namespace Keyfold::test
