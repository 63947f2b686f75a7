#pragma once

#include <Keyfold/spgemm/detail/team/BitmapColumns.hpp>
#include <Keyfold/spgemm/detail/team/HashedColumns.hpp>
#include <Keyfold/spgemm/detail/team/RowClasses.hpp>
#include <Keyfold/spgemm/detail/team/RowSteps.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace Keyfold::detail::team {

/// How a counted row fits into a worker's scratch.
template <class Index, class Value>
struct Fit {
  using Bitmap = BitmapColumns<Index>;
  using Hashed = HashedColumns<Index>;

  RowShape<Index> shape;
  int nnz;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index words() const {
    return Bitmap::words_in(shape.span);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int sums_bytes() const {
    return nnz * int{sizeof(Value)};
  }

  /// The slots that `bytes` leave for a hashmap, beside the sort and, if `staged`, the sums.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int slots(int bytes, bool staged) const {
    const int beside = Kokkos::max(shape.tiles * Hashed::sort_bytes, staged ? sums_bytes() : 0);
    return (bytes - Hashed::fixed_bytes - beside) / Hashed::place_bytes;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool hashmap_fits(int bytes, bool staged) const {
    return slots(bytes, staged) >= Hashed::least_slots(shape.tiles);
  }

  /// The words that `bytes` leave for a bitmap, beside the sums if `staged`.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int window(int bytes, bool staged) const {
    return Kokkos::max(bytes - Bitmap::fixed_bytes - (staged ? sums_bytes() : 0), 0) /
           Bitmap::place_bytes;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool bitmap_fits(int bytes, bool staged,
                                                             int windows = 1) const {
    return words() <= static_cast<Index>(window(bytes, staged) * windows);
  }

  /// A word costs about as much as hashing a product twice, or a fifth of sorting a tile.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool bitmap_is_faster() const {
    return words() <= static_cast<Index>(shape.products + (5 * shape.tiles));
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION RowClass smallest_class(const Limits& limits) const {
    if (shape.products <= narrow_products && shape.tiles <= narrow_tiles &&
        hashmap_fits(limits.narrow_bytes(), true)) {
      return RowClass::narrow;
    }
    if (shape.products <= limits.group_products &&
        (hashmap_fits(limits.group_bytes(), true) || bitmap_fits(limits.group_bytes(), true))) {
      return RowClass::group;
    }
    if (nnz <= team_nnz && (hashmap_fits(limits.team_bytes, false) ||
                            bitmap_fits(limits.team_bytes, false, most_windows))) {
      return Limits::team_class(shape.products);
    }
    return RowClass::wide;
  }
};

/// Gives each counted row a class for filling, and adds up the entries of all but the wide rows.
template <class Index, class Offset, class Value>
struct ClassifyRows {
  Index rows;
  RowTables<Index> tables;
  Limits limits;
  Offset* counts;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    if (tables.tally->findings.faults != 0) {
      return;
    }
    auto& counters = tables.tally->counters;
    std::int64_t nnz = 0;
    std::int64_t merged_nnz = 0;
    for_each_row(team, rows, [&](bool active, Index row) {
      RowClass kind = active ? tables.classes[row] : RowClass::empty;
      int count = active ? static_cast<int>(counts[row]) : 0;
      if (kind < RowClass::wide) {
        kind = count == 0 ? RowClass::empty
                          : Fit<Index, Value>{tables.shapes[row], count}.smallest_class(limits);
      }
      if (kind == RowClass::wide) {
        counts[row] = count = 0;
      }
      tables.template enlist<typename Team::lanes>(counters.to_fill, kind, row);
      nnz += count;
      merged_nnz += kind == RowClass::merged ? count : 0;
    });
    nnz = team.sum(nnz);
    merged_nnz = team.sum(merged_nnz);
    if (team.rank() == 0) {
      Kokkos::atomic_add(&counters.nnz, nnz);
      Kokkos::atomic_add(&counters.merged_nnz, merged_nnz);
    }
  }
};

/// Writes the columns, the values or both of the listed rows, one turn to a team.
template <class Index, class Offset, class Arithmetic>
struct FillRows {
  using Value = typename Arithmetic::value_type;

  Operands<Index, Offset> operands;
  RowTables<Index> tables;
  Limits limits;
  ListSizes<Index> sizes;
  const Offset* row_map;
  Index* entries;
  Arithmetic values;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    using Workers = Subteams<Team::width>;
    const Turn<Index> turn = Workers::turns(sizes, team.parts())[team.index()];
    const auto row = [&](int worker) {
      return worker < turn.count ? counted_row(tables.listed(turn.kind, turn.first + worker))
                                 : Row{};
    };
    if (turn.kind == RowClass::narrow) {
      const int worker = Workers::narrow_index(team.part());
      fill_hashed(typename Workers::Narrow{}, team.scratch().piece(worker, limits.narrow_bytes()),
                  row(worker), true);
    } else if (turn.kind != RowClass::group) {
      fill(team, team.scratch(), row(0));
    } else if (team.part() < turn.count) {
      fill(typename Workers::Group{}, team.scratch().piece(team.part(), limits.group_bytes()),
           row(team.part()));
    }
  }

 private:
  struct Row {
    Fit<Index, Value> fit;
    Share<Offset> whole;
    Offset offset;
  };

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Row counted_row(Index row) const {
    const Offset offset = row_map[row];
    return {{tables.shapes[row], static_cast<int>(row_map[row + 1] - offset)},
            whole_row(operands.a, row),
            offset};
  }

  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void fill(const Worker& worker, Arena<int> memory,
                                        const Row& row) const {
    const auto& fit = row.fit;
    const int bytes = memory.left();
    // Only a team may keep its sums in global memory, and only if it must.
    const bool staged =
        !Worker::is_team || fit.hashmap_fits(bytes, true) || fit.bitmap_fits(bytes, true);
    if (fit.hashmap_fits(bytes, staged) &&
        !(fit.bitmap_fits(bytes, staged) && fit.bitmap_is_faster())) {
      fill_hashed(worker, memory, row, staged);
      return;
    }
    const auto share = share_of(worker, row.whole, fit.shape.products);
    const auto words = static_cast<int>(fit.words());
    const int window =
        Worker::is_team ? divide_up(words, divide_up(words, fit.window(bytes, false))) : words;
    Offset offset = row.offset;
    KEYFOLD_DO_NOT_UNROLL
    for (int first = 0; first < words; first += window) {
      Arena<int> rest = memory;
      const BitmapColumns<Index> columns(rest, fit.shape.span, first,
                                         Kokkos::min(window, words - first));
      offset += fill_in(worker, share, columns, rest, offset);
      if constexpr (!Worker::is_team) {
        break;
      }
    }
  }

  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void fill_hashed(const Worker& worker, Arena<int> memory,
                                               const Row& row, bool staged) const {
    const int slots = Kokkos::min(row.fit.slots(memory.left(), staged), 3 * row.fit.shape.tiles);
    const HashedColumns<Index> columns(memory, slots);
    fill_in(worker, share_of(worker, row.whole, row.fit.shape.products), columns, memory,
            row.offset);
  }

  /// Fills as much of the row as `columns` covers, and returns the number of entries.
  template <class Worker, class Columns>
  KOKKOS_FORCEINLINE_FUNCTION int fill_in(const Worker& worker, const Share<Offset>& share,
                                          const Columns& columns, Arena<int> spare,
                                          Offset offset) const {
    using lanes = typename Worker::lanes;
    mark_row(worker, operands, share, columns);
    const int nnz = columns.order(worker, entries == nullptr ? nullptr : entries + offset);
    if (values.c == nullptr) {
      return nnz;
    }
    const auto add_into = [&](Value* sums) {
      spread(worker, nnz, [&](int i) { sums[i] = Arithmetic::zero(); });
      add_products<lanes>(operands, share, columns, values, sums);
    };
    Value* out = values.c + offset;
    if (!Worker::is_team || nnz * int{sizeof(Value)} <= spare.left()) {
      Value* sums = spare.take<Value>(nnz);
      add_into(sums);
      worker.barrier();
      worker.for_each(nnz, [&](int i) { out[i] = sums[i]; });
    } else {
      add_into(out);
    }
    return nnz;
  }
};

}  // namespace Keyfold::detail::team
