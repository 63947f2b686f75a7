#pragma once

#include <Keyfold/io/MatrixMarketError.hpp>
#include <Keyfold/io/MatrixMarketHeader.hpp>
#include <Keyfold/io/detail/read/LineCursor.hpp>
#include <Keyfold/io/detail/read/LineReader.hpp>
#include <Keyfold/io/detail/read/ParseNumber.hpp>

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <string>
#include <string_view>
#include <utility>

namespace Keyfold::detail {

using Format = MatrixMarketHeader::Format;
using Field = MatrixMarketHeader::Field;
using Symmetry = MatrixMarketHeader::Symmetry;

inline Rounding rounding_of(Field field) {
  return field == Field::integer || field == Field::pattern ? Rounding::refused : Rounding::allowed;
}

inline std::string lower_case(std::string_view word) {
  std::string text(word);
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return text;
}

/// Takes the next line, without the byte-order mark that may open it.
inline LineCursor take_line(LineReader& file, const char* expected) {
  const std::int64_t number = file.line();
  std::string_view line = file.peek();
  if (line.empty()) {
    throw MatrixMarketError(file.path(), number, std::string("the file ends before ") + expected);
  }
  line = line.substr(0, line.find('\n') + 1);
  file.consume(line.size(), 1);
  if (line.find('\r') < line.find_last_not_of(" \t\r\n") + 1) {
    throw MatrixMarketError(file.path(), number, lone_return);
  }
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  return {file.path(), number, line};
}

template <class Choice>
Choice parse_choice(LineCursor& banner, const std::string& what,
                    std::initializer_list<std::pair<std::string_view, Choice>> choices) {
  const std::string_view word = banner.word();
  std::string names;
  for (const auto& [name, choice] : choices) {
    if (lower_case(word) == name) return choice;
    names.append(names.empty() ? "" : ", ").append(name);
  }
  banner.refuse("the banner's " + what + " is " + (word.empty() ? "missing" : quote(word)) +
                "; expected: " + names);
}

inline MatrixMarketHeader parse_banner(LineReader& file) {
  LineCursor banner = take_line(file, "the %%MatrixMarket banner");
  std::string_view first = banner.word();
  while (first.empty()) {
    banner = take_line(file, "the %%MatrixMarket banner");
    first = banner.word();
  }
  if (lower_case(first) != "%%matrixmarket" && lower_case(first) != "%matrixmarket") {
    banner.refuse("expected the %%MatrixMarket banner, found " + quote(first));
  }
  parse_choice<bool>(banner, "object", {{"matrix", true}});

  MatrixMarketHeader header;
  header.format = parse_choice<Format>(
      banner, "format", {{"coordinate", Format::coordinate}, {"array", Format::array}});
  header.field = parse_choice<Field>(banner, "field",
                                     {{"real", Field::real},
                                      {"double", Field::real},
                                      {"integer", Field::integer},
                                      {"unsigned-integer", Field::integer},
                                      {"complex", Field::complex},
                                      {"pattern", Field::pattern}});
  header.symmetry = parse_choice<Symmetry>(banner, "symmetry",
                                           {{"general", Symmetry::general},
                                            {"symmetric", Symmetry::symmetric},
                                            {"skew-symmetric", Symmetry::skew_symmetric},
                                            {"hermitian", Symmetry::hermitian}});
  if (header.field == Field::pattern &&
      (header.format == Format::array || header.symmetry == Symmetry::skew_symmetric)) {
    banner.refuse("a pattern has no values, so it can be neither an array nor skew-symmetric");
  }
  banner.finish_line("the banner");
  return header;
}

inline std::int64_t parse_count(LineCursor& sizes, const char* what) {
  const auto count = parse_number<std::int64_t>(sizes, what);
  if (count < 0) sizes.refuse(std::string(what) + ", " + std::to_string(count) + ", is negative");
  return count;
}

inline std::int64_t count_array_entries(const MatrixMarketHeader& header, const LineCursor& sizes) {
  if (header.rows > 0 && header.columns > std::numeric_limits<std::int64_t>::max() / header.rows) {
    sizes.refuse("the array has more entries than a 64-bit integer counts");
  }
  const std::int64_t all = header.rows * header.columns;
  if (!header.is_mirrored()) return all;
  const std::int64_t below = (all - header.rows) / 2;
  return header.symmetry == Symmetry::skew_symmetric ? below : below + header.rows;
}

/// Consumes the file up to and including its size line.
inline MatrixMarketHeader parse_header(LineReader& file) {
  MatrixMarketHeader header = parse_banner(file);
  LineCursor sizes = take_line(file, "the size line");
  while (!sizes.has_word()) sizes = take_line(file, "the size line");

  header.rows = parse_count(sizes, "the number of rows");
  header.columns = parse_count(sizes, "the number of columns");
  if (header.is_mirrored() && header.rows != header.columns) {
    sizes.refuse("a matrix with a symmetry is square, but this one is " +
                 std::to_string(header.rows) + " by " + std::to_string(header.columns));
  }
  header.entries = header.format == Format::array ? count_array_entries(header, sizes)
                                                  : parse_count(sizes, "the number of entries");
  if (!header.supports_rows(header.rows)) {
    sizes.refuse("the rows outnumber the entries by more than " +
                 std::to_string(MatrixMarketHeader::max_empty_rows) + ", which is the limit");
  }
  sizes.finish_line("the sizes");
  return header;
}

}  // namespace Keyfold::detail
