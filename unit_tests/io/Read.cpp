#include "io/Files.hpp"
#include "sparse/Entries.hpp"

#include <Keyfold/io/MatrixMarket.hpp>

#include <Kokkos_Core.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace Keyfold::test {
namespace {

using Catch::Matchers::StartsWith;
using Complex = Kokkos::complex<double>;

std::string general(const std::string& rest) {
  return market("coordinate real general", rest);
}

TEST_CASE("rows are sorted, repeats summed in the file's order and zeros kept", "[io]") {
  CHECK(parse(general("3 3 6\n3 3 1e20\n3 1 0\n3 3 -1e20\n1 2 5\n3 3 1\n3 2 4\n")) ==
        Entries<>{{0, 1, 5}, {2, 0, 0}, {2, 1, 4}, {2, 2, 1}});
  CHECK(parse(general("0 0 0\n")).empty());
}

TEST_CASE("symmetries are expanded", "[io]") {
  const Entries<> symmetric{{0, 0, 1}, {0, 1, 2}, {1, 0, 2}};
  CHECK(parse(market("coordinate real symmetric", "2 2 2\n1 1 1\n2 1 2\n")) == symmetric);
  CHECK(parse(market("coordinate real symmetric", "2 2 2\n1 2 2\n1 1 1\n")) == symmetric);
  CHECK(parse(market("coordinate pattern symmetric", "2 2 1\n2 1\n")) ==
        Entries<>{{0, 1, 1}, {1, 0, 1}});
  CHECK(parse(market("array integer skew-symmetric", "2 2\n3\n")) ==
        Entries<>{{0, 1, -3}, {1, 0, 3}});
  CHECK(parse<Complex>(market("coordinate complex hermitian", "2 2 1\n2 1 1 2\n")) ==
        Entries<Complex>{{0, 1, {1, -2}}, {1, 0, {1, 2}}});
}

TEST_CASE("an array is read down its columns, across many tasks", "[io]") {
  const std::string symmetry = GENERATE("general", "symmetric", "skew-symmetric");
  constexpr int n = 200;
  const bool skew = symmetry == "skew-symmetric";
  std::string lines = "200 200\n";
  Entries<> expected;
  for (int column = 0; column < n; ++column) {
    for (int row = symmetry == "general" ? 0 : column + (skew ? 1 : 0); row < n; ++row) {
      const double value = (row * n) + column;
      lines += std::to_string(value) + "\n";
      expected.push_back({row, column, value});
      if (symmetry != "general" && row != column) {
        expected.push_back({column, row, skew ? -value : value});
      }
    }
  }
  std::ranges::sort(expected, {},
                    [](const Entry<double>& e) { return std::pair(e.row, e.column); });
  CHECK((parse(market("array real " + symmetry, lines)) == expected));
}

TEST_CASE("files as people save them read like a clean one", "[io]") {
  const std::string bytes =
      GENERATE(general("2 2 1\n2 1 150"), general("2 2 1\r\n2 1 150\r\n\r\n"),
               general("\n% note\n\t2\t2  1 \n\n% note\n  2\t1\t150 % note\n \n"),
               general("+2 +2 +1\n+2 +1 +150\n"), general("2 2 1\n2 1 1.5D+02\n"),
               general("2 2 1\n2 1 .15d3\n"), general("2 2 1\n2 1 0.15+003\n"),
               general("2 2 1\n2.0 1.0e0 1.5E2\n"), "\xEF\xBB\xBF" + general("2 2 1\n2 1 150\n"),
               std::string("\n%%matrixmarket MATRIX Coordinate REAL General\r\n2 2 1\n2 1 150\n"));
  CAPTURE(bytes);
  CHECK(parse(bytes) == Entries<>{{1, 0, 150}});
}

TEST_CASE("a malformed file is refused with its line and the cause", "[io]") {
  const auto [bytes, message] = GENERATE(table<std::string, std::string>({
      {"", "1: the file ends before the %%MatrixMarket banner"},
      {"1 1 1\n", "1: expected the %%MatrixMarket banner, found '1'"},
      {market("coordinate real", "1 1 0\n"), "1: the banner's symmetry is missing"},
      {"%%MatrixMarket matrix array real general\r%\r0 0\r", "1: a line ends in CR alone"},
      {general("2 2 2\n1 1 1\r2 2 1\n"), "3: a line ends in CR alone"},
      {"%%MatrixMarket\r" + std::string(5U << 20U, '1'), "1: a line ends in CR alone"},
      {general("2 2 1\n1 1 0x10\n"), "3: the value, '0x10', is not a number"},
      {general("2 2\n"), "2: the line ends before the number of entries"},
      {general("2 2 1\n1 1 1,5\n"), "3: the value, '1,5', has a comma"},
      {general("2 2 1\n1 1 1.5x\n"), "3: the value, '1.5x', is not a number"},
      {general("2 2 1\n1 1 +-1\n"), "3: the value, '+-1', is not a number"},
      {general("2 2 1\n1 1 1 2\n"), "3: unexpected '2' after the entry"},
      {general("2 2 1\n1.5 1 1\n"), "3: the row, '1.5', does not fit"},
      {general("2 2 1\n\n1 0 1\n"), "4: the column, 0, is not between 1 and 2; Matrix Market"},
      {general("2 2 1\n1 1 1\n2 2 1\n"), "4: more entries follow the 1"},
      {general("2 2 2000000000\n1 1 1\n"), "3: the file ends after 1 of the 2000000000"},
      {general("2 2 3000000000\n"), "2: 3000000000 entries are more than the offset type"},
      {general("2 3000000000 0\n"), "2: 3000000000 columns are more than the index type"},
      {general("2000000000 2 0\n"), "2: the rows outnumber the entries by more than 268435456"},
      {general(std::string(5U << 20U, '1')), "2: the line is longer than 4 MiB"},
      {market("array real general", "5000000000 5000000000\n"), "2: the array has more entries"},
      {market("coordinate real symmetric", "2 2 2\n2 1 1\n1 2 1\n"), "4: this entry and that of"},
      {market("coordinate real skew-symmetric", "2 2 1\n1 1 1\n"), "3: a skew-symmetric matrix"},
  }));
  CHECK_THAT(refusal_of(bytes), StartsWith("m.mtx:" + message));
}

TEST_CASE("a character that cannot be seen is named", "[io]") {
  const auto [bytes, name] = GENERATE(table<std::string, std::string>({
      {general("2 2 1\n1\u00A01 1\n"), "3: the row, '1<U+00A0 no-break space>1', is not"},
      {general("2 2 1\n1 1 \u22121\n"), "3: the value, '<U+2212 minus sign>1', is not"},
      {general("2 2 1\n1 1 1\n\u200B\n"), "'<U+200B zero-width space>'"},
      {general("2 2 1\n1 1 1\n\x1A"), "'<U+001A Ctrl-Z>'"},
      {general("2 2 1\n1 1 \f1\n"), "'<U+000C form feed>1'"},
      {general("2 2 1\n1 1 1\xA0\xE2\x88\n"), "'1<byte 0xA0><byte 0xE2><byte 0x88>'"},
      {general("2 2 1\n1 1 \U0001D7CF\n"), "'<U+1D7CF>'"},
      {general("2 2 1\n1 1 0." + std::string(60, '3') + "\u2009\n"), "3...<U+2009 thin space>'"},
      {market("coordinate real\u00A0general", "0 0 0\n"), "'real<U+00A0 no-break space>general'"},
  }));
  CHECK_THAT(refusal_of(bytes), Catch::Matchers::ContainsSubstring(name));
}

TEST_CASE("an archive, or a file of another format, is called what it is", "[io]") {
  using namespace std::string_literals;
  const std::string tar = "m/m.mtx" + std::string(250, '\0') + "ustar";
  const auto [opening, format] = GENERATE_REF(table<std::string, std::string>({
      {tar + "  \0"s, "a tar archive"},
      {tar + "\00000"s, "a tar archive"},
      {"BZh91AY&SY\r", "compressed with bzip2"},
      {"\3757zXZ\0"s, "compressed with xz"},
      {"\x28\xB5\x2F\xFD", "compressed with zstd"},
      {"PK\3\4", "a zip archive"},
      {"\xFF\xFE%\0"s, "UTF-16"},
      {"\0\x12\x7B\x50"s, "binary"},
  }));
  const std::string bytes = opening + general("0 0 0\n");
  CHECK_THAT(refusal_of(bytes), StartsWith("m.mtx: the file is " + format));
  const std::string gzipped = std::string(detail::gzip_header) + detail::deflated(bytes) +
                              detail::gzip_trailer(detail::TextDigest::of(bytes));
  CHECK(refusal_of(gzipped) == refusal_of(bytes));
}

TEST_CASE("the first fault is the one reported, however far into the file", "[io]") {
  std::string lines = "1 1 900000\n";
  for (int line = 3; line <= 900'002; ++line) lines += line < 800'000 ? "1 1 1\n" : "1 1 ?\n";
  CHECK_THAT(refusal_of(general(lines)), StartsWith("m.mtx:800000: the value"));
}

TEST_CASE("values that do not fit the type are refused", "[io]") {
  const auto one = [](const std::string& value) { return general("1 1 1\n1 1 " + value); };
  CHECK(refusal_of<int>(one("2147483648")) ==
        "m.mtx:3: the value, '2147483648', does not fit a 32-bit integer");
  CHECK_THAT(refusal_of<int>(one("0.5")), StartsWith("m.mtx:3: the value"));
  CHECK_THAT(refusal_of<int>(one("nan")), StartsWith("m.mtx:3: the value"));
  CHECK_THAT(refusal_of<float>(one("1e39")), StartsWith("m.mtx:3: the value"));
  CHECK_THAT(refusal_of<int>(general("1 1 2\n1 1 2147483647\n1 1 1\n")),
             StartsWith("m.mtx: the sum of the entries at row 1, column 1"));
  CHECK_THAT(refusal_of(general("1 1 2\n1 1 1e308\n1 1 1e308\n")), StartsWith("m.mtx: the sum"));
  CHECK_THAT(refusal_of<int>(market("array integer skew-symmetric", "2 2\n-2147483648\n")),
             StartsWith("m.mtx:3: the negative of the value"));
  CHECK(refusal_of(market("array complex general", "1 1\n1 0\n")) ==
        "m.mtx: the file is complex, but the value type is not");

  CHECK(parse<int>(one("-3.0e2")) == Entries<int>{{0, 0, -300}});
  CHECK(parse<float>(one("1e-60")) == Entries<float>{{0, 0, 0}});
  CHECK(parse(one("1e-99999")) == Entries<>{{0, 0, 0}});
  CHECK(parse<long double>(one("+0.1")) == Entries<long double>{{0, 0, 0.1L}});
  CHECK(parse(one("-Inf")) == Entries<>{{0, 0, -std::numeric_limits<double>::infinity()}});
  CHECK(parse<Complex>(one("2")) == Entries<Complex>{{0, 0, {2, 0}}});
}

TEST_CASE("the integers of a file are held exactly, or refused", "[io]") {
  const auto one = [](const std::string& value) {
    return market("coordinate integer general", "1 1 1\n1 1 " + value);
  };
  const auto two = [](const std::string& first, const std::string& second) {
    return market("coordinate integer general", "1 1 2\n1 1 " + first + "\n1 1 " + second);
  };
  const auto rounded = Catch::Matchers::ContainsSubstring("would be rounded");
  CHECK_THAT(refusal_of(one("9007199254740993")), rounded);
  CHECK_THAT(refusal_of(one("-1.0e23")), rounded);
  CHECK_THAT(refusal_of<Complex>(one("+9007199254740993")), rounded);
  CHECK_THAT(refusal_of<float>(one("16777217")), rounded);
  CHECK_THAT(refusal_of(two("9007199254740992", "1")), StartsWith("m.mtx: the sum"));
  CHECK_THAT(refusal_of<float>(two("-1", "-33554432")), StartsWith("m.mtx: the sum"));
  CHECK_THAT(refusal_of<int>(one("1.00000000000000000000001")), StartsWith("m.mtx:3: the value"));

  CHECK(parse(one("9007199254740992")) == Entries<>{{0, 0, 0x1p53}});
  CHECK(parse(one("-018446744073709551616")) == Entries<>{{0, 0, -0x1p64}});
  CHECK(parse(one("1.0D+22")) == Entries<>{{0, 0, 1e22}});
  CHECK(parse(two("9007199254740992", "2")) == Entries<>{{0, 0, 0x1p53 + 2}});
  CHECK(parse(general("1 1 1\n1 1 9007199254740993")) == Entries<>{{0, 0, 0x1p53}});
}

TEST_CASE("a reader that has been read or moved from throws", "[io]") {
  const TemporaryFolder folder;
  MatrixMarketReader first(folder.file("m.mtx", general("1 1 1\n1 1 5\n")));
  MatrixMarketReader second = std::move(first);
  // NOLINTBEGIN(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
  CHECK_THROWS_AS(std::move(first).read<MatrixOnHost<>>(), std::logic_error);
  CHECK(entries_of(std::move(second).read<MatrixOnHost<>>()) == Entries<>{{0, 0, 5}});
  CHECK_THROWS_AS(std::move(second).read<MatrixOnHost<>>(), std::logic_error);
  // NOLINTEND(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
}

TEST_CASE("a reader shows the header first, and reports progress", "[io]") {
  const TemporaryFolder folder;
  MatrixMarketReader reader(
      folder.file("m.mtx", market("array integer symmetric", "2 2\n1\n2\n3")));
  CHECK(reader.header().field == MatrixMarketHeader::Field::integer);
  CHECK(reader.header().entries == 3);
  std::vector<std::int64_t> reports;
  const auto A =
      std::move(reader).read<MatrixOnHost<>>([&](std::int64_t done) { reports.push_back(done); });
  CHECK(A.nnz() == 4);
  CHECK(reports == std::vector<std::int64_t>{3});
}

TEST_CASE("what is not a file is refused with the system's reason", "[io]") {
  const TemporaryFolder folder;
  CHECK_THROWS_WITH(MatrixMarketReader(folder.path() / "absent"),
                    Catch::Matchers::EndsWith("absent: cannot open it: No such file or directory"));
  CHECK_THROWS_WITH(MatrixMarketReader(folder.path()),
                    Catch::Matchers::EndsWith("cannot read it: Is a directory"));
}

}  // namespace
}  // namespace Keyfold::test
