#pragma once

#include "support/Backend.hpp"

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace Keyfold::test {

template <class T>
using Array = Kokkos::View<T*, Memory>;

/// On a GPU a stream of its own, so that work on any other would race with it.
inline Exec own_instance() {
  return Kokkos::Experimental::partition_space(Exec{}, std::vector{1})[0];
}

template <class T>
Array<T> array_of(const Exec& exec, const std::vector<T>& items) {
  const Array<T> array(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "items"),
                       items.size());
  Kokkos::deep_copy(exec, array,
                    Kokkos::View<const T*, Kokkos::HostSpace>(items.data(), items.size()));
  exec.fence();
  return array;
}

template <class T>
std::vector<T> vector_of(const Exec& exec, const T* items, std::size_t count) {
  std::vector<T> copy(count);
  Kokkos::deep_copy(exec, Kokkos::View<T*, Kokkos::HostSpace>(copy.data(), count),
                    Kokkos::View<const T*, Memory>(items, count));
  exec.fence();
  return copy;
}

template <class View>
auto vector_of(const Exec& exec, const View& view) {
  return vector_of(exec, view.data(), view.size());
}

/// The global fences, and the kernels that lack a label of Keyfold's, while `work` runs.
template <class Work>
std::vector<std::string> lapses_in(const Work& work) {
  namespace tools = Kokkos::Tools::Experimental;
  static std::vector<std::string> lapses;
  lapses.clear();
  const auto on_kernel = [](const char* label, std::uint32_t, std::uint64_t*) {
    const std::string name = label;
    // Kokkos names a kernel that has no label after its functor's type.
    const bool ours = name.starts_with("Keyfold::") && !name.starts_with("Keyfold::detail");
    if (!ours && !name.starts_with("Kokkos::")) lapses.push_back(name);
  };
  const auto before = tools::get_callbacks();
  tools::set_begin_parallel_for_callback(on_kernel);
  tools::set_begin_parallel_reduce_callback(on_kernel);
  tools::set_begin_parallel_scan_callback(on_kernel);
  tools::set_begin_fence_callback([](const char* label, std::uint32_t device, std::uint64_t*) {
    const std::uint32_t global = tools::int_for_synchronization_reason(
        tools::SpecialSynchronizationCases::GlobalDeviceSynchronization);
    // With callbacks set, Kokkos itself fences around each kernel.
    if (tools::identifier_from_devid(device).instance_id == global &&
        !std::string(label).starts_with("Kokkos::Tools")) {
      lapses.emplace_back(label);
    }
  });
  work();
  tools::set_callbacks(before);
  return lapses;
}

}  // namespace Keyfold::test
