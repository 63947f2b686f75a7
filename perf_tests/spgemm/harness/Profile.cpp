#include "Profile.hpp"

#include <algorithm>
#include <string_view>

namespace bench {
namespace {

namespace Tools = Kokkos::Tools::Experimental;

// The callbacks are plain functions, so what they gather lives here.
// NOLINTBEGIN(*-avoid-non-const-global-variables)
std::int64_t held = 0;
std::int64_t peak = 0;
std::vector<KernelTime> kernels;
Kokkos::Timer kernel_timer;
// NOLINTEND(*-avoid-non-const-global-variables)

template <int sign>
void count_bytes(Kokkos::Tools::SpaceHandle space, const char* /*label*/, const void* /*block*/,
                 std::uint64_t bytes) {
  if (std::string_view(space.name) != MemorySpace::name()) return;
  held += sign * static_cast<std::int64_t>(bytes);
  peak = std::max(peak, held);
}

void begin_kernel(const char* label, std::uint32_t /*device*/, std::uint64_t* id) {
  const auto found = std::ranges::find(kernels, label, &KernelTime::label);
  *id = found - kernels.begin();
  if (found == kernels.end()) kernels.push_back({label});
  Kokkos::fence("bench::profile::begin");
  kernel_timer.reset();
}

void end_kernel(std::uint64_t id) {
  Kokkos::fence("bench::profile::end");
  kernels[id].ms += kernel_timer.seconds() * 1e3;
  ++kernels[id].launches;
}

/// Runs once with the callbacks that `set_callbacks` sets, then puts the former ones back.
void run_with(Contender& contender, void (*set_callbacks)()) {
  struct Restore {  // NOLINT(*-special-member-functions): it is never copied
    Tools::EventSet former = Tools::get_callbacks();
    ~Restore() { Tools::set_callbacks(former); }
  };
  contender.discard();
  const Restore restore;
  set_callbacks();
  contender.run();
  Kokkos::fence("bench::profile::run");
}

}  // namespace

std::size_t peak_bytes(Contender& contender) {
  held = peak = 0;
  run_with(contender, [] {
    Tools::set_allocate_data_callback(count_bytes<1>);
    Tools::set_deallocate_data_callback(count_bytes<-1>);
  });
  return peak;
}

std::vector<KernelTime> kernel_times(Contender& contender) {
  kernels.clear();
  run_with(contender, [] {
    Tools::set_begin_parallel_for_callback(begin_kernel);
    Tools::set_begin_parallel_reduce_callback(begin_kernel);
    Tools::set_begin_parallel_scan_callback(begin_kernel);
    Tools::set_end_parallel_for_callback(end_kernel);
    Tools::set_end_parallel_reduce_callback(end_kernel);
    Tools::set_end_parallel_scan_callback(end_kernel);
  });
  return kernels;
}

}  // namespace bench
