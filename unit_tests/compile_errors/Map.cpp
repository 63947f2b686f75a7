#include <Keyfold/map/CoordinateMap.hpp>
#include <Keyfold/map/Map.hpp>

#include <cstdint>

using Exec = Kokkos::DefaultExecutionSpace;

#ifdef MISTAKE_WIDE_KEY_IN_KERNEL
// Error: KeyThatMustNotNarrow
bool erase(const Keyfold::SetRef<int>& set, std::int64_t key) {
  return set.erase(key);
}
#endif

#ifdef MISTAKE_CONSTANT_THAT_NARROWS
// Error: this_constant_narrows
bool has(const Keyfold::SetRef<std::int16_t>& set) {
  return set.contains(70000);
}
#endif

#ifdef MISTAKE_WIDE_KEYS_IN_BULK
// Error: InputViewOf
void erase(Keyfold::Set<int>& set, const Kokkos::View<std::int64_t*>& keys) {
  set.erase(Exec{}, keys);
}
#endif

#ifdef MISTAKE_NARROW_KEYS_EXTRACTED
// Error: ConvertsWithoutNarrowingTo
int list(Keyfold::Set<std::int64_t>& set, const Kokkos::View<int*>& keys) {
  return set.extract(Exec{}, keys);
}
#endif

#ifdef MISTAKE_WIDE_COORDINATES
// Error: InputViewOf
void find(const Keyfold::CoordinateMap<int>& map, const Kokkos::View<std::int64_t**>& rows,
          const Kokkos::View<int*>& slots) {
  map.find(Exec{}, rows, slots);
}
#endif

#ifdef MISTAKE_SPACE_FOR_VALUE
// Error: MapValue
Keyfold::Map<int, Kokkos::HostSpace>* map;
#endif

#ifdef MISTAKE_MERGE_RULE_FOR_EQUALITY
// Error: EqualityFor
Keyfold::Map<int, int, Kokkos::HostSpace, Keyfold::BytewiseHash, Keyfold::Max>* map;
#endif
