#pragma once

#include <cstdint>
#include <utility>

namespace Keyfold {

/// What the banner and the size line of a Matrix Market file declare.
struct MatrixMarketHeader {
  /// How the file lists its entries.
  enum class Format : std::uint8_t {
    coordinate,  ///< each with its row and column
    array        ///< as a dense matrix, column after column
  };

  /// What kind of value each entry has.
  enum class Field : std::uint8_t {
    real,     ///< declared as `real` or `double`
    integer,  ///< declared as `integer` or `unsigned-integer`
    complex,  ///< a real and an imaginary part
    pattern   ///< none; each entry is read as 1
  };

  /// What an entry implies about its mirror image across the diagonal.
  enum class Symmetry : std::uint8_t {
    general,         ///< nothing; the file lists every entry
    symmetric,       ///< it has the same value
    skew_symmetric,  ///< it has the negated value
    hermitian        ///< it has the conjugate value
  };

  /// The most rows that a file may declare beyond its entries. Each row costs memory, and this
  /// bounds what a few bytes of header can ask for.
  static constexpr std::int64_t max_empty_rows = std::int64_t{1} << 28;

  /// What the banner, the file's first line, declares.
  /// @{
  Format format = Format::coordinate;
  Field field = Field::real;
  Symmetry symmetry = Symmetry::general;
  /// @}

  /// The matrix's shape, from the size line.
  /// @{
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  /// @}

  /// The entries that the file lists: one triangle, if it has a symmetry.
  std::int64_t entries = 0;

  /// Whether each entry also stands for one across the diagonal.
  [[nodiscard]] bool is_mirrored() const { return symmetry != Symmetry::general; }

  /// What the offset type of a matrix must hold for the file to be read into it.
  [[nodiscard]] std::uint64_t max_nnz() const {
    return static_cast<std::uint64_t>(entries) * (is_mirrored() ? 2U : 1U);
  }

  /// Whether the entries are enough for a matrix of `count` rows, by max_empty_rows.
  [[nodiscard]] bool supports_rows(std::int64_t count) const {
    return std::cmp_less_equal(count - max_empty_rows, max_nnz());
  }
};

}  // namespace Keyfold
