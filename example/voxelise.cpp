// Voxelises a point cloud: numbers the voxels that hold points, sums the points' weights in each,
// and finds the pairs of voxels that a 3 x 3 x 3 sparse convolution connects.

#include <Keyfold/map/CoordinateMap.hpp>

#include <Kokkos_Core.hpp>

#include <iostream>

namespace {

constexpr int side = 100;  // points along each edge of a flat square
constexpr float spacing = 0.25F;
constexpr float voxel_size = 1.0F;

bool voxelise() {
  const Kokkos::DefaultExecutionSpace exec;
  const Kokkos::RangePolicy each_point(exec, 0, side * side);

  const Kokkos::View<int**> cells("cells", side * side, 3);
  Kokkos::parallel_for(
      "quantise", each_point, KOKKOS_LAMBDA(int i) {
        const int row = i / side;
        const float position[3] = {(i % side) * spacing, (row * spacing) - 10, 0.5F};
        for (int axis = 0; axis < 3; ++axis) {
          cells(i, axis) = static_cast<int>(Kokkos::floor(position[axis] / voxel_size));
        }
      });

  Keyfold::CoordinateMap voxels(exec, /*capacity=*/1000, /*dimension=*/3);
  const auto voxel_of = voxels.renumber(exec, cells).inverse;

  const Kokkos::View<float*> weights("weights", voxels.size());
  Kokkos::parallel_for(
      "pool", each_point,
      KOKKOS_LAMBDA(int i) { Kokkos::atomic_add(&weights(voxel_of(i)), 1.0F); });

  const Kokkos::View<int**> offsets("offsets", 27, 3);
  Kokkos::parallel_for(
      "offsets", Kokkos::RangePolicy(exec, 0, 27), KOKKOS_LAMBDA(int k) {
        for (int axis = 0, rest = k; axis < 3; ++axis, rest /= 3) offsets(k, axis) = (rest % 3) - 1;
      });
  const auto pairs = voxels.neighbour_map(exec, voxels.coordinates(), offsets);

  float first_weight = 0;
  Kokkos::deep_copy(first_weight, Kokkos::subview(weights, 0));
  std::cout << side * side << " points in " << voxels.size() << " voxels, " << first_weight
            << " in the first; " << pairs.rows.size() << " pairs of neighbours\n";
  // A square of 25 x 25 voxels, in which a line of them has 3 * 25 - 2 pairs.
  return voxels.size() == 25 * 25 && first_weight == 16 && pairs.rows.extent_int(0) == 73 * 73;
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return voxelise() ? 0 : 1;
}
