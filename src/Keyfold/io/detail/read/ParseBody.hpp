#pragma once

#include <Keyfold/io/MatrixMarketError.hpp>
#include <Keyfold/io/MatrixMarketHeader.hpp>
#include <Keyfold/io/detail/HostTasks.hpp>
#include <Keyfold/io/detail/read/EntryParser.hpp>
#include <Keyfold/io/detail/read/LineCursor.hpp>
#include <Keyfold/io/detail/read/LineReader.hpp>
#include <Keyfold/io/detail/read/Triplets.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace Keyfold::detail {

/// The lines that one task parses.
struct Chunk {
  /// Enough text to pay for a task, and little enough that a block keeps many threads busy.
  static constexpr std::size_t bytes = 32U << 10U;

  std::string_view text;
  std::int64_t lines = 0;
  std::int64_t entries = 0;
  std::int64_t first_line = 0;
  std::int64_t first_entry = 0;
  Triangles triangles{};
};

/// Splits the next lines of `file` and counts what is in each piece, so that every task will know
/// where its entries go and which line it is on.
inline std::vector<Chunk> take_chunks(LineReader& file, std::int64_t first_entry) {
  std::vector<Chunk> chunks;
  for (std::string_view text = file.peek(); !text.empty();) {
    const std::size_t size = text.find('\n', std::min(Chunk::bytes, text.size()) - 1) + 1;
    chunks.push_back({.text = text.substr(0, size)});
    text.remove_prefix(size);
  }
  run_host_tasks("Keyfold::read_matrix_market::count", chunks.size(), [&](std::size_t i) {
    LineCursor cursor(file.path(), 0, chunks[i].text);
    std::int64_t entries = 0;
    for (; !cursor.at_end(); cursor.skip_line()) entries += cursor.has_word() ? 1 : 0;
    chunks[i].lines = cursor.line();
    chunks[i].entries = entries;
  });
  for (Chunk& chunk : chunks) {
    chunk.first_line = file.line();
    chunk.first_entry = first_entry;
    file.consume(chunk.text.size(), chunk.lines);
    first_entry += chunk.entries;
  }
  return chunks;
}

/// Mirroring a file that lists both triangles would double its values without a word.
inline void require_one_triangle(const LineReader& file, const Triangles& triangles) {
  const auto [first, second] = std::minmax(triangles.below, triangles.above);
  if (second == Triangles::never) return;
  throw MatrixMarketError(file.path(), second,
                          "this entry and that of line " + std::to_string(first) +
                              " are on opposite sides of the diagonal; list one triangle, or "
                              "declare the matrix general");
}

/// Consumes the entries of `file`, telling `progress` how many it has after each block.
template <class Matrix>
Triplets<Matrix> parse_body(LineReader& file, const MatrixMarketHeader& header,
                            const std::function<void(std::int64_t)>& progress) {
  Triplets<Matrix> triplets;
  Triangles triangles;
  MatrixMarketHeader seen = header;
  seen.entries = 0;
  while (!file.peek().empty()) {
    std::vector<Chunk> chunks = take_chunks(file, seen.entries);
    seen.entries = chunks.back().first_entry + chunks.back().entries;
    triplets.reserve(seen.max_nnz(), header.max_nnz());
    run_host_tasks("Keyfold::read_matrix_market::parse", chunks.size(), [&](std::size_t i) {
      Chunk& chunk = chunks[i];
      const LineCursor cursor(file.path(), chunk.first_line, chunk.text);
      chunk.triangles = EntryParser(header, triplets, cursor, chunk.first_entry).parse_lines();
    });
    for (const Chunk& chunk : chunks) triangles.join(chunk.triangles);
    require_one_triangle(file, triangles);
    if (progress) progress(seen.entries);
  }
  if (seen.entries < header.entries) {
    throw MatrixMarketError(file.path(), file.line() - 1,
                            "the file ends after " + std::to_string(seen.entries) + " of the " +
                                std::to_string(header.entries) + " entries that it declares");
  }
  return triplets;
}

}  // namespace Keyfold::detail
