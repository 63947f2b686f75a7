#pragma once

#include <Keyfold/backend/cpu/Append.hpp>
#include <Keyfold/backend/cpu/Instructions.hpp>
#include <Keyfold/core/Arena.hpp>
#include <Keyfold/spgemm/detail/engine/Operands.hpp>
#include <Keyfold/spgemm/detail/host/Tuning.hpp>
#include <Keyfold/spgemm/detail/host/schedule/ScratchSizes.hpp>
#include <Keyfold/spgemm/detail/host/terms/Factors.hpp>
#include <Keyfold/spgemm/detail/host/terms/Row.hpp>
#include <Keyfold/spgemm/detail/host/terms/Streams.hpp>

#include <algorithm>
#include <cstddef>

namespace Keyfold::detail::host {

/// One thread's way through the terms of a row, in the order of A's row and then of B's.
template <class Value, class Index, class Offset>
class TermWalker {
 public:
  TermWalker(const Factors<Index, Offset>& factors, const ScratchSizes& sizes, HostArena& arena)
      : factors_(factors),
        prefetch_end_(prefetch_end(factors)),
        columns_(arena.take<Index>(room(sizes))),
        terms_(arena.take<Value>(sizes.to_fill(room(sizes)))) {}

  [[nodiscard]] ColumnStream<Index> columns() const { return {factors_.b.entries, columns_}; }

  template <class Semiring>
  [[nodiscard]] TermStream<Value, Semiring> terms(const Arithmetic<Value, Semiring>& values) const {
    return {values.a, values.b, terms_};
  }

  /// Calls `visit(i, item...)` for the row's term number i, with an item from each stream.
  template <class Visit, TermSource... Stream>
  KEYFOLD_ALWAYS_INLINE void for_each(const Row& row, Visit visit, Stream... stream) const {
    if (row.gathered || is_better_gathered(row)) {
      const std::size_t start = gather(row, stream...);
      visit_all(0, row.terms, visit, (stream.buffer + start)...);
    } else if (factors_.ragged && !row.clipped && has_short_segments(row)) {
      in_stretches(row, visit, stream...);
    } else {
      in_place(row, 0, visit, stream...);
    }
  }

  /// Copies all terms of a row, `gathered_terms` at most, to the streams' buffers,
  /// unless they are there. Returns where they start.
  template <TermSource... Stream>
  [[nodiscard]] KEYFOLD_ALWAYS_INLINE std::size_t gather(const Row& row, Stream... stream) const {
    if (row.gathered) return *row.gathered;

    if (factors_.gather_step == 4) {
      gather_in_steps<4>(row, stream...);
    } else if (factors_.gather_step == 8) {
      gather_in_steps<8>(row, stream...);
    } else {
      gather_in_steps<cpu::longest_append_step>(row, stream...);
    }
    return 0;
  }

  /// Counts the row's terms, and prefetches them.
  template <TermSource... Stream>
  [[nodiscard]] KEYFOLD_ALWAYS_INLINE std::uint64_t weigh(const Row& row, Stream... stream) const {
    std::uint64_t terms = 0;
    factors_.for_each_segment(row, [&](std::size_t, std::size_t from, std::size_t to) {
      terms += to - from;
      (cpu::prefetch(stream.of_b + from), ...);
    });
    return terms;
  }

  /// Vectors gather short rows of B with no branch, and one loop then takes them all.
  static bool is_better_gathered(const Row& row) {
    return row.terms <= gathered_terms && has_short_segments(row);
  }

 private:
  static bool has_short_segments(const Row& row) {
    return !row.regular && row.terms < least_looped_length * (row.end - row.begin);
  }

  template <class Visit, TermSource... Stream>
  KEYFOLD_ALWAYS_INLINE void in_place(const Row& row, std::size_t done, Visit& visit,
                                      Stream... stream) const {
    const auto use = [&](std::size_t at, std::size_t from, std::size_t count, std::size_t first) {
      visit_all(done + first, count, visit, stream.reader(at, from)...);
    };
    walk(row, use, stream...);
  }

  /// A row that is too long for the buffers is gathered a stretch at a time.
  template <class Visit, TermSource... Stream>
  KEYFOLD_ALWAYS_INLINE void in_stretches(const Row& row, Visit& visit, Stream... stream) const {
    std::size_t done = 0;
    for (Row part = row; part.begin < row.end; part.begin = part.end, done += part.terms) {
      part.end = std::min(part.begin + gathered_segments, row.end);
      part.terms = weigh(part, stream...);
      if (is_better_gathered(part)) {
        const std::size_t start = gather(part, stream...);
        visit_all(done, part.terms, visit, (stream.buffer + start)...);
      } else {
        in_place(part, done, visit, stream...);
      }
    }
  }

  template <std::size_t Step, TermSource... Stream>
  KEYFOLD_NEVER_INLINE KEYFOLD_INLINE_CALLEES void gather_in_steps(const Row& row,
                                                                   const Stream&... stream) const {
    const std::size_t nnz = factors_.b.nnz;
    const std::size_t last = nnz - std::min(nnz, Step);
    const auto append = [last, stream...](std::size_t at, std::size_t from, std::size_t count,
                                          std::size_t to) {
      if (from + count < last) [[likely]] {
        std::size_t done = 0;
        do {
          (stream.template append<Step>(at, from + done, count - done, to + done), ...);
          done += Step;
        } while (done < count);
      } else {
        (append_exactly(stream, at, from, count, to), ...);
      }
    };
    walk(row, append, stream...);
  }

  static std::size_t room(const ScratchSizes& sizes) {
    return sizes.gathered() + cpu::longest_append_step;
  }

  /// The entries of A before this one prefetch for a later one.
  static std::size_t prefetch_end(const Factors<Index, Offset>& factors) {
    if (static_cast<std::size_t>(factors.b.nnz) < least_prefetched_entries) return 0;
    return std::max<std::size_t>(factors.a.nnz, 2 * prefetch_distance) - (2 * prefetch_distance);
  }

  template <class Visit, class... Reader>
  KEYFOLD_ALWAYS_INLINE static void visit_all(std::size_t first, std::size_t count, Visit& visit,
                                              Reader... reader) {
    cpu::unrolled(count, [&](std::size_t i) { visit(first + i, reader[i]...); });
  }

  /// Calls `use(at, from, count, first)` for each segment, whose first product is number `first`.
  template <class Use, TermSource... Stream>
  KEYFOLD_ALWAYS_INLINE void walk(const Row& row, const Use& use, Stream... stream) const {
    const Index* inner = factors_.a.entries;
    const Offset* offsets = factors_.b.row_map;
    const std::size_t prefetch_end = row.regular ? 0 : prefetch_end_;
    std::size_t first = 0;
    factors_.for_each_segment(row, [&](std::size_t at, std::size_t from, std::size_t to) {
      if (at < prefetch_end) {
        cpu::prefetch(offsets + inner[at + (2 * prefetch_distance)]);
        const Offset* ahead = offsets + inner[at + prefetch_distance];
        ((cpu::prefetch(stream.of_b + ahead[0]), cpu::prefetch(stream.of_b + ahead[1])), ...);
      }
      use(at, from, to - from, first);
      first += to - from;
    });
  }

  Factors<Index, Offset> factors_;
  std::size_t prefetch_end_;
  Index* columns_;
  Value* terms_;
};

}  // namespace Keyfold::detail::host
