#pragma once

#include <cstddef>
#include <cstdint>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace Keyfold::detail::cpu {

/// Asks that fresh host memory come in huge pages, where the system grants them on request. With
/// small ones, the page faults on a large result take longer than computing it.
inline void ask_for_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory) % huge_page;
  if (bytes >= skipped + huge_page) {
    // A refusal only leaves the pages small.
    madvise(static_cast<std::byte*>(memory) + skipped, (bytes - skipped) / huge_page * huge_page,
            MADV_HUGEPAGE);
  }
#endif
}

}  // namespace Keyfold::detail::cpu
