#include "map/FailingNew.hpp"

#include <Keyfold/AllocationError.hpp>

#include <dlfcn.h>

#include <cstddef>
#include <new>

namespace Keyfold::test {
namespace {

/// Counts down to the allocation that fails. Zero for none.
int& allocations_to_failure() {
  thread_local int count = 0;
  return count;
}

}  // namespace

int fail_each_allocation(const std::function<void()>& work, const std::function<void()>& check) {
  for (int failures = 0;; ++failures) {
    allocations_to_failure() = failures + 1;
    try {
      work();
      allocations_to_failure() = 0;
      return failures;
    } catch (const std::bad_alloc&) {
      check();
    } catch (const AllocationError&) {
      check();
    }
  }
}

}  // namespace Keyfold::test

// A GPU's compiler would take it for device code too.
#if !defined(__CUDACC__) && !defined(__HIP__)
// It hands over to the one that it hides, whose delete suits it, a sanitizer's too.
// NOLINTNEXTLINE(*-new-delete-overloads, cert-dcl54-cpp)
void* operator new(std::size_t bytes) {
  static const auto hidden = reinterpret_cast<void* (*)(std::size_t)>(dlsym(RTLD_NEXT, "_Znwm"));
  int& count = Keyfold::test::allocations_to_failure();
  const bool fails = count == 1;
  if (count > 0) --count;
  if (fails) throw std::bad_alloc();
  return hidden(bytes);
}
#endif
