#pragma once

#include <Keyfold/backend/Arena.hpp>
#include <Keyfold/sparse/detail/Inspect.hpp>
#include <Keyfold/spgemm/detail/team/RowShape.hpp>
#include <Keyfold/spgemm/detail/team/Tuning.hpp>
#include <Keyfold/spgemm/detail/team/Workers.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>

namespace Keyfold::detail::team {

/// Who takes a row. The classes before `merged` have lists.
enum class RowClass : std::uint8_t {
  narrow,       ///< a quarter of a lane group, which hashes
  narrow_sort,  ///< likewise, and it sorts its products
  group,        ///< a lane group
  team,         ///< a team
  heavy,        ///< a team, before all others
  wide,         ///< any number of teams, in global memory
  merged,       ///< one thread, which merges the rows of B
  empty,        ///< nobody: it has no products
};

inline constexpr int listed_classes = static_cast<int>(RowClass::merged);

template <class Index>
struct ListSizes {
  Index sizes[listed_classes] = {};

  KOKKOS_FUNCTION Index& operator[](RowClass kind) { return sizes[static_cast<int>(kind)]; }
  KOKKOS_FUNCTION Index operator[](RowClass kind) const { return sizes[static_cast<int>(kind)]; }
};

/// All that the host reads back of the symbolic phase.
template <class Index>
struct Tally {
  Findings findings;  ///< of B, and the faults of A
  struct Counters {
    std::int64_t nnz = 0;
    int any_merged = 0;
    ListSizes<Index> to_count;
    ListSizes<Index> to_fill;
  } counters;
};

/// What the engine knows of each row. The lists serve first for counting, then for filling.
template <class Index>
struct RowTables {
  Tally<Index>* tally = nullptr;
  RowShape<Index>* shapes = nullptr;  ///< of the listed rows: see shape_of
  Index* lists = nullptr;
  RowClass* classes = nullptr;
  std::int64_t* chunk_sums = nullptr;  ///< the entries in each chunk of rows
  std::size_t list_length = 0;
  std::int64_t chunk_rows = 0;
  bool few_entries = false;  ///< fewer in A than it has rows

  static std::size_t bytes(std::size_t rows, std::size_t listed, std::size_t chunks) {
    return Arena<>::bytes_for<Tally<Index>>(1) + Arena<>::bytes_for<RowShape<Index>>(listed) +
           Arena<>::bytes_for<Index>(arrays * listed) + Arena<>::bytes_for<RowClass>(rows) +
           Arena<>::bytes_for<std::int64_t>(chunks);
  }

  static RowTables in(std::byte* memory, std::size_t rows, std::size_t listed, std::size_t chunks) {
    Arena<> arena(memory, bytes(rows, listed, chunks));
    return {arena.take<Tally<Index>>(1),
            arena.take<RowShape<Index>>(listed),
            arena.take<Index>(arrays * listed),
            arena.take<RowClass>(rows),
            arena.take<std::int64_t>(chunks),
            listed,
            static_cast<std::int64_t>(divide_up(rows, chunks)),
            listed < rows};
  }

  /// A row with entries is known by its number or by its first entry, whichever are fewer.
  template <class Offset>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION RowShape<Index>& shape_of(
      const Pattern<Index, Offset>& a, Index row) const {
    return few_entries ? shapes[a.begin(row)] : shapes[row];
  }

  /// Two lists share an array, from its two ends.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index& listed(RowClass kind, std::size_t i) const {
    const auto number = static_cast<std::size_t>(kind);
    return lists[((number / 2) * list_length) + (number % 2 == 0 ? i : list_length - 1 - i)];
  }

  /// Each lane of a group adds its row to the list of its class. Neighbours stay together.
  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void enlist(ListSizes<Index>& sizes, RowClass kind, Index row) const {
    std::uint32_t peers = 0;
    KEYFOLD_UNROLL
    for (int list = 0; list < listed_classes; ++list) {
      const std::uint32_t votes = Lanes::ballot(static_cast<int>(kind) == list);
      peers = static_cast<int>(kind) == list ? votes : peers;
    }
    const int leader = peers == 0 ? -1 : lowest_bit(peers);
    Index first = 0;
    if (leader == Lanes::rank()) {
      first = Kokkos::atomic_fetch_add(&sizes[kind], static_cast<Index>(popcount(peers)));
    }
    first = Lanes::from(first, leader);
    if (peers != 0) {
      listed(kind, first + Lanes::count_before(peers)) = row;
    }
  }

 private:
  static constexpr std::size_t arrays = (listed_classes + 1) / 2;
};

/// What each class of worker can take.
struct Limits {
  int team_bytes = 0;
  int group_products = 0;
  int team_products = 0;
  int team_length = 0;      ///< of a row of A
  int merge_products = 0;   ///< zero where merged rows are not worth a launch
  int merge_scattered = 0;  ///< products, for rows that are far from their neighbours

  [[nodiscard]] KOKKOS_FUNCTION int group_bytes() const { return team_bytes / groups_per_team; }
  [[nodiscard]] KOKKOS_FUNCTION int narrow_bytes() const {
    return group_bytes() / narrow_per_group;
  }

  /// The products that a narrow group counts: were all distinct, its table would be 70% full.
  template <class Index>
  [[nodiscard]] KOKKOS_FUNCTION int narrow_count() const {
    return Kokkos::min(7 * narrow_bytes() / (10 * int{sizeof(Index)}), int{narrow_products});
  }

  KOKKOS_FUNCTION static RowClass team_class(std::int64_t products) {
    return products > heavy_products ? RowClass::heavy : RowClass::team;
  }
};

/// Calls `body(active, row)` on every thread of a team, for a team's worth of rows from `first`,
/// and again every `stride` rows. Lanes past `end` make the call too, without `active`.
template <class Index, class Team, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_row(const Team& team, std::int64_t first,
                                              std::int64_t end, std::int64_t stride,
                                              const Body& body) {
  KEYFOLD_DO_NOT_UNROLL
  for (; first < end; first += stride) {
    body(first + team.rank() < end, static_cast<Index>(first + team.rank()));
  }
}

/// Likewise for all rows, with all teams.
template <class Index, class Team, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_row(const Team& team, Index rows, const Body& body) {
  for_each_row<Index>(team, std::int64_t{team.index()} * team.size(),
                      static_cast<std::int64_t>(rows), std::int64_t{team.teams()} * team.size(),
                      body);
}

/// A team's turn at the lists: one row of a team class, or a row for each of its smaller workers.
template <class Index>
struct Turn {
  RowClass kind;
  Index first;
  int count;
};

/// The listed rows, but for the wide ones, cut into turns from the largest class down.
template <class Index>
struct Turns {
  ListSizes<Index> sizes;
  int groups;   ///< in a team
  int narrows;  ///< in a team

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index size() const {
    Index turns = 0;
    KEYFOLD_UNROLL
    for (int list = 0; list <= static_cast<int>(RowClass::heavy); ++list) {
      turns += turns_in(static_cast<RowClass>(list));
    }
    return turns;
  }

  KOKKOS_FORCEINLINE_FUNCTION Turn<Index> operator[](Index i) const {
    KEYFOLD_UNROLL
    for (int list = static_cast<int>(RowClass::heavy); list >= 0; --list) {
      const auto kind = static_cast<RowClass>(list);
      if (list == 0 || i < turns_in(kind)) {
        const Index first = i * workers(kind);
        return {kind, first,
                static_cast<int>(Kokkos::min<Index>(sizes[kind] - first, workers(kind)))};
      }
      i -= turns_in(kind);
    }
    return {};
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION unsigned workers(RowClass kind) const {
    const int in_groups = kind < RowClass::group ? narrows : groups;
    return kind <= RowClass::group ? in_groups : 1;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index turns_in(RowClass kind) const {
    return static_cast<Index>(divide_up<std::make_unsigned_t<Index>>(sizes[kind], workers(kind)));
  }
};

/// The smaller workers within a team of lane groups `Width` wide.
template <int Width>
struct Subteams {
  using Group = LaneWorker<Width>;
  using Narrow = LaneWorker<(Width > 1 ? Width / narrow_per_group : 1)>;
  static constexpr int narrows_per_group = Width / Narrow::lanes::width;

  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION static Turns<Index> turns(const ListSizes<Index>& sizes, int groups) {
    return {sizes, groups, groups * narrows_per_group};
  }

  /// The calling lane's narrow group, among those of the team.
  KOKKOS_FORCEINLINE_FUNCTION static int narrow_index(int group) {
    return (group * narrows_per_group) + Narrow::lanes::index();
  }
};

}  // namespace Keyfold::detail::team
