#pragma once

#include <Keyfold/backend/gpu/Lanes.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstdint>

// A worker is the lanes that take a piece of work together: a lane group or a team. Each is a
// Keyfold::Group made of `parts()` groups of `lanes`, and adds reductions and a scan.

namespace Keyfold::detail {

/// Calls `use(i, item, before)` for each `item = load(i)`, where `before` is the sum of `weigh`
/// over the items before it. Items of no weight are passed over, unless `All`. Returns the total,
/// after a barrier.
template <bool All = false, class Worker, class Load, class Weigh, class Use>
KOKKOS_FORCEINLINE_FUNCTION auto scan(const Worker& worker, int count, const Load& load,
                                      const Weigh& weigh, const Use& use) {
  using lanes = typename Worker::lanes;
  using Item = decltype(load(0));
  using Weight = decltype(weigh(Item{}));
  using Total = decltype(Weight{} + 0);
  int first = 0;
  int last = count;
  Total before = 0;
  Total total = 0;
  if constexpr (Worker::is_team) {
    const int slice = divide_up<unsigned>(count, worker.size()) * lanes::width;
    first = worker.part() * slice;
    last = Kokkos::min(first + slice, count);
    KEYFOLD_DO_NOT_UNROLL
    for (int i = first + lanes::rank(); i < last; i += lanes::width) total += weigh(load(i));
    total = worker.sum_of_parts(lanes::sum(total), before);
  }
  KEYFOLD_DO_NOT_UNROLL
  for (; lanes::in_step(first < last); first += lanes::width) {
    const int i = first + lanes::rank();
    const Item item = i < last ? load(i) : Item{};
    const Weight weight = weigh(item);
    const bool wanted = All ? i < last : weight != 0;
    const std::uint32_t votes = lanes::ballot(wanted);
    if constexpr (std::same_as<Weight, bool>) {
      if (wanted) use(i, item, before + lanes::count_before(votes));
      before += popcount(votes);
    } else if (lanes::in_step(votes != 0)) {
      const Total through = lanes::inclusive_sum(weight);
      if (wanted) use(i, item, before + through - weight);
      before += lanes::from(through, lanes::width - 1);
    }
  }
  worker.barrier();
  return Worker::is_team ? total : before;
}

/// What all kinds of worker do alike.
template <class Self, int Width>
struct WorkerBase {  // NOLINT(bugprone-crtp-constructor-accessibility): workers are aggregates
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
  KOKKOS_FORCEINLINE_FUNCTION int pack(int count, const Keep& keep, const Emit& emit) const {
    return scan(
        self(), count, keep, [](bool kept) { return kept; },
        [&](int i, bool, int place) { emit(i, place); });
  }

  template <std::integral T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T sum(T value) const {
    return self().combine(lanes::sum(value), [](T& x, T y) { x += y; });
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool any(bool vote) const {
    return self().combine(lanes::ballot(vote), [](std::uint32_t& x, std::uint32_t y) { x |= y; }) !=
           0;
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

  template <class T, class Join>
  KOKKOS_FORCEINLINE_FUNCTION static T combine(const T& value, const Join& /*join*/) {
    return value;
  }
};

}  // namespace Keyfold::detail
