#include "support/ScarceMemory.hpp"

#include <dlfcn.h>

#include <atomic>
#include <cstdint>
#include <new>

namespace Keyfold::test {
namespace {

// NOLINTBEGIN(*-non-const-global-variables): operator new has no other place for them
std::atomic<std::size_t> largest_block = SIZE_MAX;
std::atomic<std::int64_t> blocks_left = -1;
std::atomic<int> refused_blocks = 0;
// NOLINTEND(*-non-const-global-variables)

}  // namespace

ScarceMemory::ScarceMemory(std::size_t most_bytes, int granted) {
  blocks_left = granted;
  largest_block = most_bytes;
  refused_blocks = 0;
}

ScarceMemory::~ScarceMemory() {
  largest_block = SIZE_MAX;
  blocks_left = -1;
}

int ScarceMemory::refusals() {
  return refused_blocks;
}

}  // namespace Keyfold::test

// The form that Kokkos::HostSpace calls. It hands over to the one that it hides, which may be a
// sanitizer's.
// NOLINTNEXTLINE(*-new-delete-overloads, cert-dcl54-cpp)
void* operator new(std::size_t bytes, std::align_val_t alignment, const std::nothrow_t&) noexcept {
  if (Keyfold::test::blocks_left-- == 0 || bytes > Keyfold::test::largest_block) {
    ++Keyfold::test::refused_blocks;
    return nullptr;
  }
  static const auto hidden =
      reinterpret_cast<void* (*)(std::size_t, std::align_val_t, const std::nothrow_t&)>(
          dlsym(RTLD_NEXT, "_ZnwmSt11align_val_tRKSt9nothrow_t"));
  return hidden(bytes, alignment, std::nothrow);
}
