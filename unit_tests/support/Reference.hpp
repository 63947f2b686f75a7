#pragma once

#include "sparse/Entries.hpp"

#include <cstdint>
#include <initializer_list>
#include <map>
#include <ostream>
#include <utility>
#include <vector>

namespace Keyfold::test {

/// A matrix as tests write it: entries in the order of storage, with rising rows. Their values
/// are small integers, so that every sum is exact in any order and in any type.
struct Listing {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  Entries<> entries;

  bool operator==(const Listing&) const = default;

  friend std::ostream& operator<<(std::ostream& out, const Listing& listing) {
    return out << listing.rows << " x " << listing.columns << ", " << listing.entries.size()
               << " entries";
  }
};

using Row = std::vector<std::pair<std::int64_t, double>>;

inline Listing by_rows(std::int64_t columns, const std::vector<Row>& rows) {
  Listing listing{std::ssize(rows), columns, {}};
  for (std::int64_t row = 0; row < listing.rows; ++row) {
    for (const auto& [column, value] : rows[row]) listing.entries.push_back({row, column, value});
  }
  return listing;
}

inline Listing identity(std::int64_t size) {
  Listing listing{size, size, {}};
  for (std::int64_t i = 0; i < size; ++i) listing.entries.push_back({i, i, 1});
  return listing;
}

inline Listing ones(std::int64_t rows, std::int64_t columns) {
  Listing listing{rows, columns, {}};
  for (std::int64_t row = 0; row < rows; ++row) {
    for (std::int64_t column = 0; column < columns; ++column) {
      listing.entries.push_back({row, column, 1});
    }
  }
  return listing;
}

/// The product, as plainly as it can be written.
inline Listing reference_product(const Listing& A, const Listing& B) {
  std::vector<Row> rows_of_b(B.rows);
  for (const auto& b : B.entries) rows_of_b[b.row].emplace_back(b.column, b.value);
  std::vector<std::map<std::int64_t, double>> sums(A.rows);
  for (const auto& a : A.entries) {
    for (const auto& [column, value] : rows_of_b[a.column]) sums[a.row][column] += a.value * value;
  }
  Listing C{A.rows, B.columns, {}};
  for (std::int64_t row = 0; row < A.rows; ++row) {
    for (const auto& [column, value] : sums[row]) C.entries.push_back({row, column, value});
  }
  return C;
}

}  // namespace Keyfold::test
