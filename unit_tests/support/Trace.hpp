#pragma once

// What Kokkos Tools see of some work: its kernels, its waits and its memory.

#include "support/OnDevice.hpp"

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace Keyfold::test {

namespace Tools = Kokkos::Tools::Experimental;

struct Event {
  std::string label;
  std::uint32_t device;
};

struct Trace {
  std::vector<Event> kernels;
  std::vector<Event> fences;
  std::vector<std::string> allocations;
  std::int64_t held = 0;
  std::int64_t peak = 0;
};

inline Trace& current() {
  static Trace trace;
  return trace;
}

template <std::vector<Event> Trace::* List>
void note(const char* label, std::uint32_t device, std::uint64_t* /*id*/) {
  // Kokkos waits for everything before it calls a tool, and before it frees host memory.
  const std::string_view name = label;
  if (name.starts_with("Kokkos::Tools") || name.ends_with("before free")) return;
  (current().*List).push_back({label, device});
}

template <int Sign>
void note_memory(Kokkos::Tools::SpaceHandle space, const char* label, const void* /*block*/,
                 std::uint64_t bytes) {
  // Kokkos keeps scratch memory of its own.
  if (std::string_view(label).starts_with("Kokkos::")) return;
  if (Sign > 0) current().allocations.emplace_back(label);
  if (std::string_view(space.name) != Memory::name()) return;
  current().held += Sign * static_cast<std::int64_t>(bytes);
  current().peak = std::max(current().peak, current().held);
}

Trace trace_of(const auto& work) {
  const Tools::EventSet former = Tools::get_callbacks();
  const auto put_back = [](const Tools::EventSet* callbacks) { Tools::set_callbacks(*callbacks); };
  const std::unique_ptr<const Tools::EventSet, decltype(put_back)> restore(&former);
  current() = {};
  Tools::set_begin_parallel_for_callback(note<&Trace::kernels>);
  Tools::set_begin_parallel_reduce_callback(note<&Trace::kernels>);
  Tools::set_begin_parallel_scan_callback(note<&Trace::kernels>);
  Tools::set_begin_fence_callback(note<&Trace::fences>);
  Tools::set_allocate_data_callback(note_memory<1>);
  Tools::set_deallocate_data_callback(note_memory<-1>);
  work();
  return current();
}

}  // namespace Keyfold::test
