#pragma once

#include <Keyfold/backend/Turnstile.hpp>
#include <Keyfold/core/Allocate.hpp>

#include <Kokkos_Core.hpp>

#include <array>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <utility>

namespace Keyfold {
namespace detail {

inline void check_workspace(std::size_t needed, std::size_t limit) {
  if (needed > limit) {
    throw AllocationError("Keyfold::spgemm: the product needs at least " +
                          std::to_string(needed - limit) +
                          " bytes more than workspace_bytes allows");
  }
}

}  // namespace detail

/// Working memory that carries over from one product to the next, so that a product allocates
/// only its result. It grows as needed. Products from several host threads, or on several
/// instances, take turns with it. A move leaves it empty.
template <class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
  requires Kokkos::is_memory_space_v<MemorySpace>
class Workspace {
 public:
  /// @cond
  /// A product learns its needs in stages, and so has a few buffers that grow separately.
  static constexpr int buffer_count = 4;
  /// @endcond

  /// Holds no memory until the first product that uses it.
  Workspace() = default;

  /// A workspace owns its memory, so it can be moved but not copied.
  /// @{
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  Workspace(Workspace&& other) noexcept { *this = std::move(other); }
  Workspace& operator=(Workspace&& other) noexcept {
    buffers_ = std::exchange(other.buffers_, {});
    limit_ = other.limit_;
    turnstile_ = std::move(other.turnstile_);
    return *this;
  }
  ~Workspace() = default;
  /// @}

  /// The memory held now.
  [[nodiscard]] std::size_t bytes() const {
    std::size_t sum = 0;
    for (const auto& buffer : buffers_) sum += buffer.size();
    return sum;
  }

  // The rest is for Keyfold's own use.

  /// @cond
  explicit Workspace(std::optional<std::size_t> limit) : limit_(limit.value_or(no_limit)) {}

  [[nodiscard]] detail::Turnstile& turnstile() { return turnstile_; }
  [[nodiscard]] std::size_t limit() const { return limit_; }

  /// Sets the limit for the next product, and lets go of all memory if there is one, since how it
  /// is shared among the buffers suited another product.
  template <class ExecutionSpace>
  void set_limit(const ExecutionSpace& exec, std::optional<std::size_t> limit) {
    limit_ = limit.value_or(no_limit);
    if (limit && bytes() > 0) {
      exec.fence("Keyfold::Workspace::shrink");
      buffers_ = {};
    }
  }

  /// The most that `reserve` can give for one buffer.
  [[nodiscard]] std::size_t room_for(int which) const {
    return limit_ - (bytes() - buffers_.at(which).size());
  }

  /// One of the buffers, with at least `bytes` of unspecified content.
  template <class ExecutionSpace>
  std::byte* reserve(const ExecutionSpace& exec, int which, std::size_t bytes) {
    auto& buffer = buffers_.at(which);
    if (buffer.size() < bytes) {
      detail::check_workspace(limit_ - room_for(which) + bytes, limit_);
      if (buffer.size() > 0) {
        exec.fence("Keyfold::Workspace::grow");
        buffer = {};
      }
      buffer = detail::allocate<std::byte, MemorySpace>(exec, "Keyfold::Workspace", bytes);
    }
    return buffer.data();
  }
  /// @endcond

 private:
  static constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();

  std::array<Kokkos::View<std::byte*, MemorySpace>, buffer_count> buffers_;
  std::size_t limit_ = no_limit;
  detail::Turnstile turnstile_;
};

}  // namespace Keyfold
