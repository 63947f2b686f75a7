#pragma once

#include <Keyfold/backend/Allocate.hpp>
#include <Keyfold/backend/Bits.hpp>
#include <Keyfold/map/detail/Chunks.hpp>
#include <Keyfold/map/detail/SlotKernels.hpp>
#include <Keyfold/map/detail/Tuning.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <bit>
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

/// Owns what a Table views, in one allocation: the cells, any values apart, and the counters.
template <class Table, class MemorySpace>
class TableMemory {
  using Storage = typename Table::Storage;
  using Value = typename Table::value_type;
  static_assert(alignof(typename Table::key_type) <= 64 && alignof(Value) <= 64,
                "Keyfold::Map: Kokkos aligns memory to 64 bytes, and a key or value needs more");

 public:
  template <class Exec, class Hash, class Equal>
  TableMemory(const Exec& exec, int capacity, const Hash& hash, const Equal& equal)
      : table_{{}, Homes::of(slots_for(capacity)), {}, hash, equal} {
    const auto slots = static_cast<std::size_t>(table_.homes.slots);
    const int users = is_cpu<Exec> ? exec.concurrency() : capacity / map_tuning::keys_per_counter;
    const int counters =
        std::min(static_cast<int>(std::bit_ceil<unsigned>(users)), map_tuning::most_counters);
    const auto blocks = [](std::size_t count) {
      return round_up(count, map_tuning::counter_spacing) / sizeof(Block);
    };
    cell_blocks_ = blocks(slots * Storage::cell_bytes);
    const std::size_t counters_at =
        cell_blocks_ + (Storage::values_apart ? blocks(slots * sizeof(Value)) : 0);
    const std::size_t end = counters_at + blocks(counters * sizeof(Occupancy::Counter));
    blocks_ = allocate<Block, MemorySpace>(exec, "Keyfold::Map::slots", end);

    table_.cells = {at<std::byte>(0), at<Value>(cell_blocks_)};
    table_.occupancy = {at<Occupancy::Counter>(counters_at), counters, capacity};

    clear(exec);
  }

  [[nodiscard]] const Table& table() const { return table_; }
  [[nodiscard]] std::size_t bytes() const { return blocks_.size() * sizeof(Block); }

  template <class Exec>
  void clear(const Exec& exec) {
    constexpr int step = is_cpu<Exec> ? map_tuning::host_clear_bytes / sizeof(Block) : 1;
    const auto count = static_cast<std::int64_t>(cell_blocks_);
    const auto items =
        std::max<std::int64_t>(divide_up(count, step), table_.occupancy.counter_count);
    Kokkos::parallel_for("Keyfold::Map::clear", Items<Exec>(exec, 0, items),
                         ClearTable<step>{blocks_.data(), count, table_.occupancy});
  }

  /// Waits for the instance.
  template <class Exec>
  [[nodiscard]] int size(const Exec& exec) const {
    Occupancy::Counter counters[map_tuning::most_counters];
    const int count = table_.occupancy.counter_count;
    read_back<MemorySpace>(exec, "Keyfold::Map::size", &counters[0], table_.occupancy.counters,
                           count);
    return Occupancy{&counters[0], count}.size();
  }

 private:
  static int slots_for(int capacity) {
    return static_cast<int>((std::int64_t{capacity} * map_tuning::slots_per_ten_keys / 10) + 1);
  }

  template <class T>
  [[nodiscard]] T* at(std::size_t block) const {
    return reinterpret_cast<T*>(blocks_.data() + block);
  }

  Kokkos::View<Block*, MemorySpace> blocks_;
  std::size_t cell_blocks_ = 0;
  Table table_;
};

}  // namespace Keyfold::detail
