// Inserts, merges, erasures and searches in one kernel.

#include "map/Driver.hpp"

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <unordered_map>
#include <vector>

namespace Keyfold::test {
namespace {

/// On a CPU, threads take turns at neighbouring items, as a GPU's lanes do.
template <class Kernel>
struct Interleaved {
  Kernel kernel;
  int workers;
  int count;

  KOKKOS_FUNCTION void operator()(int worker) const {
    for (int i = worker; i < count; i += workers) kernel(i);
  }
};

template <class Kernel>
void run_interleaved(const Exec& exec, int count, const Kernel& kernel,
                     int most_workers = 1 << 30) {
  const int workers = std::min({count, exec.concurrency(), most_workers});
  Kokkos::parallel_for(Kokkos::RangePolicy(exec, 0, workers),
                       Interleaved<Kernel>{kernel, workers, count});
}

template <class Kind>
Array<typename Kind::Key> keys_below(const Exec& exec, int count) {
  std::vector<typename Kind::Key> list;
  list.reserve(count);
  for (int id = 0; id < count; ++id) list.push_back(Kind::key(id, id));
  return array_of(exec, list);
}

std::vector<int> ids_below(int count) {
  std::vector<int> ids(count);
  std::iota(ids.begin(), ids.end(), 0);
  return ids;
}

/// Erases keys 0 to 63 and inserts keys 1000 to 1063, each four times.
template <class Ref>
struct Replace {
  Ref map;
  Array<typename Ref::key_type> keys;
  bool in_turn;     ///< whether each insert follows an erasure by the same thread, and so has room
  Array<int> told;  ///< that they erased, inserted, and found the table full

  KOKKOS_FUNCTION void operator()(int i) const {
    const int k = i / 8;
    if ((in_turn || i % 2 == 0) && map.erase(keys(k))) Kokkos::atomic_inc(&told(0));
    if (!in_turn && i % 2 == 0) return;
    const InsertStatus status = map.insert(keys(1000 + k)).status;
    if (status != InsertStatus::merged) {
      Kokkos::atomic_inc(&told(status == InsertStatus::inserted ? 1 : 2));
    }
  }
};

TEMPLATE_TEST_CASE("One kernel erases some colliding keys while it inserts others", "[map]",
                   WideKeys, ShortKeys) {
  const bool in_turn = GENERATE(false, true);
  Driver<TestType> table(in_turn ? 64 : 128, 1, true);
  const auto keys = keys_below<TestType>(table.exec, 1064);
  for (int round = 0; round < 100; ++round) {
    table.map.clear(table.exec);
    table.apply(Operation::insert, ids_below(64));
    const auto told = array_of(table.exec, std::vector<int>(3));
    run_interleaved(
        table.exec, 512,
        Replace<typename TestType::Table::ref_type>{table.map.ref(), keys, in_turn, told});
    REQUIRE(vector_of(table.exec, told) == std::vector{64, 64, 0});
    REQUIRE(table.map.size(table.exec) == 64);
    REQUIRE(table.map.valid(table.exec));
    REQUIRE(std::ranges::all_of(table.contents(), [](auto entry) { return entry.first >= 1000; }));
  }
}

/// Random calls on the first `changing` keys, in a table that has room for all keys and no more.
/// The other keys stay in it, but for the last, which stays out.
template <class Ref>
struct Churn {
  static constexpr bool has_values = !std::is_void_v<typename Ref::value_type>;

  Ref map;
  Array<typename Ref::key_type> keys;
  int changing;
  unsigned seed;
  Array<int> balance;  ///< for each key, inserts less erasures
  Array<int> faults;

  KOKKOS_FUNCTION void operator()(int i) const {
    const std::uint64_t noise = detail::absorb(detail::absorb(seed, i), 0) >> 32;
    const auto id = static_cast<int>(noise / 8 % changing);
    const int outsider = keys.extent_int(0) - 1;
    if (noise % 8 < 3) {
      if (map.erase(keys(id))) Kokkos::atomic_dec(&balance(id));
    } else if (noise % 8 < 7) {
      const InsertStatus status = offer(id).status;
      if (status == InsertStatus::inserted) Kokkos::atomic_inc(&balance(id));
      if (status == InsertStatus::full) Kokkos::atomic_inc(&faults(0));
    } else if (!map.contains(keys(changing + (id % (outsider - changing)))) ||
               map.contains(keys(outsider))) {
      Kokkos::atomic_inc(&faults(1));
    }
  }

  /// A key's value is its number, so a merge that reaches another key's is seen at once.
  struct WithItself {
    KOKKOS_FUNCTION int operator()(int x, int y) const {
      if (x != y) Kokkos::abort("a value was merged into another key's");
      return x;
    }
  };

  [[nodiscard]] KOKKOS_FUNCTION InsertResult offer(int id) const {
    if constexpr (has_values) {
      return map.insert_or_merge(keys(id), id, WithItself{});
    } else {
      return map.insert(keys(id));
    }
  }
};

using WideCounts = Noisy<int, double, int>;

TEMPLATE_TEST_CASE("Any calls may run at once, on the same keys too", "[map]", Voxels, WideCounts,
                   ShortKeys) {
  const int changing = GENERATE(3, 40, 2000);
  const int classes = GENERATE(1, 7, 5000);
  if (changing > 100 && classes < 100) return;
  const int count = changing + 1 + (changing / 4);
  CAPTURE(changing, classes);
  Driver<TestType> table(count, classes, false);
  const Exec& exec = table.exec;
  const auto keys = keys_below<TestType>(exec, count + 1);
  std::vector<int> staying = ids_below(count);
  staying.erase(staying.begin(), staying.begin() + changing);
  table.apply(Operation::insert, staying);
  const auto balance = array_of(exec, std::vector<int>(changing));
  const auto faults = array_of(exec, std::vector<int>(2));
  for (unsigned seed = 0; seed < 20; ++seed) {
    run_interleaved(exec, 20'000,
                    Churn<typename TestType::Table::ref_type>{table.map.ref(), keys, changing, seed,
                                                              balance, faults},
                    64 * changing);
    REQUIRE(vector_of(exec, faults) == std::vector{0, 0});
    REQUIRE(table.map.valid(exec));
    const auto contents = table.contents();
    const auto balances = vector_of(exec, balance);
    REQUIRE(std::ranges::all_of(ids_below(changing), [&](int id) {
      const auto entry = contents.find(id);
      return entry == contents.end()
                 ? balances[id] == 0
                 : balances[id] == 1 && (!table.has_values || entry->second == id);
    }));
  }
}

TEST_CASE("Erased slots do not pile up beside inserts", "[map]") {
  using Ref = Voxels::Table::ref_type;
  using Table = Ref::table_type;
  constexpr int n = 20'000;
  const Exec exec = own_instance();
  const detail::TableMemory<Table, Memory> memory(exec, n, BytewiseHash{}, BytewiseEqual{});
  const Ref map(memory.table());
  const auto keys = keys_below<Voxels>(exec, n);
  const auto balance = array_of(exec, std::vector<int>(n));
  run_interleaved(exec, 100 * n, Churn<Ref>{map, keys, n - 2, 0, balance, balance});
  Kokkos::parallel_for(Kokkos::RangePolicy(exec, 0, n),
                       InKernel<Ref>{map, Operation::erase, keys, balance,
                                     array_of(exec, std::vector<InsertResult>(n))});
  constexpr int words_per_cell = Table::Storage::cell_bytes / sizeof(Table::Word);
  const auto words = vector_of(exec, reinterpret_cast<Table::Word*>(memory.table().cells.memory),
                               map.slot_count() * words_per_cell);
  int empty = 0;
  for (int slot = 0; slot < map.slot_count(); ++slot) empty += words[slot * words_per_cell] == 0;
  CHECK(empty >= map.slot_count() * 9 / 10);
}

}  // namespace
}  // namespace Keyfold::test
