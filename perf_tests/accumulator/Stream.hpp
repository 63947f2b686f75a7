#pragma once

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdint>
#include <random>
#include <set>
#include <vector>

namespace bench {

inline constexpr bool on_cpu =
    Kokkos::SpaceAccessibility<Kokkos::DefaultExecutionSpace, Kokkos::HostSpace>::accessible;

/// The slots of every table.
inline constexpr int capacity = 256;

/// Keys that are inserted at once. They are distinct, since Kokkos Kernels' table needs that.
inline constexpr int step = 32;

/// Lists of random keys. Each has `keys` distinct ones, and each of those comes `uses` times on
/// average, in random order.
struct Stream {
  /// Too many for a CPU to learn their branches, and few enough to stay in a cache.
  static constexpr int lists = 512;

  int length;
  Kokkos::View<int*> items;
  std::int64_t checksum = 0;  ///< of key times count, over all lists

  Stream(int keys, int uses) : length(keys * uses), items("items", lists * length) {
    const auto host = Kokkos::create_mirror_view(items);
    std::mt19937 random(length);
    for (int list = 0; list < lists; ++list) {
      std::set<int> distinct;
      while (std::ssize(distinct) < keys) distinct.insert(static_cast<int>(random() >> 8U));
      std::vector<int> seen(distinct.begin(), distinct.end());
      std::ranges::shuffle(seen, random);
      int* out = &host(list * length);
      for (int i = 0, fresh = 0; i < length; ++i) {
        const bool is_new =
            fresh <= i % step || static_cast<int>(random() % (length - i)) < keys - fresh;
        int* const first = out + (i / step * step);
        do {
          out[i] = seen[is_new ? fresh : random() % fresh];
        } while (std::find(first, out + i, out[i]) != out + i);
        fresh += is_new ? 1 : 0;
        checksum += out[i];
      }
    }
    Kokkos::deep_copy(items, host);
  }
};

}  // namespace bench
