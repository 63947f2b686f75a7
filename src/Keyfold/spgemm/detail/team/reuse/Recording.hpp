#pragma once

#include <Keyfold/spgemm/detail/team/reuse/RowRecording.hpp>
#include <Keyfold/spgemm/detail/team/reuse/SliceRecording.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <variant>

namespace Keyfold::detail::team {

/// The team engine's RecordedTerms: by rows where they are short and alike, and otherwise by
/// slices.
template <class Offset, class MemorySpace>
struct Recording {
  using Rows = RowRecording<Offset, MemorySpace>;
  using Slices = SliceRecording<Offset, MemorySpace>;
  static constexpr bool stands_alone = true;

  std::variant<Rows, Slices> kind;

  [[nodiscard]] std::size_t bytes() const {
    return std::visit([](const auto& recording) { return recording.bytes(); }, kind);
  }

  void read_a_through(const auto& exec, const Kokkos::View<Offset*, MemorySpace>& origins) {
    std::visit([&](auto& recording) { recording.read_a_through(exec, origins); }, kind);
  }

  void replay(const auto& exec, const auto& values) const {
    std::visit([&](const auto& recording) { recording.replay(exec, values); }, kind);
  }
};

}  // namespace Keyfold::detail::team
