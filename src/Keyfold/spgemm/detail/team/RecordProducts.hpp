#pragma once

#include <Keyfold/backend/Bits.hpp>
#include <Keyfold/sparse/detail/Search.hpp>
#include <Keyfold/spgemm/detail/team/Recording.hpp>
#include <Keyfold/spgemm/detail/team/VisitProducts.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

// The kernels that make a Recording, in the order in which they run. They share one word for each
// entry of C: first its number of products, then where in the line it starts, then its Seat.

namespace Keyfold::detail::team {

/// A task, above the next free slot of one of its entries. Slots past the team's are overflow.
struct Seat {
  static constexpr int slot_bits = 38;
  static constexpr std::int64_t most_tasks = std::int64_t{1} << (63 - slot_bits);

  std::int64_t word;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int task() const {
    return static_cast<int>(word >> slot_bits);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t slot() const {
    return word & ((std::int64_t{1} << slot_bits) - 1);
  }
};

struct CountTerms {
  std::int64_t* words;

  template <class Lanes, class Offset>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Lanes, bool active, Product<Offset> product) const {
    if (active) {
      Kokkos::atomic_inc(words + product.c);
    }
  }
};

template <class Offset>
struct CutTasks {
  const std::int64_t* starts;
  Offset nnz;
  Recording<Offset> recording;

  KOKKOS_FUNCTION void operator()(std::int64_t task) const {
    const auto first = first_at_least<Offset>(starts, 0, nnz, task * recording.stretch());
    const auto end = first_at_least<Offset>(starts, first, nnz, (task + 1) * recording.stretch());
    const Offset seated = starts[end] - starts[first] > recording.slots() ? end - 1 : end;
    recording.tasks[task] = {0, starts[end] - starts[seated], first, static_cast<int>(end - first),
                             static_cast<int>(starts[seated] - starts[first])};
    if (recording.tasks[task].overflow > long_entry) {
      recording.long_tasks[Kokkos::atomic_fetch_add(recording.long_tasks, 1) + 1] =
          static_cast<int>(task);
    }
  }
};

/// Writes the guides' ends and entries, with a team to a task.
template <class Offset>
struct SeatEntries {
  std::int64_t* words;
  Recording<Offset> recording;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    const Task<Offset> task = recording.tasks[team.index()];
    std::int64_t* mine = words + task.first_entry;
    const int seated = task.entries - (task.overflow > 0 ? 1 : 0);
    const std::int64_t base = task.entries > 0 ? mine[0] : 0;
    const int first = team.rank() * slots_per_thread;
    const int before = seated > 0 ? first_at_least(mine + 1, 0, seated - 1, base + first + 1) : 0;
    std::uint32_t ends = 0;
    for (int i = before; i < Kokkos::min(seated, before + slots_per_thread); ++i) {
      const auto last = (i + 1 < seated ? mine[i + 1] - base : task.products) - 1 - first;
      ends |= 0 <= last && last < slots_per_thread ? 1U << last : 0;
    }
    recording.guides[(std::int64_t{team.index()} * team.size()) + team.rank()] =
        Guide::of(ends, before, 0);
    team.barrier();
    team.for_each(task.entries, [&](int i) {
      mine[i] = (std::int64_t{team.index()} << Seat::slot_bits) |
                (i < seated ? mine[i] - base : recording.slots());
    });
  }
};

/// Counts each task's runs or, with `Write`, records its products. Neighbouring lanes with the
/// same task take neighbouring numbers in it; those with the same entry of A too are a run.
template <class Offset, bool Write>
struct FormRuns {
  static constexpr int run_shift = 16;

  std::int64_t* words;
  int* taken;  ///< of each task: its runs so far, above its products
  Recording<Offset> recording;

  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Lanes, bool active, Product<Offset> product) const {
    Seat seat{0};
    if (active) {
      seat.word =
          Write ? Kokkos::atomic_fetch_add(words + product.c, std::int64_t{1}) : words[product.c];
    }
    const bool seated = active && seat.slot() < recording.slots();
    const int task = seated ? seat.task() : -1;
    const int lane = Lanes::rank();
    const bool leads = Lanes::from(task, lane - 1) != task || lane == 0;
    const bool starts_run = Lanes::from(product.a, lane - 1) != product.a || leads;

    // Bit i of these stands for the lane i after the caller.
    const std::uint32_t later_leaders = (Lanes::ballot(leads) >> lane) & ~1U;
    const int size = later_leaders != 0 ? lowest_bit(later_leaders) : Lanes::width - lane;
    const std::uint32_t starters = Lanes::ballot(starts_run);
    const int runs = popcount((starters >> lane) << (32 - size));
    int first = 0;
    if (seated && leads) {
      first = Kokkos::atomic_fetch_add(taken + task, (runs << run_shift) + size);
    }
    if constexpr (Write) {
      const int own = (Lanes::count_before(starters) << run_shift) + lane;
      const int leader = Lanes::rank_of_last(Lanes::ballot(leads));
      const int before = Lanes::from(first - own, leader) + own;
      if (seated) {
        write<Lanes>(seat, product, before % (1 << run_shift), before >> run_shift, starts_run);
      } else if (active) {
        const std::int64_t back = seat.slot() - recording.slots() + 1;
        recording.runs[recording.tasks[seat.task()].first_run - back] = run_from(product, 0);
      }
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static Run run_from(Product<Offset> product, int number) {
    return {static_cast<std::uint32_t>(product.a), static_cast<std::uint32_t>(product.b) - number};
  }

  /// A lane group takes neighbouring products, one a lane in each step.
  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void write(Seat seat, Product<Offset> product, unsigned number,
                                         int runs_before, bool starts_run) const {
    constexpr int per_group = Lanes::width * slots_per_thread;
    const int thread = (number / per_group * Lanes::width) + (number % Lanes::width);
    Moves& moves = recording.moves[(std::int64_t{seat.task()} * recording.threads) + thread];
    moves.items[number % per_group / Lanes::width] =
        recording.position(seat.slot()) | (starts_run ? Moves::starts_run : 0);
    if (starts_run) {
      recording.runs[recording.tasks[seat.task()].first_run + runs_before] =
          run_from(product, number);
    }
    if (number % per_group == 0) {
      recording.add_to_guide(seat.task(), thread, Guide::of(0, 0, runs_before));
    }
  }
};

/// Finds where each task's runs go, once they are counted, and starts the count again.
template <class Offset>
struct PlaceRuns {
  int* taken;
  Task<Offset>* tasks;

  KOKKOS_FUNCTION void operator()(std::int64_t task, std::int64_t& sum, bool final) const {
    const int runs = taken[task] >> FormRuns<Offset, false>::run_shift;
    sum += tasks[task].overflow;
    if (final) {
      tasks[task].first_run = sum;
      taken[task] = 0;
    }
    sum += runs;
  }
};

template <class Offset>
struct RedirectRuns {
  Run* runs;
  const Offset* origins;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    runs[i].a = static_cast<std::uint32_t>(origins[runs[i].a]);
  }
};

}  // namespace Keyfold::detail::team
