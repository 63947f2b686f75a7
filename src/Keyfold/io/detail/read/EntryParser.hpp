#pragma once

#include <Keyfold/io/MatrixMarketHeader.hpp>
#include <Keyfold/io/detail/Values.hpp>
#include <Keyfold/io/detail/read/LineCursor.hpp>
#include <Keyfold/io/detail/read/ParseHeader.hpp>
#include <Keyfold/io/detail/read/ParseNumber.hpp>
#include <Keyfold/io/detail/read/Triplets.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>

namespace Keyfold::detail {

/// The first lines with an entry below and above the diagonal.
struct Triangles {
  static constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();
  std::int64_t below = never;
  std::int64_t above = never;

  void join(const Triangles& other) {
    below = std::min(below, other.below);
    above = std::min(above, other.above);
  }
};

/// Parses a run of lines into triplets, starting at any entry of the file.
template <class Matrix>
class EntryParser {
 public:
  EntryParser(const MatrixMarketHeader& header, const Triplets<Matrix>& triplets, LineCursor cursor,
              std::int64_t first_entry)
      : header_(header), triplets_(&triplets), cursor_(cursor), entry_(first_entry) {
    if (header_.format == Format::array && entry_ < header_.entries) seek_in_array();
  }

  /// Tells which triangles the lines used, if the file has a symmetry.
  Triangles parse_lines() {
    while (!cursor_.at_end()) {
      if (cursor_.has_word()) {
        parse_entry();
      } else {
        cursor_.skip_line();
      }
    }
    return triangles_;
  }

 private:
  using Index = typename Matrix::index_type;
  using Value = typename Matrix::value_type;

  void parse_entry() {
    if (entry_ >= header_.entries) {
      cursor_.refuse("more entries follow the " + std::to_string(header_.entries) +
                     " that the size line declares, beginning with " + quote(cursor_.word()));
    }
    if (header_.format == Format::coordinate) {
      row_ = parse_index("the row", header_.rows);
      column_ = parse_index("the column", header_.columns);
    }
    store(parse_value());
    cursor_.finish_line("the entry");
    ++entry_;
    if (header_.format == Format::array && ++row_ == header_.rows) row_ = first_row(++column_);
  }

  std::int64_t parse_index(const char* what, std::int64_t count) {
    const auto index = parse_number<std::int64_t>(cursor_, what);
    if (index < 1 || index > count) refuse_index(what, index, count);
    return index - 1;
  }

  [[noreturn]] void refuse_index(const char* what, std::int64_t index, std::int64_t count) const {
    cursor_.refuse(std::string(what) + ", " + std::to_string(index) + ", is not between 1 and " +
                   std::to_string(count) + (index == 0 ? "; Matrix Market counts from 1" : ""));
  }

  Value parse_value() {
    if (header_.field == Field::pattern) return Value(1);
    if constexpr (is_complex_value<Value>) {
      using Real = typename Value::value_type;
      const auto real = parse_number<Real>(cursor_, "the value", rounding_of(header_.field));
      if (header_.field != Field::complex) return Value(real);
      return Value(real, parse_number<Real>(cursor_, "the imaginary part"));
    } else {
      return parse_number<Value>(cursor_, "the value", rounding_of(header_.field));
    }
  }

  void store(Value value) {
    const auto i = static_cast<Index>(row_);
    const auto j = static_cast<Index>(column_);
    if (!header_.is_mirrored()) {
      triplets_->set(entry_, i, j, value);
      return;
    }
    triplets_->set(2 * entry_, i, j, value);
    triplets_->set((2 * entry_) + 1, j, i == j ? Triplets<Matrix>::no_column : i, mirror(value));
    if (i > j) triangles_.below = std::min(triangles_.below, cursor_.line());
    if (i < j) triangles_.above = std::min(triangles_.above, cursor_.line());
  }

  [[nodiscard]] Value mirror(Value value) const {
    if constexpr (is_complex_value<Value>) {
      if (header_.symmetry == Symmetry::hermitian) return Kokkos::conj(value);
    }
    if (header_.symmetry != Symmetry::skew_symmetric) return value;
    if (row_ == column_ && value != Value(0)) {
      cursor_.refuse("a skew-symmetric matrix has only zeros on its diagonal");
    }
    if (!has_negative(value)) {
      cursor_.refuse("the negative of the value does not fit " + describe_type<Value>());
    }
    return static_cast<Value>(Value(0) - value);
  }

  /// An array lists each column in turn, from this row down.
  [[nodiscard]] std::int64_t first_row(std::int64_t column) const {
    if (!header_.is_mirrored()) return 0;
    return header_.symmetry == Symmetry::skew_symmetric ? column + 1 : column;
  }

  void seek_in_array() {
    column_ = header_.is_mirrored() ? 0 : entry_ / header_.rows;
    row_ = first_row(column_) + entry_ - (column_ * header_.rows);
    while (row_ >= header_.rows) row_ += first_row(++column_) - header_.rows;
  }

  MatrixMarketHeader header_;
  const Triplets<Matrix>* triplets_;
  LineCursor cursor_;
  std::int64_t entry_;
  std::int64_t row_ = 0;
  std::int64_t column_ = 0;
  Triangles triangles_;
};

}  // namespace Keyfold::detail
