#pragma once

#include <Keyfold/sparse/detail/Allocate.hpp>

#include <Kokkos_Core.hpp>

#include <array>
#include <cstddef>

namespace Keyfold {

/// Working memory that carries over from one product to the next, so that a product allocates
/// only its result. It grows as needed. Use it on one execution space instance at a time, and
/// fence that instance before destroying it.
template <class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
  requires Kokkos::is_memory_space_v<MemorySpace>
class Workspace {
 public:
  /// A product learns its needs in stages, and so has a few buffers that grow separately.
  static constexpr int buffer_count = 3;

  Workspace() = default;
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  Workspace(Workspace&&) noexcept = default;
  Workspace& operator=(Workspace&&) noexcept = default;
  ~Workspace() = default;

  /// The memory held now.
  [[nodiscard]] std::size_t bytes() const {
    std::size_t sum = 0;
    for (const auto& buffer : buffers_) {
      sum += buffer.size();
    }
    return sum;
  }

  /// For Keyfold's own use: one of the buffers, with at least `bytes` of unspecified content.
  template <class ExecutionSpace>
  std::byte* reserve(const ExecutionSpace& exec, int which, std::size_t bytes) {
    auto& buffer = buffers_.at(which);
    if (buffer.size() < bytes) {
      if (buffer.size() > 0) {
        exec.fence("Keyfold::Workspace::grow");
        buffer = {};
      }
      buffer = detail::allocate<std::byte, MemorySpace>(exec, "Keyfold::Workspace", bytes);
    }
    return buffer.data();
  }

 private:
  std::array<Kokkos::View<std::byte*, MemorySpace>, buffer_count> buffers_;
};

}  // namespace Keyfold
