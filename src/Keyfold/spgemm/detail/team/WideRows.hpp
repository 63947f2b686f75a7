#pragma once

#include <Keyfold/backend/Allocate.hpp>

#include <Keyfold/spgemm/Workspace.hpp>
#include <Keyfold/spgemm/detail/team/Launch.hpp>
#include <Keyfold/spgemm/detail/team/WideKernels.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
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
  struct Context {
    ExecutionSpace exec;
    Device<ExecutionSpace> device;
    Operands<Index, Offset> operands;
    RowTables<Index> tables;
    Offset* row_map;
  };

  /// Counts the `size` listed rows into the row map, and returns their entries.
  std::int64_t count(const Context& context, std::size_t size, bool sorted, std::size_t budget,
                     Workspace<MemorySpace>& workspace) {
    rows_.resize(size);
    device_rows_ = reinterpret_cast<Row*>(
        workspace.reserve(context.exec, wide_row_buffer, size * sizeof(Row)));
    measure(context, sorted);
    std::erase_if(rows_, [](const Row& row) { return row.bounds.products == 0; });
    std::ranges::sort(rows_, std::greater{}, [](const Row& row) { return row.bounds.products; });
    budget = std::min(budget, workspace.room_for(wide_table_buffer));
    memory_ = workspace.reserve(context.exec, wide_table_buffer, form_batches(context, budget));
    run(context, {WideStep::clear, WideStep::mark, WideStep::count}, nullptr, NoValues{});
    download(context.exec);
    std::int64_t nnz = 0;
    for (const Row& row : rows_) {
      nnz += row.nnz;
    }
    return nnz;
  }

  template <class Arithmetic>
  void fill(const Context& context, Index* entries, const Arithmetic& values) const {
    run(context, {WideStep::clear, WideStep::mark, WideStep::order, WideStep::add}, entries,
        values);
  }

 private:
  struct Batch {
    std::size_t first;
    int size;
    int teams;
  };

  void measure(const Context& context, bool sorted) {
    const auto size = static_cast<std::int64_t>(rows_.size());
    Kokkos::parallel_for(
        "Keyfold::spgemm::list_wide_rows", range(context.exec, size),
        ListWideRows<Index, Offset>{
            context.operands.a, context.tables, {context.operands.b.columns, 0}, device_rows_});
    const auto teams = static_cast<int>(divide_up<std::int64_t>(4 * context.device.teams, size));
    launch("Keyfold::spgemm::measure_wide_rows", context.exec, context.device,
           static_cast<int>(size * teams), 0,
           MeasureWideRows<Index, Offset>{context.operands, sorted, device_rows_, teams});
    download(context.exec);
  }

  void download(const ExecutionSpace& exec) {
    read_back<MemorySpace>(exec, "Keyfold::spgemm::read_wide_rows", rows_.data(), device_rows_,
                           rows_.size());
  }

  /// Picks a row's set of columns, and returns its bytes. Past the `budget`, size counts for more
  /// than speed.
  static std::size_t choose_table(Row& row, std::size_t budget) {
    using Bitmap = BitmapColumns<Index>;
    using Hashed = HashedColumns<Index>;
    const auto products = static_cast<std::size_t>(row.bounds.products);
    const auto words = static_cast<std::size_t>(Bitmap::words_in(row.bounds.span));
    constexpr std::size_t most_products = std::size_t{1} << 29;
    if (products > most_products && words > (std::size_t{1} << 25)) {
      throw std::length_error("Keyfold::spgemm: row " + std::to_string(row.row) +
                              " has over 2^29 products, in a span of over 2^31 columns");
    }
    const auto hashed_bytes = [&](std::size_t slots) {
      return Hashed::fixed_bytes + (slots * Hashed::place_bytes) + (products * Hashed::sort_bytes);
    };
    const std::size_t slots =
        hashed_bytes(2 * products) <= budget ? 2 * products : products + divide_up(products, 4);
    const std::size_t bitmap_bytes = Bitmap::fixed_bytes + (words * Bitmap::place_bytes);
    // Sorting in global memory is slow enough to be worth a bitmap several times larger.
    const bool bitmap =
        products > most_products || (words <= 8 * products && words <= most_products &&
                                     bitmap_bytes <= std::max(budget, hashed_bytes(slots)));
    row.slots = bitmap ? 0 : static_cast<int>(slots);
    return bitmap ? bitmap_bytes : hashed_bytes(slots);
  }

  /// Lays out the tables, sends the rows to the device, and returns the bytes of the largest batch.
  std::size_t form_batches(const Context& context, std::size_t budget) {
    std::size_t largest = 0;
    std::size_t used = 0;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      Row& row = rows_[i];
      const std::size_t bytes = Arena<>::bytes_for<std::byte>(choose_table(row, budget));
      const std::int64_t work =
          row.bounds.products + row.length + static_cast<std::int64_t>(bytes / 64);
      row.teams = static_cast<int>(std::bit_floor(static_cast<std::uint64_t>(
          std::clamp<std::int64_t>(work / wide_share, 1, 2 * context.device.teams))));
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
    Kokkos::deep_copy(context.exec, borrow<MemorySpace>(device_rows_, rows_.size()),
                      borrow<Kokkos::HostSpace>(rows_.data(), rows_.size()));
    return largest;
  }

  template <class Arithmetic>
  void run(const Context& context, std::initializer_list<WideStep> steps, Index* entries,
           const Arithmetic& values) const {
    using Kernel = StepWideRows<Index, Offset, Arithmetic>;
    for (const Batch& batch : batches_) {
      for (const WideStep step : steps) {
        const int teams = step == WideStep::order ? 1 : batch.teams;
        launch("Keyfold::spgemm::wide_rows", context.exec, context.device, batch.size * teams,
               Kernel::scratch_bytes,
               Kernel{context.operands, context.tables, device_rows_ + batch.first, memory_, teams,
                      step, context.row_map, entries, values});
      }
    }
  }

  std::vector<Row> rows_;
  std::vector<Batch> batches_;
  Row* device_rows_ = nullptr;
  std::byte* memory_ = nullptr;
};

}  // namespace Keyfold::detail::team
