#pragma once

#include <Keyfold/core/Allocate.hpp>
#include <Keyfold/core/sort/GroupByKey.hpp>
#include <Keyfold/io/MatrixMarketError.hpp>
#include <Keyfold/io/MatrixMarketHeader.hpp>
#include <Keyfold/io/detail/HostTasks.hpp>
#include <Keyfold/io/detail/Values.hpp>
#include <Keyfold/io/detail/read/ParseHeader.hpp>
#include <Keyfold/io/detail/read/Triplets.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <utility>

namespace Keyfold::detail {

/// Turns triplets into sorted rows. Entries that repeat are summed in the order of the file, so
/// the result does not depend on the number of threads.
template <class Matrix>
class Assembler {
 public:
  Assembler(std::filesystem::path path, const MatrixMarketHeader& header, Triplets<Matrix> triplets)
      : path_(std::move(path)), header_(header), triplets_(std::move(triplets)) {}

  Matrix assemble() {
    const std::size_t rows = header_.rows;
    groups_ =
        group_by_key<Offset>(HostExecution(), typename Matrix::entries_type(triplets_.rows), rows);
    HostExecution().fence("Keyfold::read_matrix_market::group");
    triplets_.rows = {};

    row_map_ = make_array<Offset>("Keyfold::read_matrix_market::row_map", rows + 1);
    row_map_(0) = 0;
    for_each_row("Keyfold::read_matrix_market::sort",
                 [this](std::size_t row) { row_map_(row + 1) = sort_and_count(row); });
    std::partial_sum(row_map_.data(), row_map_.data() + rows + 1, row_map_.data());

    entries_ = make_array<Index>("Keyfold::read_matrix_market::entries", row_map_(rows));
    values_ = make_array<Value>("Keyfold::read_matrix_market::values", row_map_(rows));
    for_each_row("Keyfold::read_matrix_market::fill", [this](std::size_t row) { fill(row); });
    return Matrix(header_.rows, header_.columns, row_map_, entries_, values_);
  }

 private:
  using Index = typename Matrix::index_type;
  using Offset = typename Matrix::offset_type;
  using Value = typename Matrix::value_type;
  template <class T>
  using Array = Kokkos::View<T*, Kokkos::HostSpace>;

  static constexpr Index no_column = Triplets<Matrix>::no_column;
  /// Rows differ in length, so each thread takes many small turns.
  static constexpr std::size_t tasks_per_thread = 32;

  template <class T>
  static Array<T> make_array(const char* label, std::size_t size) {
    return allocate<T, Kokkos::HostSpace>(HostExecution(), label, size);
  }

  template <class Visit>
  void for_each_row(const char* label, const Visit& visit) const {
    const std::size_t rows = header_.rows;
    const std::size_t tasks = tasks_per_thread * HostExecution().concurrency();
    const std::size_t share = (rows / tasks) + 1;
    run_host_tasks(label, tasks, [&](std::size_t task) {
      const std::size_t end = std::min(rows, (task + 1) * share);
      for (std::size_t row = task * share; row < end; ++row) visit(row);
    });
  }

  [[nodiscard]] std::span<Offset> origins_of(std::size_t row) const {
    return {groups_.origins.data() + groups_.starts(row),
            groups_.origins.data() + groups_.starts(row + 1)};
  }

  /// Sorts the origins of a row, unless they are in order as in most files, and counts its columns.
  [[nodiscard]] Offset sort_and_count(std::size_t row) const {
    const std::span<Offset> origins = origins_of(row);
    if (const std::optional<Offset> count = count_if_sorted(origins)) return *count;
    std::ranges::sort(origins, {}, [this](Offset origin) {
      return std::pair(triplets_.columns(origin), origin);
    });
    return count_if_sorted(origins).value_or(0);
  }

  [[nodiscard]] std::optional<Offset> count_if_sorted(std::span<const Offset> origins) const {
    Offset count = 0;
    Index last = no_column;
    for (const Offset origin : origins) {
      const Index column = triplets_.columns(origin);
      if (column == no_column || column == last) continue;
      if (count > 0 && column < last) return std::nullopt;
      last = column;
      ++count;
    }
    return count;
  }

  void fill(std::size_t row) const {
    Offset end = row_map_(row);
    Index last = no_column;
    for (const Offset origin : origins_of(row)) {
      const Index column = triplets_.columns(origin);
      if (column == no_column) continue;
      if (column != last) {
        entries_(end) = last = column;
        values_(end++) = triplets_.values(origin);
      } else if (!checked_add(values_(end - 1), triplets_.values(origin),
                              rounding_of(header_.field))) {
        throw MatrixMarketError(path_, "the sum of the entries at row " + std::to_string(row + 1) +
                                           ", column " + std::to_string(column + 1) +
                                           " does not fit the value type");
      }
    }
  }

  std::filesystem::path path_;
  MatrixMarketHeader header_;
  Triplets<Matrix> triplets_;
  KeyPositions<Offset, Kokkos::HostSpace> groups_;
  Array<Offset> row_map_;
  Array<Index> entries_;
  Array<Value> values_;
};

}  // namespace Keyfold::detail
