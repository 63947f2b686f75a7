#include "support/Backend.hpp"
#include "support/multipliers/Multipliers.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <cstdint>
#include <limits>
#include <vector>

namespace Keyfold::test {
namespace {

TEST_CASE("products with no rows, no inner dimension or no columns", "[spgemm]") {
  check_product({0, 5, {}}, ones(5, 3), {0, 3, {}});
  check_product({3, 0, {}}, {0, 4, {}}, {3, 4, {}});
  check_product(ones(3, 2), {2, 0, {}}, {3, 0, {}});
  check_product(ones(3, 40), {40, 4, {}}, {3, 4, {}});
  check_product(ones(1, 9000), {9000, 4, {}}, {1, 4, {}});
}

TEST_CASE("trailing empty rows keep their offsets", "[spgemm]") {
  check_product(by_rows(2, {{{1, 2}}, {}, {}}), by_rows(2, {{}, {{0, 3}, {1, 4}}}),
                by_rows(2, {{{0, 6}, {1, 8}}, {}, {}}));
}

TEST_CASE("unsorted rows give a sorted product", "[spgemm]") {
  check_product(by_rows(2, {{{1, 2}, {0, 1}}}), by_rows(3, {{{2, 3}, {0, 4}}, {{1, 5}, {0, 6}}}),
                by_rows(3, {{{0, 16}, {1, 10}, {2, 3}}}));
}

TEST_CASE("repeated columns are summed", "[spgemm]") {
  check_product(by_rows(1, {{{0, 2}}}), by_rows(2, {Row(64, {1, 1})}), by_rows(2, {{{1, 128}}}));
  check_product(by_rows(1, {Row(64, {0, 2})}), by_rows(2, {{{1, 1}}}), by_rows(2, {{{1, 128}}}));
}

TEST_CASE("an entry that cancels is kept", "[spgemm]") {
  check_product(ones(1, 2), by_rows(1, {{{0, 1}}, {{0, -1}}}), by_rows(1, {{{0, 0}}}));
}

TEST_CASE("columns at the edges of tiles and of the index type", "[spgemm]") {
  const std::int64_t top =
      GENERATE(std::int64_t{100}, std::numeric_limits<int>::max(),
               std::numeric_limits<unsigned>::max(), std::numeric_limits<std::int64_t>::max());
  const Listing row =
      by_rows(top, {{{0, 1}, {31, 2}, {32, 3}, {63, 4}, {64, 5}, {top - 2, 6}, {top - 1, 7}}});
  const int repeats = GENERATE(1, 9, 50, 2000, 9000);
  check_product(by_rows(1, {Row(repeats, {0, 1})}), row);
  check_product(by_rows(1, {Row(repeats, {0, 1})}), by_rows(top, {{{top - 40, 1}, {top - 1, 2}}}));
}

TEST_CASE("rows of every length around the tables' sizes, at a power-of-two stride", "[spgemm]") {
  std::vector<int> lengths;
  for (int length = 1; length < 300; length += is_emulated && length > 70 ? 7 : 1)
    lengths.push_back(length);
  for (int edge = 384; edge <= 8192; edge += (edge < 2048 ? 128 : 1024) * (is_emulated ? 3 : 1)) {
    lengths.insert(lengths.end(), {edge - 1, edge, edge + 1});
  }
  const std::int64_t stride = GENERATE(1, 1024);
  std::vector<Row> a;
  std::vector<Row> b;
  std::vector<Row> c;
  for (const int length : lengths) {
    a.push_back({{std::ssize(b), 1}, {std::ssize(b) + 1, 1}});
    b.emplace_back();
    c.emplace_back();
    for (int j = 0; j < length; ++j) {
      b.back().emplace_back(stride * j, 1);
      c.back().emplace_back(stride * j, 2);
    }
    b.push_back(b.back());
  }
  const std::int64_t columns = stride * (lengths.back() + 1);
  check_product(by_rows(std::ssize(b), a), by_rows(columns, b), by_rows(columns, c));
}

TEST_CASE("entries whose terms a plan replays in one slice or in many", "[spgemm]") {
  const int terms = GENERATE(2047, 2048, 2049, 8192, 8193, 9000, is_emulated ? 11'000 : 100'000);
  const int rows = GENERATE(1, 3);
  check_product(ones(rows, terms), ones(terms, 1));
}

TEST_CASE("rows that a plan replays in one slice or in many", "[spgemm]") {
  const int length = GENERATE(4095, 4096, 4097, 65537);
  check_product(ones(2, 1), ones(1, length), ones(2, length));
}

}  // namespace
}  // namespace Keyfold::test
