#pragma once

#include <Keyfold/accumulator/Groups.hpp>
#include <Keyfold/backend/Atomics.hpp>
#include <Keyfold/backend/Lanes.hpp>
#include <Keyfold/spgemm/detail/Arena.hpp>
#include <Keyfold/spgemm/detail/team/Tuning.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstdint>

// The two kinds of worker that take a row. Each is a Keyfold::Group made of `parts()` groups of
// `lanes`, and adds reductions and a scan.

namespace Keyfold::detail::team {

/// Calls `use(i, item, before)` for each `item = load(i)` of nonzero `weigh(item)`, where `before`
/// is the weight of the items before it. Returns the total, after a barrier.
template <class Worker, class Load, class Weigh, class Use>
KOKKOS_FORCEINLINE_FUNCTION int scan(const Worker& worker, int count, const Load& load,
                                     const Weigh& weigh, const Use& use) {
  using lanes = typename Worker::lanes;
  using Item = decltype(load(0));
  int first = 0;
  int last = count;
  int before = 0;
  int total = 0;
  if constexpr (Worker::is_team) {
    const int slice = round_up(divide_up(count, worker.parts()), lanes::width);
    first = worker.part() * slice;
    last = Kokkos::min(first + slice, count);
    for (int i = first + lanes::rank(); i < last; i += lanes::width) {
      total += weigh(load(i));
    }
    worker.for_each_part(lanes::sum(total), [&, sum = 0](int part, int weight) mutable {
      before = part == worker.part() ? sum : before;
      total = sum += weight;
    });
  }
  KEYFOLD_DO_NOT_UNROLL
  for (; lanes::in_step(first < last); first += lanes::width) {
    const int i = first + lanes::rank();
    const Item item = i < last ? load(i) : Item{};
    const auto weight = weigh(item);
    const std::uint32_t votes = lanes::ballot(weight != 0);
    if constexpr (std::same_as<decltype(weight), const bool>) {
      if (weight) {
        use(i, item, before + lanes::count_before(votes));
      }
      before += popcount(votes);
    } else if (lanes::in_step(votes != 0)) {
      const int through = lanes::inclusive_sum(weight);
      if (weight != 0) {
        use(i, item, before + through - weight);
      }
      before += lanes::from(through, lanes::width - 1);
    }
  }
  worker.barrier();
  return Worker::is_team ? total : before;
}

/// What both kinds of worker do alike.
template <class Self, int Width>
struct WorkerBase {
  using lanes = Lanes<Width>;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int rank() const {
    return (self().part() * Width) + lanes::rank();
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int size() const { return self().parts() * Width; }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(int count, const Body& body) const {
    KEYFOLD_DO_NOT_UNROLL
    for (unsigned i = rank(); i < static_cast<unsigned>(count); i += size()) {
      body(static_cast<int>(i));
    }
  }

  template <class Keep, class Emit>
  KOKKOS_FORCEINLINE_FUNCTION void pack(int count, const Keep& keep, const Emit& emit) const {
    scan(
        self(), count, keep, [](bool kept) { return kept; },
        [&](int i, bool, int place) { emit(i, place); });
  }

  template <std::integral T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T sum(T value) const {
    T result = 0;
    self().for_each_part(lanes::sum(value), [&](int, T part) { result += part; });
    return result;
  }

  template <std::integral T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T min(T value) const {
    self().for_each_part(lanes::min(value), [&](int, T part) { value = Kokkos::min(value, part); });
    return value;
  }

  template <std::integral T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T max(T value) const {
    self().for_each_part(lanes::max(value), [&](int, T part) { value = Kokkos::max(value, part); });
    return value;
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const Self& self() const {
    return static_cast<const Self&>(*this);
  }
};

/// One group of lanes.
template <int Width>
struct LaneWorker : WorkerBase<LaneWorker<Width>, Width> {
  static constexpr bool is_team = false;

  KOKKOS_FORCEINLINE_FUNCTION static constexpr int part() { return 0; }
  KOKKOS_FORCEINLINE_FUNCTION static constexpr int parts() { return 1; }
  KOKKOS_FORCEINLINE_FUNCTION static void barrier() { Lanes<Width>::barrier(); }

  template <class T, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each_part(T value, Visit visit) {
    visit(0, value);
  }
};

/// A whole team, with its scratch memory.
template <class ExecutionSpace>
class TeamWorker : public WorkerBase<TeamWorker<ExecutionSpace>, lane_width<ExecutionSpace>> {
 public:
  using Handle = typename Kokkos::TeamPolicy<ExecutionSpace>::member_type;
  static constexpr bool is_team = true;
  static constexpr int width = lane_width<ExecutionSpace>;

  /// The scratch that the worker takes for itself, alignment included.
  static constexpr int own_bytes = (groups_per_team * sizeof(std::int64_t)) + Arena<int>::alignment;

  KOKKOS_FORCEINLINE_FUNCTION TeamWorker(const Handle& handle, int scratch_bytes)
      : handle_(handle) {
    const int bytes = scratch_bytes + own_bytes - Arena<int>::alignment;
    void* memory = handle.team_scratch(0).get_shmem_aligned(bytes, Arena<int>::alignment);
    scratch_ = Arena<int>(assume_scratch(static_cast<std::byte*>(memory)), bytes);
    mailbox_ = scratch_.take<std::int64_t>(groups_per_team);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int part() const { return handle_.team_rank(); }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int parts() const {
    return width > 1 ? groups_per_team : handle_.team_size();
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int index() const { return handle_.league_rank(); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int teams() const { return handle_.league_size(); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Arena<int> scratch() const { return scratch_; }
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { handle_.team_barrier(); }

  /// Each group posts one value, and then every lane calls `visit(part, value)` for them in turn.
  template <std::integral T, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_part(T value, Visit visit) const {
    T* posts = reinterpret_cast<T*>(mailbox_);
    if (Lanes<width>::rank() == 0) {
      posts[part()] = value;
    }
    barrier();
    for (int other = 0; other < parts(); ++other) {
      visit(other, posts[other]);
    }
    barrier();
  }

 private:
  const Handle& handle_;
  Arena<int> scratch_;
  std::int64_t* mailbox_ = nullptr;
};

}  // namespace Keyfold::detail::team
