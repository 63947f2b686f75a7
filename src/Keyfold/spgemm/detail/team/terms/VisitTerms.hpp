#pragma once

#include <Keyfold/core/Search.hpp>
#include <Keyfold/core/TeamWorker.hpp>
#include <Keyfold/sparse/pattern/Entries.hpp>
#include <Keyfold/spgemm/detail/engine/Operands.hpp>
#include <Keyfold/spgemm/detail/team/terms/DealTerms.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdint>
#include <string>

namespace Keyfold::detail::team {

template <class Index, class Offset>
struct CountAllTerms {
  Operands<Index, Offset> operands;

  KOKKOS_FUNCTION void operator()(std::int64_t k, std::int64_t& sum) const {
    sum += operands.b.length(operands.a.entries[k]);
  }
};

/// The entries that one term joins.
template <class Offset>
struct Term {
  Offset a;
  Offset b;
  Offset c;
};

/// Calls `visit(lanes, active, term)` on all lanes of a group. Each term that falls on an
/// entry of `c` is active once. A team takes `batch` entries of A, and every launch gives each lane
/// the same terms.
template <class Index, class Offset, class Visit>
struct VisitTerms {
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
    const auto terms = team.template sum<std::int64_t>(
        team.rank() < length ? operands.b.length(operands.a.entries[first + team.rank()]) : 0);
    for_each_step<lanes>(
        split<group_width>(length, team.part(), team.parts(), terms / 4),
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
                Term<Offset>{source.a, entry.b, found});
        });
  }
};

/// All terms of checked operands, in equal shares whatever the rows.
template <class Index, class Offset>
struct AllTerms {
  Operands<Index, Offset> operands;
  std::int64_t count = 0;

  /// Waits for `exec`.
  AllTerms(const auto& exec, const Operands<Index, Offset>& patterns) : operands(patterns) {
    Kokkos::parallel_reduce("Keyfold::spgemm::count_terms", range(exec, operands.a.nnz),
                            CountAllTerms<Index, Offset>{operands}, count);
  }

  template <class Visit>
  void visit(const auto& exec, const std::string& label, const Pattern<Index, Offset>& c,
             const Visit& visitor) const {
    const auto entries = static_cast<std::int64_t>(operands.a.nnz);
    const auto batch = static_cast<int>(
        std::clamp<std::int64_t>(visit_share / ((count / (entries + 1)) + 1), 1, threads_per_team));
    launch_teams(label, exec, divide_up(entries, batch),
                 VisitTerms<Index, Offset, Visit>{operands, c, batch, visitor});
  }
};

}  // namespace Keyfold::detail::team
