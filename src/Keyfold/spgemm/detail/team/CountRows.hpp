#pragma once

#include <Keyfold/spgemm/detail/team/BitmapColumns.hpp>
#include <Keyfold/spgemm/detail/team/HashedColumns.hpp>
#include <Keyfold/spgemm/detail/team/RowClasses.hpp>
#include <Keyfold/spgemm/detail/team/RowSteps.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace Keyfold::detail::team {

/// Whether a row's tiles are likely to fit in `bytes`, judged by how B's entries cluster.
template <class Index, class Offset>
KOKKOS_FORCEINLINE_FUNCTION bool tiles_may_fit(const Pattern<Index, Offset>& b,
                                               const Findings& findings, float products,
                                               int bytes) {
  using Hashed = HashedColumns<Index>;
  const float clustering = static_cast<float>(findings.tile_runs) / static_cast<float>(b.nnz);
  // Clustered entries come from meshes, where neighbouring rows share most of their tiles too.
  const float overlap = clustering < 0.6F ? 8.0F : 1.0F;
  const int room = Hashed::most_tiles((bytes - Hashed::fixed_bytes) / Hashed::count_bytes);
  return products * clustering <= overlap * static_cast<float>(room);
}

/// The smallest worker that is likely to count a row of about so many products.
template <class Index, class Offset>
KOKKOS_FORCEINLINE_FUNCTION RowClass class_for_counting(const Pattern<Index, Offset>& b,
                                                        const Findings& findings,
                                                        const Limits& limits,
                                                        std::int64_t products) {
  using Bitmap = BitmapColumns<Index>;
  const auto estimate = static_cast<float>(products);
  if (products <= narrow_products && tiles_may_fit(b, findings, estimate, limits.narrow_bytes())) {
    return RowClass::narrow;
  }
  const bool bitmap_fits = Bitmap::words_in({0, b.columns}) <=
                           static_cast<Index>(limits.group_bytes() / Bitmap::count_bytes);
  if (products <= limits.group_products &&
      (bitmap_fits || tiles_may_fit(b, findings, estimate, limits.group_bytes()))) {
    return RowClass::group;
  }
  return Limits::team_class(products);
}

/// Counts the entries of the listed rows. A row that proves too large for its worker passes to
/// the next larger one of the same team, and from the team to the wide rows.
template <class Index, class Offset>
struct CountRows {
  Operands<Index, Offset> operands;
  RowTables<Index> tables;
  Limits limits;
  Offset* counts;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    const auto turns = Subteams<Team::width>::turns(tables.tally->counters.to_count, team.parts());
    KEYFOLD_DO_NOT_UNROLL
    for (std::int64_t i = team.index(); i < static_cast<std::int64_t>(turns.size());
         i += team.teams()) {
      const Turn<Index> turn = turns[static_cast<Index>(i)];
      std::uint32_t left = 1;
      if (turn.kind < RowClass::team) {
        left = team.sum(count_in_groups(team, turn));
      }
      KEYFOLD_DO_NOT_UNROLL
      for (; left != 0; left &= left - 1) {
        const Index row = tables.listed(turn.kind, turn.first + lowest_bit(left));
        if (!count(team, team.scratch(), row, team_products) && team.rank() == 0) {
          tables.classes[row] = RowClass::wide;
        }
        team.barrier();
      }
    }
  }

 private:
  using Bitmap = BitmapColumns<Index>;
  using Hashed = HashedColumns<Index>;

  /// Returns, on the first lane of each group, a bit for each row of the turn that it has left.
  template <class Team>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint32_t count_in_groups(
      const Team& team, const Turn<Index>& turn) const {
    using Workers = Subteams<Team::width>;
    using lanes = typename Team::lanes;
    const auto row_of = [&](int worker) { return tables.listed(turn.kind, turn.first + worker); };
    const auto memory = team.scratch().piece(team.part(), limits.group_bytes());

    std::uint32_t pending = team.part() < turn.count ? 1U << team.part() : 0;
    if (turn.kind == RowClass::narrow) {
      using Narrow = typename Workers::Narrow;
      const int worker = Workers::narrow_index(team.part());
      const bool active = worker < turn.count;
      const bool done =
          count_narrow(Narrow{}, memory.piece(Narrow::lanes::index(), limits.narrow_bytes()),
                       active, active ? row_of(worker) : 0) ||
          !active;
      lanes::barrier();
      pending = lanes::bit_or(done ? 0U : 1U << worker);
    }
    std::uint32_t left = 0;
    KEYFOLD_DO_NOT_UNROLL
    for (; pending != 0; pending &= pending - 1) {
      const int worker = lowest_bit(pending);
      if (!count(typename Workers::Group{}, memory, row_of(worker), 2 * limits.group_products)) {
        left |= 1U << worker;
      }
    }
    return lanes::rank() == 0 ? left : 0;
  }

  /// Narrow groups move in step, so one with no row, or too long a row, counts an empty one.
  template <class Worker>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool count_narrow(const Worker& worker,
                                                              Arena<int> memory, bool active,
                                                              Index row) const {
    auto whole = active ? whole_row(operands.a, row) : Share<Offset>{};
    const RowShape<Index> shape = measure(worker, whole, false);
    active = active && shape.products <= 2 * narrow_products;
    whole.length = active ? whole.length : 0;
    RowCount sum;
    active = count_hashed(worker, memory, whole, shape, sum) && active;
    store(worker, active, row, shape, sum);
    return active;
  }

  template <class Worker>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool count(const Worker& worker, Arena<int> memory,
                                                       Index row, int most_products) const {
    const Findings& findings = tables.tally->findings;
    const auto whole = whole_row(operands.a, row);
    const RowShape<Index> shape = measure(worker, whole, findings.sorted());
    if (shape.products == 0 || shape.products > most_products) {
      return shape.products == 0;
    }
    const auto share = share_of(worker, whole, shape.products);
    const Index words = Bitmap::words_in(shape.span);
    const int window = memory.left() / Bitmap::count_bytes;
    const bool bitmap_fits =
        words <= static_cast<Index>(window * (Worker::is_team ? most_windows : 1));
    // Clearing and counting a word costs about a quarter of hashing a product.
    const bool bitmap_is_best =
        words <= static_cast<Index>(Kokkos::min(window, 4 * shape.products));
    const bool try_hashing =
        !bitmap_is_best && tiles_may_fit(operands.b, findings, static_cast<float>(shape.products),
                                         bitmap_fits ? memory.left() : 2 * memory.left());
    RowCount sum;
    if (!try_hashing || !count_hashed(worker, memory, share, shape, sum)) {
      if (!bitmap_fits) {
        return false;
      }
      KEYFOLD_DO_NOT_UNROLL
      for (int first = 0; first < static_cast<int>(words); first += window) {
        Arena<int> rest = memory;
        const Bitmap columns(rest, shape.span, first,
                             Kokkos::min(window, static_cast<int>(words) - first));
        mark_row(worker, operands, share, columns);
        columns.count(worker, sum);
      }
    }
    store(worker, true, row, shape, sum);
    return true;
  }

  template <class Worker>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION RowShape<Index> measure(const Worker& worker,
                                                                    const Share<Offset>& whole,
                                                                    bool tight) const {
    const auto mine = RowBounds<Index>::of(operands, whole.begin, whole.length, worker.rank(),
                                           worker.size(), tight);
    RowShape<Index> shape{mine.span, 0, 0};
    shape.products =
        worker.sum(static_cast<int>(Kokkos::min<std::int64_t>(mine.products, team_products + 1)));
    if (tight) {
      shape.span = {worker.min(mine.span.first), worker.max(mine.span.last)};
    }
    return shape;
  }

  template <class Worker>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool count_hashed(const Worker& worker,
                                                              Arena<int> memory,
                                                              const Share<Offset>& share,
                                                              const RowShape<Index>& shape,
                                                              RowCount& sum) const {
    const int room = (memory.left() - Hashed::fixed_bytes) / Hashed::count_bytes;
    const Hashed columns(memory, Kokkos::min(room, 3 * shape.products));
    mark_row(worker, operands, share, columns);
    if (columns.overflowed()) {
      return false;
    }
    columns.count(worker, sum);
    return true;
  }

  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void store(const Worker& worker, bool counted, Index row,
                                         RowShape<Index> shape, const RowCount& sum) const {
    const int nnz = worker.sum(sum.nnz);
    shape.tiles = worker.sum(sum.tiles);
    if (counted && worker.rank() == 0) {
      counts[row] = nnz;
      tables.shapes[row] = shape;
    }
  }
};

}  // namespace Keyfold::detail::team
