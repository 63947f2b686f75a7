#pragma once

#include <Keyfold/backend/gpu/Machine.hpp>
#include <Keyfold/backend/gpu/Memory.hpp>
#include <Keyfold/core/Arena.hpp>
#include <Keyfold/core/Workers.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstddef>
#include <string>

namespace Keyfold::detail {

/// Lane groups to a team. Eight groups of 32 leave each enough scratch for a row of its own.
inline constexpr int groups_per_team = 8;
inline constexpr int threads_per_team = groups_per_team * group_width;

/// A team keeps a post of this many bytes for each group, and room to align its scratch.
inline constexpr int post_bytes = 32;
inline constexpr int own_team_bytes = (groups_per_team * post_bytes) + Arena<>::alignment;

/// A whole team, with its scratch memory.
template <class Handle>
class TeamWorker : public WorkerBase<TeamWorker<Handle>, group_width> {
  using L = Lanes<group_width>;

 public:
  static constexpr bool is_team = true;

  KOKKOS_FORCEINLINE_FUNCTION TeamWorker(const Handle& handle, int scratch_bytes)
      : handle_(handle), part_(L::from(handle.team_rank(), 0)) {
    const int bytes = scratch_bytes + own_team_bytes - Arena<>::alignment;
    void* memory = handle.team_scratch(0).get_shmem_aligned(bytes, Arena<>::alignment);
    scratch_ = Arena<>(assume_scratch(static_cast<std::byte*>(memory)), bytes);
    posts_ = scratch_.take<std::byte>(groups_per_team * post_bytes);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int part() const { return part_; }
  KOKKOS_FORCEINLINE_FUNCTION static constexpr int parts() { return groups_per_team; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int index() const { return handle_.league_rank(); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int teams() const { return handle_.league_size(); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Arena<> scratch() const { return scratch_; }
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { handle_.team_barrier(); }

  /// Folds one value from each group with `join(T& into, const T& other)`.
  template <class T, class Join>
  KOKKOS_FORCEINLINE_FUNCTION T combine(const T& value, const Join& join) const {
    T result = post(value)[Lanes<groups_per_team>::rank()];
    KEYFOLD_UNROLL
    for (int bit = 1; bit < groups_per_team; bit *= 2) {
      join(result, L::from(result, L::rank() ^ bit));
    }
    barrier();
    return result;
  }

  /// Adds up one value from each group, and sets `before` to the sum over the earlier groups.
  template <std::integral T>
  KOKKOS_FORCEINLINE_FUNCTION T sum_of_parts(T value, T& before) const {
    const T* posts = post(value);
    const T posted = L::rank() < groups_per_team ? posts[L::rank()] : 0;
    before = L::sum(L::rank() < part() ? posted : T{0});
    barrier();
    return L::sum(posted);
  }

 private:
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION const T* post(const T& value) const {
    static_assert(sizeof(T) <= post_bytes);
    T* posts = reinterpret_cast<T*>(posts_);
    if (L::rank() == 0) posts[part()] = value;
    barrier();
    return posts;
  }

  const Handle& handle_;
  int part_;  ///< taken from one lane, which shows the compiler that branches on it do not diverge
  Arena<> scratch_;
  std::byte* posts_ = nullptr;
};

template <class Kernel>
struct TeamKernel {
  Kernel kernel;
  int scratch_bytes;

  template <class Handle>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Handle& handle) const {
    kernel(TeamWorker<Handle>(handle, scratch_bytes));
    end_team(handle);
  }
};

/// Teams that share a multiprocessor, which caps a thread at 64 registers.
inline constexpr int resident_teams = 4;

/// Runs `kernel(TeamWorker)` in `league` teams, with registers for `Resident` of them at a time.
template <int Resident = resident_teams, class Exec, class Kernel>
void launch_teams(const std::string& label, const Exec& exec, std::integral auto league,
                  const Kernel& kernel, int scratch_bytes = 0) {
  if (league == 0) return;
  run_teams<groups_per_team, Resident>(label, exec, static_cast<int>(league),
                                       scratch_bytes + own_team_bytes,
                                       TeamKernel<Kernel>{kernel, scratch_bytes});
}

}  // namespace Keyfold::detail
