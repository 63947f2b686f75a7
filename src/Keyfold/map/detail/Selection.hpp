#pragma once

#include <Keyfold/backend/Atomics.hpp>
#include <Keyfold/backend/Bits.hpp>
#include <Keyfold/core/Allocate.hpp>
#include <Keyfold/map/detail/Chunks.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>

namespace Keyfold::detail {

/// Some of the numbers below a bound, as a bitmap. Once counted, it gives each its rank, which
/// packs the chosen items densely and in order.
struct Selection {
  static constexpr int width = 32;

  struct alignas(8) Word {
    std::uint32_t bits;
    int before;  ///< chosen in earlier words
  };

  Word* words = nullptr;
  int items = 0;

  /// The word after the bitmap: its count is the total, and its bits are the caller's to use.
  [[nodiscard]] KOKKOS_FUNCTION int last() const { return divide_up(items, width); }

  KOKKOS_FUNCTION void choose(unsigned i) const {
    relaxed_or(&words[i / width].bits, std::uint32_t{1} << (i % width));
  }

  [[nodiscard]] KOKKOS_FUNCTION bool has(unsigned i) const {
    return ((words[i / width].bits >> (i % width)) & 1U) != 0;
  }

  /// How many below `i` are chosen.
  [[nodiscard]] KOKKOS_FUNCTION int rank(unsigned i) const {
    const Word word = words[i / width];
    return word.before + popcount_below(word.bits, static_cast<int>(i % width));
  }
};

template <class Predicate>
struct ChooseWhere {
  Selection selection;
  Predicate predicate;

  KOKKOS_FUNCTION void operator()(std::int64_t word) const {
    const std::int64_t first = word * Selection::width;
    const auto count = Kokkos::min(selection.items - first, std::int64_t{Selection::width});
    std::uint32_t bits = 0;
    for (int bit = 0; bit < count; ++bit) {
      bits |= static_cast<std::uint32_t>(predicate(static_cast<int>(first + bit))) << bit;
    }
    selection.words[word].bits = bits;
  }
};

struct CountChosen {
  Selection selection;

  KOKKOS_FUNCTION void operator()(std::int64_t word, int& before, bool final) const {
    if (final) selection.words[word].before = before;
    before += popcount(selection.words[word].bits);
  }
};

/// Calls `emit(i, rank)` for each chosen i. A CPU skips the others by the word, where a branch on
/// each would be mispredicted; a GPU's threads take neighbouring items.
template <class Emit, bool ByWord>
struct EmitChosen {
  Selection selection;
  Emit emit;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    const auto i = static_cast<int>(index);
    if constexpr (ByWord) {
      for (auto [bits, rank] = selection.words[i]; bits != 0; bits &= bits - 1) {
        emit((i * Selection::width) + lowest_bit(bits), rank++);
      }
    } else if (selection.has(i)) {
      emit(i, selection.rank(i));
    }
  }
};

template <class Exec, class Emit>
void for_each_chosen(const char* label, const Exec& exec, const Selection& selection,
                     const Emit& emit) {
  constexpr bool by_word = is_cpu<Exec>;
  Kokkos::parallel_for(label, range(exec, by_word ? selection.last() : selection.items),
                       EmitChosen<Emit, by_word>{selection, emit});
}

/// The memory of one Selection at a time. It is kept, since freeing a View waits for the device.
template <class MemorySpace>
class SelectionBuffer {
 public:
  /// None of `items`, for a kernel to choose from. Call count next.
  template <class Exec>
  Selection none(const Exec& exec, int items) {
    const Selection selection = reserve(exec, items);
    Kokkos::deep_copy(exec, borrow<MemorySpace>(&selection.words->bits, 2 * words(selection)), 0U);
    return selection;
  }

  /// Those of `items` that `predicate` accepts, counted.
  template <class Exec, class Predicate>
  Selection where(const Exec& exec, int items, const Predicate& predicate) {
    const Selection selection = reserve(exec, items);
    Kokkos::parallel_for("Keyfold::select::choose", range(exec, words(selection)),
                         ChooseWhere<Predicate>{selection, predicate});
    count(exec, selection);
    return selection;
  }

  template <class Exec>
  static void count(const Exec& exec, const Selection& selection) {
    Kokkos::parallel_scan("Keyfold::select::count", range(exec, words(selection)),
                          CountChosen{selection});
  }

  /// Waits for the instance.
  template <class Exec>
  static Selection::Word last_word(const Exec& exec, const Selection& selection) {
    Selection::Word word{};
    read_back<MemorySpace>(exec, "Keyfold::select::total", &word,
                           selection.words + selection.last());
    return word;
  }

 private:
  static std::int64_t words(const Selection& selection) { return selection.last() + 1; }

  template <class Exec>
  Selection reserve(const Exec& exec, int items) {
    const auto needed = static_cast<std::size_t>(words({nullptr, items}));
    if (words_.size() < needed) {
      words_ = allocate<Selection::Word, MemorySpace>(exec, "Keyfold::select::words", needed);
    }
    return {words_.data(), items};
  }

  Kokkos::View<Selection::Word*, MemorySpace> words_;
};

}  // namespace Keyfold::detail
