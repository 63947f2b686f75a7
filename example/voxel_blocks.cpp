// Allocates the voxel blocks that each frame of a depth camera newly touches. One kernel gathers
// the frame's blocks in a set, and the next gives each new one memory, with no trip to the host.

#include <Keyfold/map/Map.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <iostream>

namespace {

struct Block {
  std::int16_t x, y, z;
};

constexpr int image_side = 128;
constexpr int block_side = 8;  // in pixels, at the wall that the camera faces
constexpr int frames = 5;
constexpr int most_per_frame = 1024;
constexpr int most_blocks = 4096;

/// The blocks that have memory after a camera has panned along a wall, a block a frame.
int allocate_blocks() {
  const Kokkos::DefaultExecutionSpace exec;
  Keyfold::Set<Block> touched(exec, most_per_frame);
  Keyfold::Map<Block, int> pool_index(exec, most_blocks);
  const Kokkos::View<int> allocated("allocated");

  for (int frame = 0; frame < frames; ++frame) {
    touched.clear(exec);
    const auto set = touched.ref();
    Kokkos::parallel_for(
        "gather", Kokkos::RangePolicy(exec, 0, image_side * image_side), KOKKOS_LAMBDA(int pixel) {
          const Block block{static_cast<std::int16_t>((pixel % image_side / block_side) + frame),
                            static_cast<std::int16_t>(pixel / image_side / block_side), 20};
          if (set.insert(block).status == Keyfold::InsertStatus::full) {
            Kokkos::abort("a frame touches too many blocks");
          }
        });

    const auto blocks = touched.entries(exec);
    const auto map = pool_index.ref();
    Kokkos::parallel_for(
        "allocate", Kokkos::RangePolicy(exec, 0, touched.capacity()), KOKKOS_LAMBDA(int i) {
          if (i >= blocks.size()) return;
          const auto [status, slot] = map.insert(blocks.key(i));
          if (status == Keyfold::InsertStatus::full) Kokkos::abort("the pool is used up");
          if (status == Keyfold::InsertStatus::inserted) {
            map.value(slot) = Kokkos::atomic_fetch_add(&allocated(), 1);
          }
        });
  }
  return pool_index.size(exec);
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const int blocks = allocate_blocks();
  std::cout << blocks << " blocks after " << frames << " frames\n";
  constexpr int across = image_side / block_side;
  return blocks == across * (across + frames - 1) ? 0 : 1;
}
