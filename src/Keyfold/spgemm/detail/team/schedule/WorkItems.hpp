#pragma once

#include <Keyfold/core/TeamWorker.hpp>
#include <Keyfold/spgemm/detail/team/schedule/WorkerClass.hpp>

#include <Kokkos_Core.hpp>

#include <type_traits>

namespace Keyfold::detail::team {

/// What a team takes at a time: one row of a team class, or a row for each of its smaller workers.
template <class Index>
struct WorkItem {
  WorkerClass kind;
  Index first;
  int count;
};

/// The listed rows, but for the wide ones, cut into items from the largest class down.
template <class Index>
struct WorkItems {
  ListSizes<Index> sizes;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index size() const {
    Index items = 0;
    KEYFOLD_UNROLL
    for (int list = 0; list <= static_cast<int>(WorkerClass::heavy); ++list) {
      items += items_in(static_cast<WorkerClass>(list));
    }
    return items;
  }

  KOKKOS_FORCEINLINE_FUNCTION WorkItem<Index> operator[](Index i) const {
    KEYFOLD_UNROLL
    for (int list = static_cast<int>(WorkerClass::heavy); list >= 0; --list) {
      const auto kind = static_cast<WorkerClass>(list);
      if (list == 0 || i < items_in(kind)) {
        const Index first = i * workers(kind);
        return {kind, first,
                static_cast<int>(Kokkos::min<Index>(sizes[kind] - first, workers(kind)))};
      }
      i -= items_in(kind);
    }
    return {};
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static unsigned workers(WorkerClass kind) {
    const int in_groups = groups_per_team * (kind < WorkerClass::group ? narrow_per_group : 1);
    return kind <= WorkerClass::group ? in_groups : 1;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index items_in(WorkerClass kind) const {
    return static_cast<Index>(divide_up<std::make_unsigned_t<Index>>(sizes[kind], workers(kind)));
  }
};

}  // namespace Keyfold::detail::team
