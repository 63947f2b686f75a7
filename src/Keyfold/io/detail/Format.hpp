#pragma once

#include <Keyfold/io/detail/HostTasks.hpp>
#include <Keyfold/io/detail/OutputFile.hpp>
#include <Keyfold/io/detail/Values.hpp>
#include <Keyfold/sparse/detail/Allocate.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace Keyfold::detail {

/// More than any number takes in its shortest spelling, with the blank after it.
inline constexpr std::size_t number_bytes = 48;
inline constexpr std::size_t line_bytes = 4 * number_bytes;
/// Enough to pay for a task.
inline constexpr std::size_t entries_per_task = 4096;
/// Enough to feed many threads, and to make them meet seldom, for a few megabytes of text.
inline constexpr std::size_t tasks_per_round = 64;

template <class Matrix>
std::string format_header(const Matrix& A) {
  using Value = typename Matrix::value_type;
  const std::string inexact = is_complex_value<Value> ? "complex" : "real";
  return "%%MatrixMarket matrix coordinate " + (std::integral<Value> ? "integer" : inexact) +
         " general\n" + std::to_string(A.rows()) + " " + std::to_string(A.columns()) + " " +
         std::to_string(A.nnz()) + "\n";
}

/// Writes the shortest text that reads back as `number`, then `separator`, and returns the end.
template <FileValue Number>
char* format_number(char* text, Number number, char separator) {
  if constexpr (is_complex_value<Number>) {
    return format_number(format_number(text, number.real(), ' '), number.imag(), separator);
  } else {
    char* const end = std::to_chars(text, text + number_bytes - 1, number).ptr;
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
  for (std::size_t i = begin; i < end; ++i) {
    while (*row_end <= static_cast<Offset>(i)) ++row_end;
    text = format_number(text, row_end - row_map, ' ');
    text = format_number(text, A.entries()(i) + 1, ' ');
    text = format_number(text, A.values()(i), '\n');
  }
  return {buffer, text};
}

/// Formats a round of entries in parallel and writes them, until all are written.
template <class Matrix>
void write_entries(OutputFile& file, const Matrix& A) {
  const std::size_t nnz = A.nnz();
  constexpr std::size_t entries_per_round = tasks_per_round * entries_per_task;
  const auto buffer =
      allocate<char, Kokkos::HostSpace>(HostExecution(), "Keyfold::write_matrix_market::text",
                                        std::min(nnz, entries_per_round) * line_bytes);
  for (std::size_t first = 0; first < nnz; first += entries_per_round) {
    const std::size_t count = std::min(nnz - first, entries_per_round);
    std::vector<std::string_view> texts(((count - 1) / entries_per_task) + 1);
    run_host_tasks("Keyfold::write_matrix_market::format", texts.size(), [&](std::size_t task) {
      const std::size_t begin = first + (task * entries_per_task);
      texts[task] = format_entries(A, begin, std::min(nnz, begin + entries_per_task),
                                   &buffer((begin - first) * line_bytes));
    });
    for (const std::string_view text : texts) file.write(text);
  }
}

}  // namespace Keyfold::detail
