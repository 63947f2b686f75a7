#pragma once

#include <Keyfold/accumulator/MergeRules.hpp>
#include <Keyfold/spgemm/detail/Operands.hpp>
#include <Keyfold/spgemm/detail/team/Products.hpp>
#include <Keyfold/spgemm/detail/team/Tuning.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace Keyfold::detail::team {

/// A product's offset in C, modulo 2^16. That tells it apart from all others of its task.
using Place = std::uint16_t;

/// Whether a row's products can be replayed from their places.
struct Replayable {
  KOKKOS_FUNCTION bool operator()(std::int64_t length, std::int64_t products,
                                  std::int64_t nnz) const {
    return length <= team_row_length && products <= team_products && nnz <= team_nnz;
  }
};

/// What one team replays: a run of short rows, or one window of a long row.
template <class Index, class Offset>
struct Task {
  Index first_row, end_row;
  Offset a_begin, a_end;
  Offset c_begin, c_end;
  std::uint32_t products_begin, products_end;  ///< modulo 2^32
};

/// Numbers the products: `first_product[k]` counts those of A's entries before k.
template <class Index, class Offset>
struct NumberProducts {
  Operands<Index, Offset> operands;
  std::int64_t* first_product;

  KOKKOS_FUNCTION void operator()(std::int64_t k, std::int64_t& sum, bool final) const {
    if (final) {
      first_product[k] = sum;
    }
    if (k < static_cast<std::int64_t>(operands.a.nnz)) {
      sum += operands.b.length(operands.a.entries[k]);
    }
  }
};

/// Cuts the rows into tasks, as a scan over the rows. With no `tasks`, it only counts them.
template <class Index, class Offset>
struct CutTasks {
  Pattern<Index, Offset> a;
  Pattern<Index, Offset> c;
  const std::int64_t* first_product;
  int run_weight;  ///< of a run of short rows; at most half the window
  int window;      ///< the sums that a team holds
  Task<Index, Offset>* tasks;

  /// Entries of C fill the scratch, and products and entries of A take time.
  KOKKOS_FUNCTION static std::int64_t weight(std::int64_t nnz, std::int64_t products,
                                             std::int64_t entries) {
    return nnz + ((products + entries) / 8);
  }

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& count, bool final) const {
    const auto row = static_cast<Index>(i);
    const bool write = final && tasks != nullptr;
    if (is_short(row)) {
      if (row == 0 || !joined(row - 1)) {
        if (write) {
          begin(tasks[count], row, c.begin(row));
        }
        ++count;
      }
      if (write && (row + 1 == a.rows || !joined(row))) {
        end(tasks[count - 1], row, c.end(row));
      }
    } else if (Replayable{}(a.length(row), first_product[a.end(row)] - first_product[a.begin(row)],
                            c.length(row))) {
      const auto nnz = static_cast<int>(c.length(row));
      for (int first = 0; first < nnz; first += window, ++count) {
        if (write) {
          begin(tasks[count], row, c.begin(row) + first);
          end(tasks[count], row, c.begin(row) + Kokkos::min(first + window, nnz));
        }
      }
    }
  }

 private:
  [[nodiscard]] KOKKOS_FUNCTION std::int64_t weight_before(Index row) const {
    return weight(c.begin(row), first_product[a.begin(row)], a.begin(row));
  }

  [[nodiscard]] KOKKOS_FUNCTION bool is_short(Index row) const {
    return weight_before(row + 1) - weight_before(row) <= run_weight &&
           a.length(row) <= team_row_length;
  }

  /// Whether a row and the next belong to one run.
  [[nodiscard]] KOKKOS_FUNCTION bool joined(Index row) const {
    return is_short(row) && is_short(row + 1) &&
           weight_before(row) / run_weight == weight_before(row + 1) / run_weight;
  }

  KOKKOS_FUNCTION void begin(Task<Index, Offset>& task, Index row, Offset offset) const {
    task.first_row = row;
    task.a_begin = a.begin(row);
    task.c_begin = offset;
    task.products_begin = static_cast<std::uint32_t>(first_product[a.begin(row)]);
  }

  KOKKOS_FUNCTION void end(Task<Index, Offset>& task, Index row, Offset offset) const {
    task.end_row = row + 1;
    task.a_end = a.end(row);
    task.c_end = offset;
    task.products_end = static_cast<std::uint32_t>(first_product[a.end(row)]);
  }
};

/// What recording and replaying both read.
template <class Index, class Offset>
struct Recording {
  Operands<Index, Offset> operands;
  const Task<Index, Offset>* tasks = nullptr;
  const std::int64_t* first_product = nullptr;
  Place* places = nullptr;

  template <class Team, class Load, class Use>
  KOKKOS_FORCEINLINE_FUNCTION void walk(const Team& team, const Task<Index, Offset>& task,
                                        const Load& load, const Use& use) const {
    const auto share =
        Share<Offset>{task.a_begin, static_cast<int>(task.a_end - task.a_begin)}
            .template split<Team::width>(team.part(), team.parts(),
                                         static_cast<int>(task.products_end - task.products_begin));
    for_each_product<typename Team::lanes>(
        operands, share, load, use, [&](Offset entry) { return places + first_product[entry]; });
  }
};

/// The last position in [first, end) whose item is at most `value`. The first one's is.
template <class Position, class Item>
KOKKOS_FORCEINLINE_FUNCTION Position last_at_most(const Item* items, Position first, Position end,
                                                  Item value) {
  for (Position size = end - first; size > 1;) {
    const Position half = size / 2;
    first += items[first + half] <= value ? half : 0;
    size -= half;
  }
  return first;
}

/// Finds each product's place by searching C's sorted columns.
template <class Index, class Offset>
struct RecordPlaces {
  Recording<Index, Offset> recording;
  Pattern<Index, Offset> c;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    const Task<Index, Offset> task = recording.tasks[team.index()];
    if (task.c_begin != c.begin(task.first_row)) {
      return;  // the row's first window records all of it
    }
    recording.walk(
        team, task, [](const auto& product) { return product; },
        [&](const Product<Offset, Place*>& product) {
          const auto& operands = recording.operands;
          const Index row =
              last_at_most(operands.a.row_map, task.first_row, task.end_row, product.a);
          *product.number = static_cast<Place>(
              last_at_most(c.entries, c.begin(row), c.end(row), operands.b.entries[product.b]));
        });
  }
};

/// The numeric phase from recorded places: no hashing, no sorting, and no columns read.
template <class Index, class Offset, class Arithmetic>
struct ReplayProducts {
  using Value = typename Arithmetic::value_type;

  Recording<Index, Offset> recording;
  Arithmetic values;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    struct Term {
      unsigned place;
      Value a, b;
    };
    const Task<Index, Offset> task = recording.tasks[team.index()];
    const auto size = static_cast<int>(task.c_end - task.c_begin);
    Value* sums = team.scratch().template take<Value>(size);
    spread(team, size, [&](int i) { sums[i] = Arithmetic::zero(); });
    recording.walk(
        team, task,
        [&](const Product<Offset, Place*>& product) {
          return Term{*product.number, values.a[product.a], values.b[product.b]};
        },
        [&](const Term& term) {
          if (const int i = static_cast<Place>(term.place - task.c_begin); i < size) {
            merge_atomically<typename Arithmetic::Add>(sums + i,
                                                       Arithmetic::multiply(term.a, term.b));
          }
        });
    team.barrier();
    team.for_each(size, [&](int i) { values.c[task.c_begin + i] = sums[i]; });
  }
};

}  // namespace Keyfold::detail::team
