#pragma once

#include <Keyfold/sparse/pattern/HostParts.hpp>
#include <Keyfold/sparse/pattern/Inspect.hpp>
#include <Keyfold/spgemm/Workspace.hpp>
#include <Keyfold/spgemm/detail/engine/Bytes.hpp>
#include <Keyfold/spgemm/detail/engine/Operands.hpp>
#include <Keyfold/spgemm/detail/front/Checks.hpp>
#include <Keyfold/spgemm/detail/host/analysis/DescribeB.hpp>
#include <Keyfold/spgemm/detail/host/analysis/RowAnalysis.hpp>
#include <Keyfold/spgemm/detail/host/analysis/SampleRowLengths.hpp>
#include <Keyfold/spgemm/detail/host/analysis/WeighRows.hpp>
#include <Keyfold/spgemm/detail/host/schedule/CutTasks.hpp>
#include <Keyfold/spgemm/detail/host/schedule/TaskScheduler.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

namespace Keyfold::detail::host {

/// The buffers of the Workspace, in the order in which their sizes become known.
enum Buffer : std::uint8_t { row_buffer, task_buffer, scratch_buffer, second_scratch_buffer };

enum class Repeats : bool { ignored, sought };

/// All that comes before the first term: the operands are checked, the rows weighed and cut
/// into tasks, and B described. The arrays are in the workspace.
template <class ExecutionSpace, SparseMatrix Matrix>
class Preparation {
  using Index = typename Matrix::index_type;
  using Offset = typename Matrix::offset_type;
  using Memory = Workspace<typename Matrix::memory_space>;

 public:
  RowAnalysis<Index, Offset> analysis;
  TaskScheduler scheduler;
  Kokkos::View<Offset*, typename Matrix::memory_space> row_map;  ///< C's, yet to be written
  Totals totals;

  /// `mask` is NoMask, or MaskHits, which gets its arrays. With a mask, B has no tiles, and
  /// repeated rows are not sought.
  template <class Mask>
  Preparation(const ExecutionSpace& exec, const Matrix& A, const Matrix& B, Mask& mask,
              Memory& workspace, std::int64_t threads, Repeats repeats = Repeats::sought) {
    const PatternStats stats = check_operands(exec, A, B);
    analysis.factors =
        sample_row_lengths<Index, Offset>({pattern_of(A), pattern_of(B)}, stats.sorted());
    weigh_rows(exec, mask, workspace, threads);
    Descriptions wanted;
    const std::size_t room = workspace.room_for(task_buffer) / description_fraction;
    if constexpr (is_mask<Mask>) {
      wanted.order = !mask.complemented && wants_order(room);
    } else {
      wanted = choose_tiles(exec, stats, std::min(room, product_bytes(A, B, 0) / tile_fraction));
      wanted.repeated_rows = repeats == Repeats::sought && wants_repeated_rows(room);
    }
    describe_and_cut(exec, wanted, workspace, threads);
    row_map = allocate<Offset, typename Matrix::memory_space>(exec, "Keyfold::spgemm::row_map",
                                                              extents_of(A).rows + 1);
    analysis.row_map = row_map.data();
  }

 private:
  using Shape = typename RepeatedRows<Index, Offset>::Shape;

  struct Descriptions {
    std::size_t pattern_tiles = 0;
    std::size_t value_tiles = 0;
    bool repeated_rows = false;
    bool order = false;
  };

  template <class Mask>
  void weigh_rows(const ExecutionSpace& exec, [[maybe_unused]] Mask& mask, Memory& workspace,
                  std::int64_t threads) {
    const auto& a = analysis.factors.a;
    const std::size_t count =
        std::max(part_count(a, threads), part_count(analysis.factors.b, threads));
    Totals* parts = nullptr;
    lay_out(exec, workspace, row_buffer, [&](HostArena& arena) {
      parts = arena.take<Totals>(count);
      analysis.terms = arena.take<std::uint32_t>(a.rows);
      analysis.periods = arena.take<Period>(a.rows);
      if constexpr (is_mask<Mask>) mask.lay_out(arena);
    });
    parts_ = {parts, count};
    for_each_part(exec, "Keyfold::spgemm::weigh_rows", WeighRows<Index, Offset>{analysis, parts_});
    totals = sum_of(parts_);
  }

  /// A mask searches long rows of B, which takes them in order.
  [[nodiscard]] bool wants_order(std::size_t room) const {
    const auto& b = analysis.factors.b;
    if (analysis.factors.b_is_sorted || std::cmp_greater(b.nnz, room / sizeof(Offset)))
      return false;
    std::int64_t entries = 0;
    for (Index k = 0; k < b.rows; ++k) {
      entries += std::cmp_greater(b.length(k), most_unordered_length) ? b.length(k) : 0;
    }
    return entries > 0 && totals.terms / least_ordered_uses >= entries;
  }

  [[nodiscard]] bool wants_repeated_rows(std::size_t room) const {
    const auto& a = analysis.factors.a;
    const auto& b = analysis.factors.b;
    return std::in_range<std::int64_t>(b.columns) && std::cmp_less(b.rows, room / sizeof(Shape)) &&
           std::cmp_greater(totals.terms / least_repeated_terms, std::max(a.rows, b.rows)) &&
           may_repeat();
  }

  /// Whether enough of a sample of the rows have as many terms as rows a period or two on.
  [[nodiscard]] bool may_repeat() const {
    const std::size_t rows = analysis.factors.a.rows;
    const std::size_t step = (rows / repeat_samples) | 1U;
    std::int64_t sampled = 0;
    std::int64_t repeated = 0;
    for (std::size_t i = 0; i < rows; i += step) {
      const std::uint32_t* terms = analysis.terms + i;
      bool repeats = false;
      for (std::size_t period = 1; period <= most_period && i + (2 * period) < rows; ++period) {
        repeats |= terms[0] == terms[period] && terms[0] == terms[2 * period];
      }
      sampled += terms[0];
      repeated += repeats ? terms[0] : 0;
    }
    return repeated * repeat_rarity >= sampled;
  }

  /// How many tiles of each kind to make room for: none if they would not pay, or not fit.
  [[nodiscard]] Descriptions choose_tiles(const ExecutionSpace& exec, const PatternStats& stats,
                                          std::size_t room) const {
    const auto& b = analysis.factors.b;
    const auto nnz = static_cast<std::int64_t>(b.nnz);
    if (!stats.sorted() || !std::in_range<std::uint32_t>(b.columns) ||
        totals.terms / least_tile_uses < nnz || nnz <= least_pattern_tile_fill * stats.tile_runs) {
      return {};
    }
    for_each_part(exec, "Keyfold::spgemm::measure_tiles", MeasureTiles<Index, Offset>{b, parts_});
    const Totals all = sum_of(parts_);
    const std::size_t pattern_bytes = PatternTiles<Index, Offset>::bytes(b.rows, all.pattern_tiles);
    const std::size_t value_bytes = ValueTiles<Index, Offset>::bytes(b.rows, all.value_tiles);
    if (pattern_bytes > room) return {};
    const bool summed = cpu::has_tile_vectors && cpu::TileItem<typename Matrix::value_type> &&
                        pattern_bytes + value_bytes <= room &&
                        std::cmp_greater_equal(nnz / least_value_tile_fill, all.value_tiles);
    return {all.pattern_tiles, summed ? all.value_tiles : 0};
  }

  void describe_and_cut(const ExecutionSpace& exec, const Descriptions& wanted, Memory& workspace,
                        std::int64_t threads) {
    const std::size_t b_rows = analysis.factors.b.rows;
    const std::int64_t share =
        threads == 1 ? totals.weight + 1
                     : std::max(totals.weight / (tasks_per_thread * threads), least_task_weight);
    const std::size_t count = (totals.weight / share) + 1;
    Task* first = nullptr;
    lay_out(exec, workspace, task_buffer, [&](HostArena& arena) {
      first = arena.take<Task>(count);
      scheduler.claims = arena.take<std::atomic<Claim>>(count);
      if (wanted.repeated_rows) analysis.repeated_rows = {arena.take<Shape>(b_rows)};
      if (wanted.order) analysis.factors.by_column = arena.take<Offset>(analysis.factors.b.nnz);
      analysis.pattern_tiles.lay_out(arena, b_rows, wanted.pattern_tiles);
      analysis.value_tiles.lay_out(arena, b_rows, wanted.value_tiles);
    });
    if (wanted.repeated_rows || wanted.order || wanted.pattern_tiles > 0) {
      for_each_part(exec, "Keyfold::spgemm::describe_b",
                    DescribeB<Index, Offset>{analysis, parts_});
    }

    std::uninitialized_value_construct_n(first, count);
    std::uninitialized_value_construct_n(scheduler.claims, count);
    scheduler.tasks = {first, count};
    scheduler.tasks.back().last = analysis.factors.a.rows;
    if (count > 1) {
      for_each_part(exec, "Keyfold::spgemm::cut_tasks",
                    CutTasks<Index, Offset>{.analysis = analysis,
                                            .parts = parts_,
                                            .tasks = first,
                                            .share = share,
                                            .threads = threads});
    }
  }

  template <class Functor>
  void for_each_part(const ExecutionSpace& exec, const char* label, const Functor& functor) const {
    launch_or_call(exec, label, std::ssize(parts_), functor);
  }

  std::span<Totals> parts_;
};

}  // namespace Keyfold::detail::host
