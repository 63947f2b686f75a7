#pragma once

#include <Keyfold/sparse/detail/Search.hpp>
#include <Keyfold/spgemm/detail/Operands.hpp>
#include <Keyfold/spgemm/detail/team/Launch.hpp>
#include <Keyfold/spgemm/detail/team/Products.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdint>
#include <string>

namespace Keyfold::detail::team {

template <class Index, class Offset>
struct CountProducts {
  Operands<Index, Offset> operands;

  KOKKOS_FUNCTION void operator()(std::int64_t k, std::int64_t& sum) const {
    sum += operands.b.length(operands.a.entries[k]);
  }
};

/// The entries that one product joins.
template <class Offset>
struct Product {
  Offset a;
  Offset b;
  Offset c;
};

/// Calls `visit(lanes, active, product)` on all lanes of a group. Each product that falls on an
/// entry of `c` is active once. A team takes `batch` entries of A, and every launch gives each lane
/// the same products.
template <class Index, class Offset, class Visit>
struct VisitProducts {
  Operands<Index, Offset> operands;
  Pattern<Index, Offset> c;
  int batch;
  Visit visit;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    using lanes = typename Team::lanes;
    struct Source {
      Offset a, c_begin, c_end;
    };
    struct Entry {
      Offset b;
      Index column;
    };
    const std::int64_t first = std::int64_t{team.index()} * batch;
    const auto length = Kokkos::min<std::int64_t>(batch, operands.a.nnz - first);
    const auto products = team.template sum<std::int64_t>(
        team.rank() < length ? operands.b.length(operands.a.entries[first + team.rank()]) : 0);
    for_each_step<Packed, lanes>(
        split<Team::width>(length, team.part(), team.parts(), products / 4),
        [&](std::int64_t i) {
          const auto k = static_cast<Offset>(first + i);
          const Index row = row_of(operands.a, k);
          return segment_of(operands, k, Source{k, c.begin(row), c.end(row)});
        },
        [&](Offset entry) { return Entry{entry, operands.b.entries[entry]}; },
        [&](bool active, const Entry& entry, const Source& source, std::int64_t) {
          const Offset end = active ? source.c_end : source.c_begin;
          const Offset found = first_at_least(c.entries, source.c_begin, end, entry.column);
          visit(lanes{}, found < end && c.entries[found] == entry.column,
                Product<Offset>{source.a, entry.b, found});
        });
  }
};

/// All products, in equal shares whatever the rows.
template <class ExecutionSpace, class Index, class Offset>
struct AllProducts {
  Device<ExecutionSpace> device;
  Operands<Index, Offset> operands;
  std::int64_t count = 0;

  AllProducts(const ExecutionSpace& exec, const Operands<Index, Offset>& patterns)
      : device(exec), operands(patterns) {}

  /// It comes after the operands are checked, and before any visit. Waits for `exec`.
  void count_all(const ExecutionSpace& exec) {
    Kokkos::parallel_reduce("Keyfold::spgemm::count_products", range(exec, operands.a.nnz),
                            CountProducts<Index, Offset>{operands}, count);
  }

  template <class Visit>
  void visit(const ExecutionSpace& exec, const std::string& label, const Pattern<Index, Offset>& c,
             const Visit& visitor) const {
    const auto entries = static_cast<std::int64_t>(operands.a.nnz);
    const auto batch = static_cast<int>(std::clamp<std::int64_t>(
        visit_share / ((count / (entries + 1)) + 1), 1, device.threads_per_team()));
    launch(label, exec, device, static_cast<int>(divide_up(entries, batch)), 0,
           VisitProducts<Index, Offset, Visit>{operands, c, batch, visitor});
  }
};

}  // namespace Keyfold::detail::team
