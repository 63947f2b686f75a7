// N distinct, scattered keys of three int16, with int values, in a table of capacity 2N.

#include "Harness.hpp"

#include <Keyfold/map/Map.hpp>

#include <Kokkos_UnorderedMap.hpp>

#include <concepts>
#include <cstdint>
#include <string>
#include <type_traits>

namespace Keyfold::bench {
namespace {

struct Voxel {
  std::int16_t x, y, z;
};

struct Batch {
  Array<Voxel> keys;
  Array<int> values;
  Array<int> slots;
};

struct Bulk {
  Map<Voxel, int> map;

  explicit Bulk(int capacity) : map(Exec{}, capacity) {}
  void insert(const Batch& b) { map.insert(Exec{}, b.keys, b.values); }
  void find(const Batch& b) const { map.find(Exec{}, b.keys, b.slots); }
  void erase(const Batch& b) { map.erase(Exec{}, b.keys); }
  void clear() { map.clear(Exec{}); }
  [[nodiscard]] int size() const { return map.size(Exec{}); }
  [[nodiscard]] auto ref() const { return map.ref(); }
};

/// One thread for each key. Keyfold's reference and Kokkos' map have the same three calls.
template <class Ref>
struct EachKey {
  struct Insert {};
  struct Find {};
  struct Erase {};

  Ref map;
  Batch b;

  [[nodiscard]] KOKKOS_FUNCTION auto key(int i) const {
    if constexpr (std::same_as<typename Ref::key_type, Voxel>) {
      return b.keys(i);
    } else {
      return detail::to_bits(b.keys(i));
    }
  }

  KOKKOS_FUNCTION void operator()(Insert, int i) const {
    static_cast<void>(map.insert(key(i), b.values(i)));
  }
  KOKKOS_FUNCTION void operator()(Find, int i) const {
    b.slots(i) = static_cast<int>(map.find(key(i)));
  }
  KOKKOS_FUNCTION void operator()(Erase, int i) const { map.erase(key(i)); }

  template <class Tag>
  void run(Tag) const {
    Kokkos::parallel_for(Kokkos::RangePolicy<Exec, Tag>(0, b.keys.size()), *this);
  }
  void insert() const { run(Insert{}); }
  void find() const { run(Find{}); }
  void erase() const { run(Erase{}); }
};

struct InKernel : Bulk {
  using Bulk::Bulk;
  using Each = EachKey<MapRef<Voxel, int>>;

  // NOLINTBEGIN(*-shadowing-base-method): the benchmark is a template on the contender
  void insert(const Batch& b) const { Each{ref(), b}.insert(); }
  void find(const Batch& b) const { Each{ref(), b}.find(); }
  void erase(const Batch& b) const { Each{ref(), b}.erase(); }
  // NOLINTEND(*-shadowing-base-method)
};

struct Unordered {
  /// On a GPU, Kokkos' map faults on a key that is not aligned to four bytes.
  using Key = std::conditional_t<detail::is_cpu<Exec>, Voxel, std::uint64_t>;
  using Table = Kokkos::UnorderedMap<Key, int>;
  Table map;

  explicit Unordered(int capacity) : map(capacity) {}
  void insert(const Batch& b) const { EachKey<Table>{map, b}.insert(); }
  void find(const Batch& b) const { EachKey<Table>{map, b}.find(); }
  void erase(const Batch& b) {
    map.begin_erase();
    EachKey<Table>{map, b}.erase();
    map.end_erase();
  }
  void clear() { map.clear(); }
  [[nodiscard]] int size() const { return static_cast<int>(map.size()); }
  [[nodiscard]] Table ref() const { return map; }
};

Batch make_batch(int n) {
  const Batch b{Array<Voxel>("keys", n), Array<int>("values", n), Array<int>("slots", n)};
  Kokkos::parallel_for(
      items(n), KOKKOS_LAMBDA(std::int64_t i) {
        const std::uint64_t bits = shuffled(i);
        b.keys(i) = {static_cast<std::int16_t>(bits), static_cast<std::int16_t>(bits >> 16),
                     static_cast<std::int16_t>(bits >> 32)};
        b.values(i) = static_cast<int>(i);
      });
  return b;
}

/// Counts the keys whose slot holds their value.
template <class Ref>
struct CountRight {
  Ref map;
  Batch b;

  KOKKOS_FUNCTION void operator()(std::int64_t i, int& count) const {
    if (b.slots(i) < 0) return;
    if constexpr (std::same_as<Ref, Unordered::Table>) {
      count += map.value_at(b.slots(i)) == i;
    } else {
      count += map.value(b.slots(i)) == i;
    }
  }
};

/// The table, and the bytes that its constructor allocates.
template <class Table>
Table make_table(benchmark::State& state) {
  static std::uint64_t bytes = 0;
  bytes = 0;
  Kokkos::Tools::Experimental::set_allocate_data_callback(
      [](Kokkos_Profiling_SpaceHandle, const char*, const void*, std::uint64_t n) { bytes += n; });
  Table table(2 * static_cast<int>(state.range(0)));
  Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);
  state.counters["MB"] = static_cast<double>(bytes) / 1e6;
  return table;
}

template <class Table>
void time_operation(benchmark::State& state, const std::string& operation) {
  const auto n = static_cast<int>(state.range(0));
  const Batch b = make_batch(n);
  auto table = make_table<Table>(state);
  const auto insert = [&] { table.insert(b); };
  const auto find = [&] { table.find(b); };
  const auto clear = [&] { table.clear(); };
  const auto found = [&] {
    int count = 0;
    Kokkos::parallel_reduce(items(n), CountRight<decltype(table.ref())>{table.ref(), b}, count);
    return count;
  };
  const auto holds = [&](int count) {
    return [&, count] {
      find();
      return table.size() == count && found() == count;
    };
  };
  if (operation == "insert") return measure(state, clear, insert, holds(n));
  if (operation == "erase") return measure(state, insert, [&] { table.erase(b); }, holds(0));
  if (operation == "clear") return measure(state, insert, clear, holds(0));
  insert();
  if (operation == "find") return measure(state, {}, find, [&] { return found() == n; });
  if constexpr (std::same_as<Table, Bulk>) {
    bool valid = false;
    if (operation == "valid") {
      return measure(state, {}, [&] { valid = table.map.valid(Exec{}); }, [&] { return valid; });
    }
    if (operation == "rehash") {
      return measure(state, {}, [&] { table.map.rehash(Exec{}, 2 * n); }, holds(n));
    }
    const auto extract = [&] { valid = table.map.extract(Exec{}, b.keys, b.slots) == n; };
    measure(state, {}, extract, [&] {
      Array<int> values("values", n);
      table.map.find_values(Exec{}, b.keys, values, -1);
      return valid && same(values, b.slots, n);
    });
  }
}

}  // namespace

void add_map_benchmarks() {
  const auto add_for = [](const std::string& operation, const std::string& name, auto* time) {
    add("map/" + operation + "/" + name, {1'000, 100'000, 10'000'000},
        [=](benchmark::State& state) { time(state, operation); });
  };
  for (const std::string operation : {"insert", "find", "erase", "clear"}) {
    add_for(operation, "bulk", time_operation<Bulk>);
    if (operation != "clear") add_for(operation, "in_kernel", time_operation<InKernel>);
    add_for(operation, "UnorderedMap", time_operation<Unordered>);
  }
  for (const char* operation : {"valid", "rehash", "extract"}) {
    add_for(operation, "bulk", time_operation<Bulk>);
  }
}

}  // namespace Keyfold::bench
