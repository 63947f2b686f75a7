#pragma once

#include "sparse/Entries.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <ostream>
#include <set>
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

/// Ones on the diagonal, in the first row and in the first column.
inline Listing arrow(std::int64_t size) {
  Listing listing{size, size, ones(1, size).entries};
  for (std::int64_t i = 1; i < size; ++i) {
    listing.entries.insert(listing.entries.end(), {{i, 0, 1}, {i, i, 1}});
  }
  return listing;
}

inline Listing from_sums(std::int64_t columns,
                         const std::vector<std::map<std::int64_t, double>>& sums) {
  Listing C{std::ssize(sums), columns, {}};
  for (std::int64_t row = 0; row < C.rows; ++row) {
    for (const auto& [column, value] : sums[row]) C.entries.push_back({row, column, value});
  }
  return C;
}

/// The product, as plainly as it can be written. A sum starts as its first term.
template <class Add = std::plus<>, class Multiply = std::multiplies<>>
Listing reference_product(const Listing& A, const Listing& B, Add add = {}, Multiply times = {}) {
  std::vector<Row> rows_of_b(B.rows);
  for (const auto& b : B.entries) rows_of_b[b.row].emplace_back(b.column, b.value);
  std::vector<std::map<std::int64_t, double>> sums(A.rows);
  for (const auto& a : A.entries) {
    for (const auto& [column, value] : rows_of_b[a.column]) {
      const volatile double term = times(a.value, value);  // never fused with the addition
      const auto [sum, is_new] = sums[a.row].emplace(column, term);
      if (!is_new) sum->second = add(sum->second, double{term});
    }
  }
  return from_sums(B.columns, sums);
}

inline Listing reference_sum(double alpha, const Listing& A, double beta, const Listing& B) {
  std::vector<std::map<std::int64_t, double>> sums(A.rows);
  for (const auto& a : A.entries) sums[a.row][a.column] += alpha * a.value;
  for (const auto& b : B.entries) sums[b.row][b.column] += beta * b.value;
  return from_sums(A.columns, sums);
}

inline Listing reference_transpose(Listing A) {
  std::swap(A.rows, A.columns);
  for (auto& entry : A.entries) std::swap(entry.row, entry.column);
  std::ranges::stable_sort(A.entries, {}, &Entry<double>::row);
  return A;
}

inline Listing reference_mask(Listing C, const Listing& mask, bool complemented) {
  std::set<std::pair<std::int64_t, std::int64_t>> stored;
  for (const auto& entry : mask.entries) stored.emplace(entry.row, entry.column);
  std::erase_if(C.entries, [&](const Entry<double>& entry) {
    return stored.contains({entry.row, entry.column}) == complemented;
  });
  return C;
}

}  // namespace Keyfold::test
