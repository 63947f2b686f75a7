#pragma once

#include <Keyfold/backend/Bits.hpp>
#include <Keyfold/core/Allocate.hpp>
#include <Keyfold/map/detail/Chunks.hpp>
#include <Keyfold/map/detail/EmptiedByMove.hpp>
#include <Keyfold/map/detail/Tuning.hpp>
#include <Keyfold/map/detail/table/SlotKernels.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

namespace Keyfold::detail {

/// The largest capacity of any table: its slots are then still numbered by an int.
inline constexpr int largest_capacity = (1 << 30) - 1;

inline int checked_capacity(const char* operation, std::int64_t capacity) {
  if (capacity < 0 || capacity > largest_capacity) {
    throw std::invalid_argument(std::string(operation) + ": the capacity " +
                                std::to_string(capacity) + " is not between 0 and " +
                                std::to_string(largest_capacity));
  }
  return static_cast<int>(capacity);
}

/// Owns what a Table views, in one allocation: the cells, the pins, any values apart, and the
/// counters. A move leaves a table with no slots.
template <class Table, class MemorySpace>
class TableMemory {
  using Storage = typename Table::Storage;
  using Value = typename Table::value_type;
  using Hash = decltype(Table::hasher);
  using Equal = decltype(Table::equal);
  static_assert(alignof(typename Table::key_type) <= 64 && alignof(Value) <= 64,
                "Keyfold::Map: Kokkos aligns memory to 64 bytes, and a key or value needs more");

 public:
  template <class Exec>
  TableMemory(const Exec& exec, int capacity, const Hash& hash, const Equal& equal)
      : hash_(hash), equal_(equal) {
    own_.homes = Homes::of(slots_for(capacity));
    const auto slots = static_cast<std::size_t>(own_.homes.slots);
    const int users = is_cpu<Exec> ? exec.concurrency() : capacity / map_tuning::keys_per_counter;
    const int counters = power_of_two(users, map_tuning::most_counters);
    const int pins = Storage::has_values && !std::same_as<MemorySpace, Kokkos::HostSpace>
                         ? power_of_two(own_.homes.slots / map_tuning::slots_per_pin_count,
                                        map_tuning::most_pin_counts)
                         : 0;
    const auto units = [](std::size_t count) {
      return round_up(count, map_tuning::counter_spacing) / sizeof(ClearUnit);
    };
    const std::size_t pins_at = units(slots * Storage::cell_bytes);
    own_.zeroed_units = pins_at + units((pins + 1) * sizeof(unsigned));
    const std::size_t counters_at =
        own_.zeroed_units + (Storage::values_apart ? units(slots * sizeof(Value)) : 0);
    const std::size_t end = counters_at + units(counters * sizeof(Occupancy::Counter));
    own_.units = allocate<ClearUnit, MemorySpace>(exec, "Keyfold::Map::slots", end);

    own_.cells = {at<std::byte>(0), at<Value>(own_.zeroed_units)};
    own_.pins = {at<unsigned>(pins_at), pins - 1};
    own_.erasing = at<unsigned>(pins_at) + pins;
    own_.occupancy = {at<Occupancy::Counter>(counters_at), counters, capacity};

    clear(exec);
  }

  [[nodiscard]] Table table() const {
    return {own_.cells, own_.homes, own_.occupancy, own_.pins, own_.erasing, hash_, equal_};
  }

  [[nodiscard]] std::size_t bytes() const { return own_.units.size() * sizeof(ClearUnit); }

  template <class Exec>
  void clear(const Exec& exec) {
    constexpr int step = is_cpu<Exec> ? map_tuning::host_clear_bytes / sizeof(ClearUnit) : 1;
    const auto count = static_cast<std::int64_t>(own_.zeroed_units);
    const auto items = std::max<std::int64_t>(divide_up(count, step), own_.occupancy.counter_count);
    Kokkos::parallel_for("Keyfold::Map::clear", range(exec, items),
                         ClearTable<step>{own_.units.data(), count, own_.occupancy});
  }

  /// Waits for the instance.
  template <class Exec>
  [[nodiscard]] int size(const Exec& exec) const {
    Occupancy::Counter counters[map_tuning::most_counters];
    const int count = own_.occupancy.counter_count;
    read_back<MemorySpace>(exec, "Keyfold::Map::size", &counters[0], own_.occupancy.counters,
                           count);
    return Occupancy{&counters[0], count}.size();
  }

 private:
  struct Owned {
    Kokkos::View<ClearUnit*, MemorySpace> units;
    std::size_t zeroed_units = 0;
    Storage cells;
    Homes homes;
    Occupancy occupancy;
    Pins pins;
    unsigned* erasing = nullptr;
  };

  static int slots_for(int capacity) {
    return static_cast<int>((std::int64_t{capacity} * map_tuning::slots_per_ten_keys / 10) + 1);
  }

  static int power_of_two(int least, int most) {
    return std::min(static_cast<int>(std::bit_ceil<unsigned>(least)), most);
  }

  template <class T>
  [[nodiscard]] T* at(std::size_t unit) const {
    return reinterpret_cast<T*>(own_.units.data() + unit);
  }

  EmptiedByMove<Owned> own_;
  Hash hash_;
  Equal equal_;
};

}  // namespace Keyfold::detail
