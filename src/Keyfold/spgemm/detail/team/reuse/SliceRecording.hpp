#pragma once

#include <Keyfold/spgemm/detail/team/reuse/RecordTerms.hpp>
#include <Keyfold/spgemm/detail/team/reuse/ReplayTerms.hpp>
#include <Keyfold/spgemm/detail/team/schedule/Device.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>

namespace Keyfold::detail::team {

/// Owns the RecordedArrays, which take two and a half bytes a term and eight a run.
template <class Offset, class MemorySpace>
class SliceRecording {
 public:
  /// Records those of the `terms` that fall on an entry of `c`. Gives nothing if the budget is
  /// too small. Waits for `exec`.
  static std::optional<SliceRecording> make(const auto& exec, const auto& terms, const auto& c,
                                            std::size_t budget) {
    SliceRecording recording(Device(limits_of(exec)).teams);
    return recording.write(exec, terms, c, budget) ? std::optional(recording) : std::nullopt;
  }

  /// The working memory of `make`, and a bound on what it keeps of so many terms.
  static std::size_t bytes_to_make(std::size_t nnz) { return (nnz + 1) * sizeof(std::int64_t); }
  static std::size_t least_bytes(std::size_t terms) {
    return terms / slots_per_thread * (sizeof(Guide) + sizeof(Moves));
  }

  [[nodiscard]] const RecordedArrays<Offset>& arrays() const { return arrays_; }

  [[nodiscard]] std::size_t bytes() const {
    return (run_count_ * sizeof(Run)) + (slice_count_ * sizeof(Slice<Offset>)) +
           least_bytes(slice_count_ * arrays_.slots);
  }

  /// From now on, finds the value of A's entry i at `origins[i]`. Waits for `exec`.
  void read_a_through(const auto& exec, const Kokkos::View<Offset*, MemorySpace>& origins) const {
    Kokkos::parallel_for("Keyfold::SpgemmPlan::redirect_runs", range(exec, run_count_),
                         RedirectRuns<Offset>{arrays_.runs, origins.data()});
    exec.fence("Keyfold::SpgemmPlan::redirect_runs");
  }

  template <class Arithmetic>
  void replay(const auto& exec, const Arithmetic& values) const {
    const ReplayTerms<Offset, Arithmetic> kernel{
        .recording = arrays_, .values = values, .ahead = 2 * teams_};
    launch_teams("Keyfold::SpgemmPlan::replay", exec, slice_count_, kernel, kernel.scratch_bytes());
    const int teams = divide_up(2 * teams_, long_count_ + 1);
    launch_teams("Keyfold::SpgemmPlan::finish_long_entries", exec, long_count_ * teams,
                 FinishLongEntries<Offset, Arithmetic>{arrays_, values, teams});
  }

 private:
  explicit SliceRecording(int teams) : teams_(teams) {}

  bool write(const auto& exec, const auto& terms, const auto& c, std::size_t budget) {
    const auto words = allocate<std::int64_t, MemorySpace>(exec, "Keyfold::SpgemmPlan::words",
                                                           static_cast<std::size_t>(c.nnz) + 1);
    set_to_zero<MemorySpace>(exec, words.data(), words.size());
    terms.visit(exec, "Keyfold::SpgemmPlan::count_terms", c, CountTerms{words.data()});
    std::int64_t lined_up = 0;
    counts_to_starts(exec, "Keyfold::SpgemmPlan::line_up", words.data(), words.size(), lined_up);
    slice_count_ = divide_up<std::int64_t>(lined_up, arrays_.stretch);
    if (slice_count_ > NextSlot::most_slices || bytes() > budget) return false;

    int* taken = nullptr;
    memory_ =
        allocate_arrays<MemorySpace>(exec, "Keyfold::SpgemmPlan::slices", [&](HostArena& arena) {
          arrays_.moves = arena.take<Moves>(slice_count_ * threads_per_team);
          arrays_.guides = arena.take<Guide>(slice_count_ * threads_per_team);
          arrays_.slices = arena.take<Slice<Offset>>(slice_count_);
          arrays_.long_slices = arena.take<int>((lined_up / long_entry) + 1);
          taken = arena.take<int>(slice_count_);
        });
    set_to_zero<MemorySpace>(exec, arrays_.moves, slice_count_ * threads_per_team);
    set_to_zero<MemorySpace>(exec, arrays_.long_slices, 1);
    set_to_zero<MemorySpace>(exec, taken, slice_count_);
    Kokkos::parallel_for("Keyfold::SpgemmPlan::cut_slices", range(exec, slice_count_),
                         CutSlices<Offset>{words.data(), c.nnz, arrays_});
    launch_teams("Keyfold::SpgemmPlan::assign_slots", exec, slice_count_,
                 AssignSlots<Offset>{words.data(), arrays_});
    terms.visit(exec, "Keyfold::SpgemmPlan::count_runs", c,
                FormRuns<Offset, false>{words.data(), taken, arrays_});
    Kokkos::parallel_scan("Keyfold::SpgemmPlan::place_runs", range(exec, slice_count_),
                          PlaceRuns<Offset>{taken, arrays_.slices}, run_count_);
    if (bytes() > budget) return false;

    runs_ = allocate<Run, MemorySpace>(exec, "Keyfold::SpgemmPlan::runs", run_count_);
    arrays_.runs = runs_.data();
    terms.visit(exec, "Keyfold::SpgemmPlan::write_runs", c,
                FormRuns<Offset, true>{words.data(), taken, arrays_});
    read_back<MemorySpace>(exec, "Keyfold::SpgemmPlan::write_runs", &long_count_,
                           arrays_.long_slices);
    return true;
  }

  int teams_;
  RecordedArrays<Offset> arrays_;
  std::int64_t slice_count_ = 0;
  std::int64_t run_count_ = 0;
  int long_count_ = 0;
  Kokkos::View<std::byte*, MemorySpace> memory_;
  Kokkos::View<Run*, MemorySpace> runs_;
};

}  // namespace Keyfold::detail::team
