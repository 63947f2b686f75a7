#pragma once

#include <Keyfold/accumulator/HashmapAccumulator.hpp>
#include <Keyfold/accumulator/TwoLevelAccumulator.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

namespace Keyfold::test {

using TeamPolicy = Kokkos::TeamPolicy<>;
using Team = TeamPolicy::member_type;

/// Who shares a table in the kernel below.
enum class Users : std::uint8_t { team, lanes, thread };

inline constexpr bool on_host =
    Kokkos::SpaceAccessibility<Kokkos::DefaultExecutionSpace, Kokkos::HostSpace>::accessible;

/// 256 lanes on a GPU; on a CPU, as many threads as there are, up to 8.
inline TeamPolicy widest_teams(int league) {
  return {league, std::min(8, Kokkos::DefaultExecutionSpace().concurrency()), on_host ? 1 : 32};
}

/// What one table showed after a stream of inserts.
template <class Key, class Value>
struct Outcome {
  int capacity = 0;
  int size = 0;
  int occupied = 0;
  int misplaced = 0;  ///< inserts whose slot disagrees with find, key or occupied
  std::vector<InsertStatus> statuses;
  std::vector<std::pair<Key, Value>> packed;
  std::vector<std::pair<Key, Value>> sorted;
};

/// Each team, or its first thread, inserts one stream into a table of its own. The table is in
/// scratch or, with `Spill`, has a second level in global memory.
template <class Level, Users Who, bool Spill>
struct Fold {
  using Key = typename Level::key_type;
  using Value = typename Level::value_type;
  template <class T>
  using PerTeam = Kokkos::View<T**, Kokkos::LayoutRight>;
  enum Figure : std::uint8_t { capacity, size, occupied, misplaced, spill_size, figure_count };

  int scratch_keys;
  Kokkos::View<Key*> keys;
  Kokkos::View<Value*> values;
  PerTeam<Key> spill_keys, packed_keys, sorted_keys;
  PerTeam<Value> spill_values, packed_values, sorted_values;
  PerTeam<InsertResult> results;
  PerTeam<int> figures;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int t = team.league_rank();
    if constexpr (Who == Users::team) {
      run(team, t, Level(team.team_scratch(0), scratch_keys));
    } else if (team.team_rank() == team.team_size() - 1) {
      const Level level(team.thread_scratch(0), scratch_keys);
      if constexpr (Who == Users::lanes) {
        run(VectorLanes(team), t, level);
      } else {
        Kokkos::single(Kokkos::PerThread(team), [&] { run(OneThread{}, t, level); });
      }
    }
  }

  template <class Group>
  KOKKOS_FUNCTION void run(const Group& group, int t, const Level& level) const {
    if constexpr (Spill) {
      const Level spill(&spill_keys(t, 0), &spill_values(t, 0), &figures(t, spill_size),
                        spill_keys.extent_int(1));
      use(group, t, TwoLevelAccumulator(level, spill));
    } else {
      use(group, t, level);
    }
  }

  template <class Group, class Table>
  KOKKOS_FUNCTION void use(const Group& group, int t, const Table& table) const {
    static_assert(std::is_trivially_copyable_v<Table>);
    // Twice, so that clear meets a table that has been used.
    for (int round = 0; round < 2; ++round) {
      table.clear(group);
      detail::for_each_then_barrier(group, keys.extent_int(0), [&](int i) {
        results(t, i) = table.insert(keys(i), values(i));
      });
    }
    detail::for_each_then_barrier(group, keys.extent_int(0), [&](int i) {
      const int slot = results(t, i).slot;
      if (table.find(keys(i)) != slot ||
          (slot != no_slot && (!table.occupied(slot) || table.key(slot) != keys(i)))) {
        Kokkos::atomic_inc(&figures(t, misplaced));
      }
    });
    detail::for_each_then_barrier(group, table.capacity(), [&](int slot) {
      Kokkos::atomic_add(&figures(t, occupied), table.occupied(slot) ? 1 : 0);
    });
    table.extract(group, &packed_keys(t, 0), &packed_values(t, 0));
    table.extract_sorted(group, Kokkos::subview(sorted_keys, t, Kokkos::ALL),
                         Kokkos::subview(sorted_values, t, Kokkos::ALL));
    detail::for_each_then_barrier(group, 1, [&](int) {
      figures(t, capacity) = table.capacity();
      figures(t, size) = table.size();
    });
  }
};

struct Setup {
  int scratch_keys;
  int spill_keys = 0;
  int teams = 1;
};

template <class Level, Users Who = Users::team, bool Spill = false>
auto fold(
    const std::vector<std::pair<typename Level::key_type, typename Level::value_type>>& stream,
    const Setup& setup) {
  using Kernel = Fold<Level, Who, Spill>;
  using Keys = decltype(Kernel::spill_keys);
  using Values = decltype(Kernel::spill_values);
  const int teams = setup.teams;
  const std::size_t room = stream.size() + 1;
  const Kernel kernel{setup.scratch_keys,
                      decltype(Kernel::keys)("keys", stream.size()),
                      decltype(Kernel::values)("values", stream.size()),
                      Keys("spill", teams, setup.spill_keys),
                      Keys("packed", teams, room),
                      Keys("sorted", teams, room),
                      Values("spill", teams, setup.spill_keys),
                      Values("packed", teams, room),
                      Values("sorted", teams, room),
                      decltype(Kernel::results)("results", teams, stream.size()),
                      decltype(Kernel::figures)("figures", teams, int{Kernel::figure_count})};
  const auto host = [](const auto& view) {
    return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, view);
  };
  const auto keys = host(kernel.keys);
  const auto values = host(kernel.values);
  for (std::size_t i = 0; i < stream.size(); ++i) std::tie(keys(i), values(i)) = stream[i];
  Kokkos::deep_copy(kernel.keys, keys);
  Kokkos::deep_copy(kernel.values, values);

  TeamPolicy policy = widest_teams(teams);
  if constexpr (Who == Users::team) {
    policy.set_scratch_size(0, Kokkos::PerTeam(Level::shmem_size(setup.scratch_keys)));
  } else {
    policy.set_scratch_size(0, Kokkos::PerThread(Level::shmem_size(setup.scratch_keys)));
  }
  Kokkos::parallel_for("fold", policy, kernel);

  const auto figures = host(kernel.figures);
  const auto results = host(kernel.results);
  const std::pair packed{host(kernel.packed_keys), host(kernel.packed_values)};
  const std::pair sorted{host(kernel.sorted_keys), host(kernel.sorted_values)};
  std::vector<Outcome<typename Level::key_type, typename Level::value_type>> outcomes(teams);
  for (int t = 0; t < teams; ++t) {
    auto& outcome = outcomes[t];
    outcome.capacity = figures(t, int{Kernel::capacity});
    outcome.size = figures(t, int{Kernel::size});
    outcome.occupied = figures(t, int{Kernel::occupied});
    outcome.misplaced = figures(t, int{Kernel::misplaced});
    for (std::size_t i = 0; i < stream.size(); ++i)
      outcome.statuses.push_back(results(t, i).status);
    for (int i = 0; i < outcome.size; ++i) {
      outcome.packed.emplace_back(packed.first(t, i), packed.second(t, i));
      outcome.sorted.emplace_back(sorted.first(t, i), sorted.second(t, i));
    }
  }
  return outcomes;
}

}  // namespace Keyfold::test
