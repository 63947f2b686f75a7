#include "spgemm/host/HostEngine.hpp"

#include "support/Random.hpp"

#include <Keyfold/spgemm/Spgemm.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <limits>
#include <vector>

namespace Keyfold::test {
namespace {

namespace host = detail::host;

using WideMatrix = MatrixOnHost<float, std::uint64_t>;
constexpr std::int64_t huge = 2'000'000'000;

struct Shortest {
  using Add = Min;

  KOKKOS_FUNCTION static double multiply(double a, double b) { return a + b; }
};

struct Counting {
  using Add = Sum;
  static inline std::atomic<int> terms = 0;  // NOLINT(*-non-const-global-variables)

  KOKKOS_FUNCTION static double multiply(double a, double b) {
    KOKKOS_IF_ON_HOST((++terms;))
    return a * b;
  }
};

/// `length` columns from `first` on, `stride` apart.
Row strided(std::int64_t length, std::int64_t stride = 1, std::int64_t first = 0) {
  Row row;
  for (std::int64_t j = 0; j < length; ++j) row.emplace_back(first + (j * stride), 1 + (j % 3));
  return row;
}

/// A band whose rows repeat, shifted, with the given period.
Listing periodic_band(std::int64_t size, std::int64_t period, std::int64_t width) {
  std::vector<Row> rows;
  for (std::int64_t i = 0; i < size; ++i) {
    rows.push_back(strided(width + (i % period), 2, i));
    std::erase_if(rows.back(), [&](const auto& entry) { return entry.first >= size; });
  }
  return by_rows(size, rows);
}

struct Recipe {
  const char* name;
  Method counted;
  Method filled;
  std::int64_t rows;
  std::int64_t entries;  ///< in a row of A
  std::int64_t columns;
  RowStyle b;
};

TEST_CASE("each class of row on a CPU is reached, and right", "[spgemm][host][property]") {
  using enum Method;
  const Recipe recipe = GENERATE(values<Recipe>({
      {"one row of B", copied, copied, 100, 1, 5000, {0, 40}},
      {"sorted, 32-bit keys", dense, sorted, 200, 2, 1000, {0, 4}},
      {"sorted, 64-bit keys", sorted, sorted, 200, 6, huge, {0, 12}},
      {"sorted, in several blocks", sorted, sorted, 10, 40, huge, {10, 40}},
      {"sorted, with repeats", sorted, sorted, 20, 600, huge, {0, 4}},
      {"dense, gathered", dense, dense, 100, 60, 500, {0, 8}},
      {"dense, in place", dense, dense, 30, 30, 3000, {20, 60}},
      {"dense, past the buffers", dense, dense, 5, 900, 2000, {0, 10}},
      {"tiled", tiled, tiled, 150, 60, 3001, {1, 4, 13}},
      {"tiled, in a band", tiled, tiled, 1000, 8, 2000, {2, 4, 9, 200}},
      {"tiled, with gaps", tiled, tiled, 150, 60, 200, {30, 50}},
      {"windowed", windowed, windowed, 5, 80, 300'000, {20, 100}},
      {"hashed", hashed, hashed, 4, 100, huge, {20, 60}},
      {"hashed, with repeats", hashed, hashed, 4, 3000, huge, {0, 3}},
  }));
  const bool tidy = GENERATE(true, false);
  CAPTURE(recipe.name, tidy);
  Random random(recipe.entries);
  const Listing A =
      random_matrix(random, recipe.rows, 500, {recipe.entries, recipe.entries, 1, 0, false, false});
  RowStyle style = recipe.b;
  style.tidy = tidy;
  const Listing B = random_matrix(random, 500, recipe.columns, style);
  if (tidy) {
    Census census = census_of(A, B);
    CHECK(census.counted[recipe.counted] > 0);
    CHECK(census.filled[recipe.filled] > 0);
  }
  check_on_host(A, B);
  check_on_host<WideMatrix>(A, B);
  check_on_host<MatrixOnHost<>, Shortest>(A, B);
  check_masked_on_host(A, B, 2);
  check_masked_on_host(A, B, 300);
}

TEST_CASE("a row is sorted up to the size of the buffers, and hashed past it", "[spgemm][host]") {
  const int excess = GENERATE(-1, 0, 1);
  constexpr std::int64_t half = host::gathered_terms / 2;
  const Listing B = by_rows(huge, {strided(half, 1 << 20), strided(half + excess, 1 << 19)});
  CHECK(census_of(ones(1, 2), B).filled[excess > 0 ? Method::hashed : Method::sorted] == 1);
  check_on_host(ones(1, 2), B);
}

TEST_CASE("a long row over short rows of B, with a few long ones", "[spgemm][host]") {
  std::vector<Row> b(3000);
  for (std::int64_t k = 0; k < 3000; ++k) {
    b[k] = strided(k % 500 == 7 ? 2500 : k % 6, 1 + (k % 2), k % 900);
  }
  check_on_host(ones(2, 3000), by_rows(7000, b));
}

TEST_CASE("a user's semiring is not asked for a term that a mask drops", "[spgemm][host][mask]") {
  const auto full = on_host(ones(20, 20));
  const auto diagonal = on_host(identity(20));
  const bool complemented = GENERATE(true, false);
  Counting::terms = 0;
  const auto C =
      spgemm<Counting>(HostExec{}, full, full, complemented ? not_in(diagonal) : only_in(diagonal));
  CHECK(C.nnz() == (complemented ? 380 : 20));
  CHECK(Counting::terms == 20 * C.nnz());
  for (const auto& entry : entries_of(C)) CHECK(entry.value == 20);
}

TEST_CASE("a mask searches the long rows of a B that is not sorted", "[spgemm][host][mask]") {
  // Narrow enough for the dense arrays, or not.
  const std::int64_t stride = GENERATE(1, 1'000'000);
  constexpr std::int64_t size = 600;
  Listing B = arrow(size);
  auto& entries = B.entries;
  switch (GENERATE(0, 1, 2)) {
    case 0:  // the long row
      std::reverse(entries.begin(), entries.begin() + size);
      break;
    case 1:  // a short row
      std::swap(entries[size], entries[size + 1]);
      break;
    default:  // a repeated column
      entries.insert(entries.begin() + 9, {{0, 300, 2}, {0, 8, 3}, {0, 300, 5}});
  }
  B.columns *= stride;
  for (auto& entry : entries) entry.column *= stride;
  check_masked_on_host(arrow(size), B, 300);

  const auto a = on_host(arrow(size));
  const auto b = on_host(B);
  const auto diagonal = on_host({size, B.columns, identity(size).entries});
  host::MaskHits<int, int, detail::NoArithmetic<double>> mask{{detail::pattern_of(diagonal)}};
  Workspace<Kokkos::HostSpace> workspace;
  const host::CountedProduct product(HostExec{}, a, b, mask, workspace, 1);
  const auto& analysis = product.workers().analysis;
  CHECK(analysis.factors.is_ordered(analysis.row(1), 0, b.row_map()(1)));
}

TEST_CASE("keys on both sides of 32 and of 64 bits", "[spgemm][host]") {
  // Four products leave two bits fewer for the column.
  const int bits = GENERATE(30, 62);
  const int excess = GENERATE(0, 1);
  const std::int64_t last = (std::int64_t{1} << bits) - 1 + excess;
  const Listing B = by_rows(last + 1, {{{0, 1}, {last, 2}}, {{1, 3}, {last, 1}}});
  const Method expected = bits == 62 && excess > 0 ? Method::hashed : Method::sorted;
  CHECK(census_of<WideMatrix>(ones(1, 2), B).filled[expected] == 1);
  check_on_host<WideMatrix>(ones(1, 2), B);
}

TEST_CASE("the dense arrays follow a narrow row through a wide matrix", "[spgemm][host]") {
  std::vector<Row> a;
  std::vector<Row> b;
  for (std::int64_t i = 0; i < 40; ++i) {
    a.push_back(strided(4, 1, 4 * i));
    for (int j = 0; j < 4; ++j) b.push_back(strided(60 + i, 1 + j, (i * (huge / 40)) + j));
  }
  const Listing A = by_rows(160, a);
  const Listing B = by_rows(huge, b);
  CHECK(census_of(A, B).filled[Method::dense] == 40);
  check_on_host(A, B);
}

TEST_CASE("a column that comes back after the stamps wrap is counted", "[spgemm][host]") {
  constexpr std::int64_t lap = std::numeric_limits<host::Place>::max();
  std::vector<Row> a(lap + 10, strided(2));
  for (const std::int64_t i : {std::int64_t{0}, lap - 1, lap, lap + 1}) a[i] = strided(2, 2);
  const Listing A = by_rows(3, a);
  CHECK(census_of(A, identity(3)).counted[Method::dense] == A.rows);
  check_on_host(A, identity(3));
}

TEST_CASE("rows are listed while their places fit in 16 bits", "[spgemm][host]") {
  const int excess = GENERATE(0, 1);
  const std::int64_t nnz = host::most_places_apart + excess;
  const Listing B = by_rows(nnz, {strided(nnz), strided(2, nnz - 1)});
  const RowBlock::Kind expected = excess > 0 ? RowBlock::Kind::direct : RowBlock::Kind::listed;
  CHECK(census_of(ones(1, 2), B).blocks[expected] == 1);
  check_on_host(ones(1, 2), B);
}

TEST_CASE("repeating rows share their places, whatever their period", "[spgemm][host]") {
  const int period = GENERATE(range(1, static_cast<int>(host::most_period) + 1));
  const int width = GENERATE(4, 20);
  const Listing A = periodic_band(500, period, width);
  CHECK(census_of(A, A).periods[period] > 0);
  check_on_host(A, A);
  check_on_host<WideMatrix>(A, A);
}

TEST_CASE("repeating rows around the most places that a thread holds", "[spgemm][host]") {
  const int excess = GENERATE(0, 1);
  constexpr std::int64_t half = host::held_places / 2;
  const Listing B = by_rows(2 * half, {strided(half, 2), strided(half + excess)});
  CHECK(census_of(ones(3, 2), B).periods[1] == 1);
  check_on_host(ones(3, 2), B);
}

TEST_CASE("lists are packed up to the longest row of B that a step can index", "[spgemm][host]") {
  const int excess = GENERATE(0, 1);
  const std::int64_t length = host::PackedList<double, int, int>::most_offset + 1 + excess;
  const Listing A = ones(40, 3);
  const Listing B = by_rows(999, {strided(length, 1, 5), {}, strided(length, 3)});
  CHECK(census_of(A, B).packed == (detail::cpu::has_tile_vectors && excess == 0 ? 1 : 0));
  check_on_host(A, B);
  check_on_host<MatrixOnHost<>, Shortest>(A, B);
}

TEST_CASE("one moved entry breaks a run of repeats", "[spgemm][host][property]") {
  const int seed = GENERATE(range(0, 20));
  CAPTURE(seed);
  Random random(seed);
  const Listing band = periodic_band(120, random.between(1, 3), 4);
  Listing moved = band;
  std::int64_t& column = moved.entries[random.below(std::ssize(moved.entries))].column;
  column = (column + 1) % moved.columns;
  check_on_host(moved, band);
  check_on_host(band, moved);
}

TEST_CASE("a shift that would wrap around an unsigned index is no repeat", "[spgemm][host]") {
  constexpr std::int64_t top = std::numeric_limits<unsigned>::max();
  Row wrapped = strided(12, 10, top - 55);
  for (auto& entry : wrapped) entry.first %= top + 1;
  const Listing B = by_rows(top, {strided(12, 10), wrapped});
  check_on_host<MatrixOnHost<double, unsigned>>(by_rows(2, {{{0, 1}}, {{1, 1}}, {{1, 2}}}), B);
}

TEST_CASE("a long row is shared among threads", "[spgemm][host][property]") {
  // Long rows of B are cut by searching them, and others only where they lie in a band.
  const auto [length, columns, style] = GENERATE(table<std::int64_t, std::int64_t, RowStyle>({
      {2500, 3000, {1, 200}},
      {2500, huge, {1, 200}},
      {40'000, 80'000, {1, 12, 1, 100}},
      {40'000, 80'000, {1, 12, 1, 100, false, false}},
  }));
  CAPTURE(length, columns, style.tidy);
  Random random(1);
  const Listing A = by_rows(length, {strided(3), strided(length), {}, strided(2)});
  const Listing B = random_matrix(random, length, columns, style);
  CHECK(census_of(A, B, 16).pieces > 1);
  check_on_host(A, B);
  check_masked_on_host(A, B, 5);
}

TEST_CASE("the pieces of a dense row skip to the dense rows of B", "[spgemm][host]") {
  constexpr std::int64_t size = 40'000;
  std::vector<Row> rows(size);
  for (std::int64_t i = 0; i < size; ++i) rows[i] = strided(8, 1, std::min(i, size - 8));
  rows[3] = rows[size - 700] = strided(size);
  const Listing A = by_rows(size, rows);
  CHECK(census_of(A, A, 16).pieces > 1);
  CHECK(census_of(A, A, 8).workers == 8);
  check_on_host(A, A);
}

TEST_CASE("a long row that every piece would have to read is kept whole", "[spgemm][host]") {
  const Listing A = ones(1, 100'000);
  const Listing B = ones(100'000, 2);
  CHECK(census_of(A, B, 16).pieces == 0);
  check_on_host(A, B);
}

TEST_CASE("the workspace of many threads is smaller than the matrices", "[spgemm][host]") {
  const std::int64_t columns = GENERATE(std::int64_t{20'000}, 1'000'000, huge);
  const std::int64_t entries = GENERATE(4, 300);
  CAPTURE(columns, entries);
  Random random(1);
  const auto A = on_host(random_matrix(random, 100'000 / entries, 2000, {entries, entries}));
  const auto B = on_host(random_matrix(random, 2000, columns, {8, 12}));
  Workspace<Kokkos::HostSpace> workspace;
  const auto C = detail::HostEngine<HostExec, MatrixOnHost<>>::multiply<PlusTimes>(
      HostExec{}, A, B, detail::NoMask{}, {}, workspace, 16);
  CHECK(workspace.bytes() <= detail::product_bytes(A, B, C.nnz()));
}

TEST_CASE("repeating rows of tiles, far into a wide matrix", "[spgemm][host]") {
  constexpr std::int64_t size = 300;
  constexpr std::int64_t width = 30;
  std::vector<Row> a;
  std::vector<Row> b;
  for (std::int64_t i = 0; i < size; ++i) {
    a.push_back(strided(width, 1, std::min(i, size - width)));
    b.push_back(strided(width, 1, huge - size - width + i + 1));
  }
  const Listing A = by_rows(size, a);
  const Listing B = by_rows(huge, b);
  Census census = census_of(A, B);
  CHECK(census.filled[Method::tiled] == size);
  CHECK(census.periods[1] > 0);
  check_on_host(A, B);
  check_on_host<WideMatrix>(A, B);
}

TEST_CASE("under a limit, fewer threads and smaller arrays give the same product",
          "[spgemm][host]") {
  Random random(1);
  const Listing A = random_matrix(random, 60, 500, {100, 100});
  const Listing B = random_matrix(random, 500, 40'000, {2, 4, 10});
  constexpr std::size_t tight = 300'000;
  Workspace<Kokkos::HostSpace> unlimited;
  detail::NoMask mask;
  const detail::host::CountedProduct product(HostExec{}, on_host(A), on_host(B), mask, unlimited,
                                             16);
  REQUIRE(unlimited.bytes() > 2 * tight);
  check_on_host(A, B, tight);
  CHECK_THROWS_AS(check_on_host(A, B, tight / 30), AllocationError);
}

}  // namespace
}  // namespace Keyfold::test
