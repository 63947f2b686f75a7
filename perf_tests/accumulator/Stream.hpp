#pragma once

#include <Keyfold/sparse/CsrMatrix.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdint>
#include <random>
#include <set>
#include <vector>

namespace bench {

inline constexpr bool on_cpu =
    Kokkos::SpaceAccessibility<Kokkos::DefaultExecutionSpace, Kokkos::HostSpace>::accessible;

/// Lists of keys, in steps. The keys of a step are inserted at once, and are distinct, since Kokkos
/// Kernels' table needs that.
struct Stream {
  /// Too many for a CPU to learn their branches, and few enough to stay in a cache.
  static constexpr int lists = 512;

  /// Pads a step, for a lane that has nothing to insert.
  static constexpr int no_key = -1;

  std::vector<int> starts{0};
  std::vector<int> items;
};

/// Each list has `keys` distinct random keys, and each of those comes `uses` times on average.
inline Stream random_stream(int keys, int uses, int step) {
  const int length = keys * uses;
  std::mt19937 random(length);
  Stream stream;
  for (int list = 0; list < Stream::lists; ++list) {
    std::set<int> distinct;
    while (std::ssize(distinct) < keys) distinct.insert(static_cast<int>(random() >> 8U));
    std::vector<int> seen(distinct.begin(), distinct.end());
    std::ranges::shuffle(seen, random);
    std::vector<int> last_step(keys, -1);
    for (int i = 0, fresh = 0; i < length; ++i) {
      const bool is_new =
          fresh <= i % step || static_cast<int>(random() % (length - i)) < keys - fresh;
      int kind = is_new ? fresh++ : static_cast<int>(random() % fresh);
      while (last_step[kind] == i / step) kind = static_cast<int>(random() % fresh);
      last_step[kind] = i / step;
      stream.items.push_back(seen[kind]);
    }
    stream.starts.push_back(static_cast<int>(stream.items.size()));
  }
  return stream;
}

/// Each list has the columns of the terms of a row of A·A, as far as they are `keys` distinct ones
/// at most. Each row of A starts a step.
inline Stream stream_of_rows(const Keyfold::CsrMatrix<double, int, Kokkos::HostSpace>& A, int keys,
                             int step) {
  Stream stream;
  for (std::int64_t list = 0; list < Stream::lists; ++list) {
    const std::int64_t row = list * A.rows() / Stream::lists;
    std::set<int> distinct;
    for (int k = A.row_map()(row); k < A.row_map()(row + 1); ++k) {
      const int inner = A.entries()(k) % A.rows();
      for (int j = A.row_map()(inner); j < A.row_map()(inner + 1); ++j) {
        if (std::ssize(distinct) < keys) distinct.insert(A.entries()(j));
        if (distinct.contains(A.entries()(j))) stream.items.push_back(A.entries()(j));
      }
      while (stream.items.size() % step != 0) stream.items.push_back(Stream::no_key);
    }
    stream.starts.push_back(static_cast<int>(stream.items.size()));
  }
  return stream;
}

}  // namespace bench
