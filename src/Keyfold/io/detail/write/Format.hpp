#pragma once

#include <Keyfold/backend/Bits.hpp>
#include <Keyfold/io/detail/Decimal.hpp>
#include <Keyfold/io/detail/HostTasks.hpp>
#include <Keyfold/io/detail/Values.hpp>
#include <Keyfold/io/detail/write/OutputFile.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace Keyfold::detail {

/// More than any number takes, with the blank after it.
inline constexpr std::size_t number_bytes = 48;
inline constexpr std::size_t line_bytes = 4 * number_bytes;
/// Enough to pay for a task, for a call to write, and for starting to compress afresh.
inline constexpr std::size_t entries_per_task = 16384;
/// For each thread: enough that they meet seldom, for a few megabytes of text.
inline constexpr std::size_t tasks_per_round = 8;

template <class Matrix>
std::string format_header(const Matrix& A) {
  using Value = typename Matrix::value_type;
  const std::string inexact = is_complex_value<Value> ? "complex" : "real";
  return "%%MatrixMarket matrix coordinate " + (std::integral<Value> ? "integer" : inexact) +
         " general\n" + std::to_string(A.rows()) + " " + std::to_string(A.columns()) + " " +
         std::to_string(A.nnz()) + "\n";
}

/// Writes text that reads back as `number`, then `separator`, and returns the end.
template <FileValue Number>
char* format_number(char* text, Number number, char separator) {
  if constexpr (is_complex_value<Number>) {
    return format_number(format_number(text, number.real(), ' '), number.imag(), separator);
  } else {
    if constexpr (std::floating_point<Number>) {
      // The products of patterns are small whole numbers, whose spelling is found much faster.
      constexpr Number least_with_exponent = 100'000;
      if (number >= 1 && number < least_with_exponent &&
          number == static_cast<Number>(static_cast<int>(number))) {
        return format_number(text, static_cast<int>(number), separator);
      }
    }
    char* const end = spell(text, number_bytes - 1, number);
    *end = separator;
    return end + 1;
  }
}

/// Formats the entries of `A` from `begin` up to `end` into `buffer`, and returns their lines.
template <class Matrix>
std::string_view format_entries(const Matrix& A, std::size_t begin, std::size_t end, char* buffer) {
  using Offset = typename Matrix::offset_type;
  const Offset* const row_map = A.row_map().data();
  // The offset that ends a row has the number that the file gives the row.
  const Offset* row_end = std::upper_bound(row_map, row_map + A.rows(), static_cast<Offset>(begin));
  char* text = buffer;
  for (std::size_t i = begin; i < end;) {
    while (*row_end <= static_cast<Offset>(i)) ++row_end;
    std::array<char, number_bytes> row{};
    const auto row_bytes = format_number(row.data(), row_end - row_map, ' ') - row.data();
    for (const std::size_t stop = std::min<std::size_t>(end, *row_end); i < stop; ++i) {
      std::memcpy(text, row.data(), row.size());
      text = format_number(text + row_bytes, A.entries()(i) + 1, ' ');
      text = format_number(text, A.values()(i), '\n');
    }
  }
  return {buffer, text};
}

/// Formats rounds of entries in parallel. One task of each round writes the round before.
template <class Matrix>
void write_entries(OutputFile& file, const Matrix& A) {
  const std::size_t nnz = A.nnz();
  const std::size_t round = tasks_per_round * HostExecution().concurrency() * entries_per_task;
  // Most of it is never touched, and so should not come in huge pages.
  const auto buffer = std::make_unique_for_overwrite<char[]>(std::min(nnz, 2 * round) * line_bytes);
  std::vector<OutputFile::Piece> ready;
  for (std::size_t first = 0; first < nnz || !ready.empty(); first += round) {
    const std::size_t count = first < nnz ? std::min(nnz - first, round) : 0;
    std::vector<OutputFile::Piece> next(divide_up(count, entries_per_task));
    run_host_tasks("Keyfold::write_matrix_market::format", next.size() + 1, [&](std::size_t task) {
      if (task == 0) {
        for (const OutputFile::Piece& piece : ready) file.write(piece);
        return;
      }
      const std::size_t begin = first + ((task - 1) * entries_per_task);
      next[task - 1] =
          file.prepare(format_entries(A, begin, std::min(nnz, begin + entries_per_task),
                                      &buffer[begin % (2 * round) * line_bytes]));
    });
    ready = std::move(next);
  }
}

}  // namespace Keyfold::detail
