#include "support/Backend.hpp"
#include "support/Random.hpp"
#include "support/multipliers/Multipliers.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include <algorithm>
#include <cstdint>

namespace Keyfold::test {
namespace {

TEST_CASE("random products equal the serial reference", "[spgemm][property]") {
  const int seed = GENERATE(range(0, is_emulated ? 60 : 150));
  CAPTURE(seed);
  Random random(seed);
  const std::int64_t inner = random.scale(400);
  const std::int64_t columns = random.scale(random.one_in(8) ? std::int64_t{1} << 40 : 30'000'000);
  const RowStyle a = random_style(random, 200, inner);
  const RowStyle b = random_style(random, 600, columns);
  constexpr std::int64_t term_budget = 200'000;
  const std::int64_t rows =
      std::clamp<std::int64_t>(term_budget / (a.most_runs * a.run * b.most_runs * b.run), 3, 300);
  const Listing A = random_matrix(random, rows, inner, a);
  check_product(A, random_matrix(random, inner, columns, b));
}

TEST_CASE("one dense row and one dense column", "[spgemm]") {
  Random random(1);
  constexpr int size = is_emulated ? 3000 : 20'000;
  Listing with_row = random_matrix(random, size, size, {.most_runs = 3, .band = 50});
  Listing with_column = with_row;
  for (int i = 0; i < size; ++i) {
    with_row.entries.push_back({size - 1, i, 1});
    with_column.entries.push_back({i, 0, 1});
  }
  std::ranges::stable_sort(with_column.entries, {}, &Entry<double>::row);
  check_product(with_row, with_row);
  check_product(with_column, with_column);
  check_product(with_row, with_column);
}

}  // namespace
}  // namespace Keyfold::test
