#pragma once

#include <Keyfold/core/Allocate.hpp>
#include <Keyfold/core/Arena.hpp>
#include <Keyfold/spgemm/detail/team/reuse/RecordedRows.hpp>
#include <Keyfold/spgemm/detail/team/schedule/Device.hpp>
#include <Keyfold/spgemm/detail/team/terms/VisitTerms.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>

namespace Keyfold::detail::team {

/// Owns the RecordedRows, which take a byte or two for each place, and six for each entry of A.
template <class Offset, class MemorySpace>
class RowRecording {
 public:
  /// Records all `terms` of the product whose pattern is `c`. Gives nothing if the budget is too
  /// small, or a row too long. Longer rows will do if the sums must be `in_order`. Waits for
  /// `exec`.
  template <class Value, class Index>
  static std::optional<RowRecording> make(const auto& exec, const AllTerms<Index, Offset>& terms,
                                          const TiledRows<Index, Offset>& tiled, bool b_is_sorted,
                                          const Pattern<Index, Offset>& c, bool in_order,
                                          std::size_t budget) {
    const auto& a = terms.operands.a;
    const bool suited =
        in_order || terms.count / least_replayed_length >= static_cast<std::int64_t>(a.nnz);
    if (terms.count == 0 || !suited) return std::nullopt;
    std::int64_t continuing = 0;
    if (b_is_sorted && tiled.tiles != nullptr) {
      Kokkos::parallel_reduce("Keyfold::SpgemmPlan::find_supernodes", range(exec, a.nnz),
                              CountContinuingTerms<Index, Offset>{terms.operands, tiled},
                              continuing);
    }
    RowRecording made;
    auto& rows = made.arrays_;
    rows.rows = a.rows;
    rows.supernodes = 2 * continuing >= terms.count;
    rows.width = rows.supernodes
                     ? group_width
                     : width_for(static_cast<double>(terms.count) / static_cast<double>(a.nnz));
    int* repeats = nullptr;
    const auto cut = [&](HostArena& arena) {
      rows.starts = arena.take<typename RecordedRows<Offset>::Start>(rows.rows + 1);
      rows.first_terms = arena.take<std::int64_t>(rows.rows + 1);
      rows.b_starts = arena.take<std::uint32_t>(a.nnz);
      rows.b_lengths = arena.take<std::uint16_t>(a.nnz);
      repeats = arena.take<int>(1);
    };
    if (measure(cut) + (terms.count - continuing) > budget) return std::nullopt;
    made.memory_ = allocate_arrays<MemorySpace>(exec, "Keyfold::SpgemmPlan::rows", cut);

    const std::int64_t fair =
        free_steps + (terms.count / (Device(limits_of(exec)).teams * terms_per_step));
    const std::int64_t limit =
        std::min<std::int64_t>(in_order ? ordered_patience * fair : fair,
                               std::numeric_limits<std::uint16_t>::max() / group_width);
    std::int64_t steps = 0;
    std::int64_t longest = 0;
    std::int64_t bundle = 0;
    using Max = Kokkos::Max<std::int64_t>;
    Kokkos::parallel_reduce(
        "Keyfold::SpgemmPlan::measure_rows", range(exec, rows.rows + 1),
        MeasureRows<Index, Offset>{terms.operands, tiled, c.row_map, rows, limit}, Max(steps),
        Max(longest), Max(bundle));
    rows.place_bytes = longest > 256 ? 2 : 1;
    if (steps > limit || bundle * sizeof(Value) > most_bundle_bytes) return std::nullopt;

    using Record = RecordRows<Index, Offset>;
    const std::size_t table_bytes = group_width / rows.width * Record::Table::bytes_for(longest);
    if (table_bytes > most_recording_bytes) return std::nullopt;

    std::int64_t places = 0;
    counts_to_starts(exec, "Keyfold::SpgemmPlan::first_terms", rows.first_terms, rows.rows + 1,
                     places);
    const auto place_bytes = static_cast<std::size_t>(places) * rows.place_bytes;
    if (made.bytes() + place_bytes > budget) return std::nullopt;

    made.largest_bundle_ = static_cast<int>(bundle);
    made.places_ =
        allocate<std::uint8_t, MemorySpace>(exec, "Keyfold::SpgemmPlan::places", place_bytes);
    rows.places = made.places_.data();
    if (!b_is_sorted) set_to_zero<MemorySpace>(exec, repeats, 1);
    launch_groups<2 * resident_counting_bundles, recording_bundles_per_team>(
        "Keyfold::SpgemmPlan::record_rows", exec, rows.bundles(),
        Record{.operands = terms.operands,
               .tiled = tiled,
               .sorted = b_is_sorted,
               .c_entries = c.entries,
               .longest = static_cast<int>(longest),
               .recording = rows,
               .repeats = repeats},
        table_bytes);
    int repeated = 0;
    if (!b_is_sorted)
      read_back<MemorySpace>(exec, "Keyfold::SpgemmPlan::record_rows", &repeated, repeats);
    return repeated == 0 ? std::optional(made) : std::nullopt;
  }

  [[nodiscard]] const RecordedRows<Offset>& arrays() const { return arrays_; }
  [[nodiscard]] std::size_t bytes() const {
    return memory_.size() + places_.size() + (origins_.size() * sizeof(Offset));
  }

  /// From now on, finds the value of A's entry i at `origins[i]`, which it keeps.
  void read_a_through(const auto& /*exec*/, const Kokkos::View<Offset*, MemorySpace>& origins) {
    origins_ = origins;
    arrays_.origins = origins_.data();
  }

  template <class Arithmetic>
  void replay(const auto& exec, const Arithmetic& values) const {
    if (arrays_.place_bytes == 1) {
      replay_with<std::uint8_t>(exec, values);
    } else {
      replay_with<std::uint16_t>(exec, values);
    }
  }

 private:
  RowRecording() = default;

  template <class Place, class Arithmetic>
  void replay_with(const auto& exec, const Arithmetic& values) const {
    const std::string label = "Keyfold::SpgemmPlan::replay_rows";
    const std::size_t bytes = largest_bundle_ * sizeof(typename Arithmetic::value_type);
    if (arrays_.supernodes) {
      launch_groups<resident_supernode_bundles>(
          label, exec, arrays_.bundles(),
          ReplayRows<Offset, Arithmetic, Place, true>{arrays_, values}, bytes);
    } else {
      launch_groups<resident_replaying_bundles>(
          label, exec, arrays_.bundles(),
          ReplayRows<Offset, Arithmetic, Place, false>{arrays_, values}, bytes);
    }
  }

  RecordedRows<Offset> arrays_;
  int largest_bundle_ = 0;  ///< in entries of C
  Kokkos::View<std::byte*, MemorySpace> memory_;
  Kokkos::View<std::uint8_t*, MemorySpace> places_;
  Kokkos::View<Offset*, MemorySpace> origins_;
};

}  // namespace Keyfold::detail::team
