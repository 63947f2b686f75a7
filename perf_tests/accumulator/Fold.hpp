#pragma once

#include "Stream.hpp"

#include <Keyfold/accumulator/Groups.hpp>
#include <Keyfold/accumulator/LaneGroup.hpp>

#include <benchmark/benchmark.h>
#include <Kokkos_Core.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace bench {

/// What follows the inserts of a list.
enum class Ending : std::uint8_t { none, extract, sort };

/// Folds lists in turn, in tables of `Step` lanes: one thread's, or a whole team's.
template <class S, class Table, int Step, Ending ending>
struct Fold {
  using Key = typename S::Key;
  using Lanes = Keyfold::LaneGroup<>;
  using Policy = Kokkos::TeamPolicy<>;

  static constexpr bool whole_team = Step > Lanes::width;
  static constexpr std::size_t team_scratch = 41 << 10;
  static constexpr int level = S::peer_bytes > team_scratch ? 1 : 0;
  static constexpr std::size_t fitting = level == 1 ? 8 : team_scratch / S::peer_bytes;
  static constexpr int tables_per_team =
      on_cpu || whole_team ? 1
                           : static_cast<int>(std::bit_floor(std::min<std::size_t>(8, fitting)));
  static constexpr int tables = on_cpu ? 1 : (1 << 23) / std::max(S::keys, 256);
  static constexpr int lists_per_table = on_cpu ? Stream::lists : 8;

  Kokkos::View<int*> starts, items;
  Kokkos::View<Key*> keys{"keys", tables * S::keys};
  Kokkos::View<typename S::Value*> values{"values", tables * S::keys};

  /// With `Checked`, also adds up key times count over all lists.
  template <bool Checked>
  struct Kernel {
    const int *starts, *items;
    Key* keys;
    typename S::Value* values;
    std::int64_t* sum;

    KOKKOS_FUNCTION void operator()(const Policy::member_type& team) const {
      if constexpr (whole_team) {
        fold(team, team.team_scratch(+level).get_shmem_aligned(+Table::bytes, 16),
             team.league_rank(), (team.team_rank() * Lanes::width) + Lanes::rank());
      } else {
        void* block = level == 0 ? Lanes::scratch(team, Table::bytes)
                                 : team.thread_scratch(1).get_shmem_aligned(+Table::bytes, 16);
        fold(Lanes{}, block, static_cast<int>(Lanes::number(team)), Lanes::rank());
      }
    }

    KOKKOS_FORCEINLINE_FUNCTION void fold(const auto& group, void* block, int number,
                                          int lane) const {
      Table table(block);
      Key* const key_out = keys + (number * S::keys);
      auto* const value_out = values + (number * S::keys);
      for (int list = number * lists_per_table; list < (number + 1) * lists_per_table; ++list) {
        table.clear(group);
        const int end = starts[(list % Stream::lists) + 1];
        for (int step = starts[list % Stream::lists]; step < end; step += Step) {
          const int key = items[step + lane];
          table.insert(group, on_cpu || key != Stream::no_key, key, 1);
        }
        if constexpr (Checked || ending != Ending::none) {
          const int count =
              table.template extract<ending == Ending::sort>(group, key_out, value_out);
          for (int i = lane; Checked && i < count; i += Step) {
            const bool in_order = ending != Ending::sort || i == 0 || key_out[i - 1] < key_out[i];
            if (in_order)
              Kokkos::atomic_add(sum, key_out[i] * static_cast<std::int64_t>(value_out[i]));
          }
        }
      }
    }
  };

  template <bool Checked>
  void run(std::int64_t* sum) const {
    Policy policy(tables / tables_per_team, tables_per_team * Step / Lanes::width,
                  Lanes::vector_length);
    if (whole_team) {
      policy.set_scratch_size(level, Kokkos::PerTeam(Table::bytes + 16));
    } else {
      policy.set_scratch_size(level, Kokkos::PerThread(Lanes::scratch_size(Table::bytes)));
    }
    Kokkos::parallel_for(
        "bench::fold", policy,
        Kernel<Checked>{starts.data(), items.data(), keys.data(), values.data(), sum});
    Kokkos::fence("bench::fold");
  }

  static void time(benchmark::State& state, const Stream& stream) {
    const auto on_device = [](const std::vector<int>& list) {
      Kokkos::View<int*> view("stream", list.size());
      Kokkos::deep_copy(view,
                        Kokkos::View<const int*, Kokkos::HostSpace>(list.data(), list.size()));
      return view;
    };
    const Fold fold{on_device(stream.starts), on_device(stream.items)};
    constexpr std::int64_t rounds = std::int64_t{tables} * lists_per_table / Stream::lists;
    std::int64_t inserts = 0;
    std::int64_t expected = 0;
    for (const int key : stream.items) {
      inserts += key == Stream::no_key ? 0 : rounds;
      expected += key == Stream::no_key ? 0 : rounds * key;
    }
    const Kokkos::View<std::int64_t> sum("sum");
    fold.template run<true>(sum.data());
    if (Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, sum)() != expected)
      state.SkipWithError("wrong sums");
    fold.template run<false>(nullptr);
    while (state.KeepRunning()) fold.template run<false>(nullptr);
    state.SetItemsProcessed(state.iterations() * inserts);
  }
};

}  // namespace bench
