#pragma once

#include <Keyfold/core/Allocate.hpp>
#include <Keyfold/core/Loops.hpp>
#include <Keyfold/spgemm/Workspace.hpp>
#include <Keyfold/spgemm/detail/team/schedule/Device.hpp>
#include <Keyfold/spgemm/detail/team/wide/WideKernels.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace Keyfold::detail::team {

/// What the engine keeps in each buffer of a Workspace.
enum Buffer : std::uint8_t { row_buffer, wide_row_buffer, wide_table_buffer, mask_buffer };

/// The rows that fit no team's scratch, or that one team would take too long over. The host
/// sorts them into batches whose tables share one block of global memory.
template <class ExecutionSpace, class Matrix>
class WideRows {
  using Index = typename Matrix::index_type;
  using Offset = typename Matrix::offset_type;
  using MemorySpace = typename Matrix::memory_space;
  using Row = WideRow<Index>;
  using NoValues = NoArithmetic<typename Matrix::value_type>;

 public:
  /// Counts the `size` listed rows into the `row_map`. Their tables keep to `budget` if they can.
  WideRows(const ExecutionSpace& exec, const Operands<Index, Offset>& operands,
           const RowTables<Index>& tables, Offset* row_map, std::size_t size, bool sorted,
           std::size_t budget, Workspace<MemorySpace>& workspace)
      : device_(limits_of(exec)),
        operands_(operands),
        tables_(tables),
        row_map_(row_map),
        rows_(size),
        device_rows_(
            reinterpret_cast<Row*>(workspace.reserve(exec, wide_row_buffer, size * sizeof(Row)))) {
    measure_rows(exec, sorted);
    std::erase_if(rows_, [](const Row& row) { return row.bounds.terms == 0; });
    std::ranges::sort(rows_, std::greater{}, [](const Row& row) { return row.bounds.terms; });
    bytes_ = form_batches(exec, std::min(budget, workspace.room_for(wide_table_buffer)));
    memory_ = workspace.reserve(exec, wide_table_buffer, bytes_);
    run(exec, {WideStep::clear, WideStep::mark, WideStep::count}, nullptr, NoValues{});
    download(exec);
  }

  [[nodiscard]] std::span<const Row> rows() const { return rows_; }

  [[nodiscard]] std::int64_t nnz() const {
    std::int64_t sum = 0;
    for (const Row& row : rows_) sum += row.nnz;
    return sum;
  }

  void fill(const ExecutionSpace& exec, Index* entries, const auto& values) const {
    run(exec, {WideStep::clear, WideStep::mark, WideStep::order, WideStep::add}, entries, values);
  }

 private:
  struct Batch {
    std::size_t first;
    int size;
    int teams;
  };

  void measure_rows(const ExecutionSpace& exec, bool sorted) {
    const auto size = static_cast<std::int64_t>(rows_.size());
    Kokkos::parallel_for(
        "Keyfold::spgemm::list_wide_rows", range(exec, size),
        ListWideRows<Index, Offset>{operands_.a, tables_, {operands_.b.columns, 0}, device_rows_});
    const auto teams = static_cast<int>(divide_up<std::int64_t>(4 * device_.teams, size));
    launch_teams("Keyfold::spgemm::measure_wide_rows", exec, size * teams,
                 MeasureWideRows<Index, Offset>{operands_, sorted, device_rows_, teams});
    download(exec);
  }

  void download(const ExecutionSpace& exec) {
    read_back<MemorySpace>(exec, "Keyfold::spgemm::read_wide_rows", rows_.data(), device_rows_,
                           rows_.size());
  }

  /// Picks a row's set of columns, and returns its bytes. Past the `budget`, size counts for more
  /// than speed.
  static std::size_t choose_table(Row& row, std::size_t budget) {
    using Bitmap = ColumnBitmap<Index>;
    using Hashed = TileHashmap<Index>;
    const auto terms = static_cast<std::size_t>(row.bounds.terms);
    const auto words = static_cast<std::size_t>(Bitmap::words_in(row.bounds.span));
    constexpr std::size_t most_terms = std::size_t{1} << 29;
    if (terms > most_terms && words > (std::size_t{1} << 25)) {
      throw std::length_error("Keyfold::spgemm: row " + std::to_string(row.row) +
                              " has over 2^29 terms, in a span of over 2^31 columns");
    }
    const auto hashed_bytes = [&](std::size_t slots) {
      return Hashed::fixed_bytes + (slots * Hashed::place_bytes) + (terms * Hashed::sort_bytes);
    };
    const std::size_t slots =
        hashed_bytes(2 * terms) <= budget ? 2 * terms : terms + divide_up(terms, 4);
    const std::size_t bitmap_bytes = Bitmap::fixed_bytes + (words * Bitmap::place_bytes);
    // Sorting in global memory is slow enough to be worth a bitmap several times larger.
    const bool bitmap =
        terms > most_terms || (words <= wide_words_per_term * terms && words <= most_terms &&
                               bitmap_bytes <= std::max(budget, hashed_bytes(slots)));
    row.slots = bitmap ? 0 : static_cast<int>(slots);
    return bitmap ? bitmap_bytes : hashed_bytes(slots);
  }

  /// Lays out the tables, sends the rows to the device, and returns the bytes of the largest batch.
  std::size_t form_batches(const ExecutionSpace& exec, std::size_t budget) {
    std::size_t largest = 0;
    std::size_t used = 0;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      Row& row = rows_[i];
      const std::size_t bytes = Arena<std::size_t>::bytes_for<std::byte>(choose_table(row, budget));
      const std::int64_t work =
          row.bounds.terms + row.length + static_cast<std::int64_t>(bytes / wide_bytes_per_term);
      row.teams = static_cast<int>(std::bit_floor(static_cast<std::uint64_t>(
          std::clamp<std::int64_t>(work / wide_share, 1, 2 * device_.teams))));
      if (batches_.empty() || used + bytes > std::min(budget, wide_batch_bytes)) {
        batches_.push_back({i, 0, 0});
        used = 0;
      }
      row.table = used;
      used += bytes;
      largest = std::max(largest, used);
      ++batches_.back().size;
      batches_.back().teams = std::max(batches_.back().teams, row.teams);
    }
    Kokkos::deep_copy(exec, borrow<MemorySpace>(device_rows_, rows_.size()),
                      borrow<Kokkos::HostSpace>(rows_.data(), rows_.size()));
    return largest;
  }

  template <class Arithmetic>
  void run(const ExecutionSpace& exec, std::initializer_list<WideStep> steps, Index* entries,
           const Arithmetic& values) const {
    using Kernel = StepWideRows<Index, Offset, Arithmetic>;
    for (const Batch& batch : batches_) {
      for (const WideStep step : steps) {
        const int teams = step == WideStep::order ? 1 : batch.teams;
        launch_teams("Keyfold::spgemm::wide_rows", exec, batch.size * teams,
                     Kernel{.operands = operands_,
                            .tables = tables_,
                            .rows = device_rows_ + batch.first,
                            .memory = {memory_, bytes_},
                            .teams = teams,
                            .step = step,
                            .row_map = row_map_,
                            .entries = entries,
                            .values = values},
                     Kernel::scratch_bytes);
      }
    }
  }

  Device device_;
  Operands<Index, Offset> operands_;
  RowTables<Index> tables_;
  Offset* row_map_;
  std::vector<Row> rows_;
  Row* device_rows_;
  std::vector<Batch> batches_;
  std::size_t bytes_ = 0;
  std::byte* memory_ = nullptr;
};

}  // namespace Keyfold::detail::team
