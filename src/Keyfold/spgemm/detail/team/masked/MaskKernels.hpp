#pragma once

#include <Keyfold/accumulator/MergeRules.hpp>
#include <Keyfold/core/Search.hpp>
#include <Keyfold/spgemm/detail/team/terms/VisitTerms.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace Keyfold::detail::team {

/// Sums each term straight into its entry, and flags that if there are `hits`.
template <class Offset, class Arithmetic>
struct AddToEntries {
  Arithmetic values;
  Offset* hits;

  KOKKOS_FUNCTION void operator()(std::int64_t entry) const {
    if (hits != nullptr) hits[entry] = 0;
    if constexpr (Arithmetic::with_values) values.c[entry] = Arithmetic::zero();
  }

  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Lanes, bool active, Term<Offset> term) const {
    if (active && hits != nullptr) relaxed_store(hits + term.c, Offset{1});
    if constexpr (Arithmetic::with_values) {
      if (active) {
        merge_globally<typename Arithmetic::Add>(
            values.c + term.c, Arithmetic::multiply(values.a[term.a], values.b[term.b]));
      }
    }
  }
};

template <class ExecutionSpace, class Index, class Offset, class Arithmetic>
void add_terms(const ExecutionSpace& exec, const AllTerms<Index, Offset>& terms,
               const Pattern<Index, Offset>& c, const Arithmetic& values, Offset* hits = nullptr) {
  const AddToEntries<Offset, Arithmetic> add{values, hits};
  Kokkos::parallel_for("Keyfold::spgemm::clear_entries", range(exec, c.nnz), add);
  terms.visit(exec, "Keyfold::spgemm::add_terms", c, add);
}

template <class Index, class Offset>
struct KeepUnmasked {
  const Index* columns;
  Pattern<Index, Offset> mask;
  Offset* kept;

  KOKKOS_FUNCTION void operator()(Index row, Offset entry) const {
    const Offset at = first_at_least(mask.entries, mask.begin(row), mask.end(row), columns[entry]);
    kept[entry] = at < mask.end(row) && mask.entries[at] == columns[entry] ? 0 : 1;
  }
};

template <class Value, class Index, class Offset>
struct PackKept {
  Pattern<Index, Offset> candidates;
  const Value* sums;
  const Offset* places;  ///< the kept candidates before each one
  Offset* row_map;
  Index* entries;
  Value* values;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    if (i <= static_cast<std::int64_t>(candidates.rows)) {
      row_map[i] = i == 0 ? 0 : places[candidates.row_map[i]];
    }
    if (i < static_cast<std::int64_t>(candidates.nnz) && places[i] != places[i + 1]) {
      entries[places[i]] = candidates.entries[i];
      if (sums != nullptr) values[places[i]] = sums[i];
    }
  }
};

}  // namespace Keyfold::detail::team
