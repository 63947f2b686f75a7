#pragma once

#include <Keyfold/EqualTo.hpp>
#include <Keyfold/accumulator/MergeRules.hpp>
#include <Keyfold/backend/cpu/SumRuns.hpp>
#include <Keyfold/scan/detail/Problem.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstdint>

namespace Keyfold::detail {

template <class Fold>
struct ChunkSummary {
  Fold tail;           ///< the fold from the chunk's last head, or from its start, to its end
  std::int64_t heads;  ///< for a scan, only whether there are any
  bool opens;          ///< whether its first item is a head
};

/// A scan or reduction in two steps over contiguous chunks, with a barrier between them.
///
/// For a scan, the first step reads only each chunk's last run, so short runs are read once. The
/// second reads nothing outside its chunk, and each item before writing it, so the output may be
/// the keys or the values.
template <class Runs, class Output>
struct Chunked {
  using Fold = typename Runs::fold_type;
  using Summary = ChunkSummary<Fold>;
  struct Summarise {};
  struct Finish {};

  Runs runs;
  Output output;
  int chunks;  ///< from one to the number of items
  Summary* summaries;

  /// Whether the first step has anything to do.
  [[nodiscard]] KOKKOS_FUNCTION bool summarises() const { return Output::reduces || chunks > 1; }

  KOKKOS_FUNCTION void operator()(Summarise, int chunk) const {
    const std::int64_t begin = start(chunk);
    const std::int64_t end = start(chunk + 1);
    Summary summary{Fold{}, 0, runs.is_head(begin)};
    if (chunk + 1 < chunks) {
      std::int64_t head = end - 1;
      while (head > begin && runs.equal(runs.keys[head - 1], runs.keys[head])) --head;
      summary.heads = head > begin || summary.opens ? 1 : 0;
      summary.tail = runs.value(head);
      while (++head < end) summary.tail = runs.fold(summary.tail, runs.value(head));
    }
    if constexpr (Output::reduces) {
      std::int64_t heads = summary.opens ? 1 : 0;
      for (std::int64_t i = begin + 1; i < end; ++i) {
        heads += runs.equal(runs.keys[i - 1], runs.keys[i]) ? 0 : 1;
      }
      summary.heads = heads;
    }
    ::new (summaries + chunk) Summary(summary);
  }

  KOKKOS_FUNCTION void operator()(Finish, int chunk) const {
    const Chunked own = *this;  // a copy that the output cannot alias
    if constexpr (Output::reduces) {
      own.reduce(chunk);
    } else {
      own.scan(chunk);
    }
  }

  /// The runs that start before `chunk`. For a reduction, after the first step.
  [[nodiscard]] KOKKOS_FUNCTION std::int64_t heads_before(int chunk) const {
    std::int64_t heads = 0;
    for (int c = 0; c < chunk; ++c) heads += summaries[c].heads;
    return heads;
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t start(int chunk) const {
    return runs.count * chunk / chunks;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool opens(int chunk) const {
    return chunk == 0 || summaries[chunk].opens;
  }

  /// The fold of the run that is under way where `chunk`, which is not the first, starts.
  [[nodiscard]] KOKKOS_FUNCTION Fold carry(int chunk) const {
    int first = chunk - 1;
    while (summaries[first].heads == 0) --first;
    Fold folded = summaries[first].tail;
    while (++first < chunk) folded = runs.fold(folded, summaries[first].tail);
    return folded;
  }

  /// Calls `step(i, is_head, key, value)` for each item of the chunk.
  template <class Step>
  KOKKOS_FORCEINLINE_FUNCTION void walk(int chunk, const Step& step) const {
    const std::int64_t end = start(chunk + 1);
    std::int64_t i = start(chunk);
    auto previous = runs.keys[i];
    step(i, opens(chunk), previous, runs.value(i));
    while (++i < end) {
      const auto key = runs.keys[i];
      step(i, !runs.equal(previous, key), key, runs.value(i));
      previous = key;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void scan(int chunk) const {
    Fold folded = opens(chunk) ? Fold{} : carry(chunk);
    using Key = ItemOf<decltype(runs.keys)>;
    using Vectors = cpu::SumRuns<Key, Fold>;
    using PlainSum = detail::Runs<Fold, const Key*, const Fold*, EqualTo, Sum>;
    if constexpr (Vectors::available && std::same_as<Runs, PlainSum> &&
                  std::same_as<decltype(output.out), Fold*>) {
      const std::int64_t i = start(chunk);
      Fold init{};
      if constexpr (!Output::inclusive) init = output.init;
      Vectors::template scan<Output::inclusive>(runs.keys + i, runs.values + i, output.out + i,
                                                start(chunk + 1) - i, opens(chunk), folded, init);
    } else if constexpr (Output::inclusive) {
      walk(chunk, [&](std::int64_t i, bool head, const auto&, const Fold& value) {
        folded = head ? value : runs.fold(folded, value);
        put(output.out, i, folded);
      });
    } else {
      // A run's last value is in no output, so it is not folded: that might overflow.
      Fold last = folded;
      folded = output.init;
      walk(chunk, [&](std::int64_t i, bool head, const auto&, const Fold& value) {
        folded = head ? output.init : runs.fold(folded, last);
        last = value;
        put(output.out, i, folded);
      });
    }
  }

  /// Each chunk writes the runs that end in it.
  KOKKOS_FORCEINLINE_FUNCTION void reduce(int chunk) const {
    const std::int64_t total = heads_before(chunks);
    if (chunk == 0 && output.total != nullptr) *output.total = total;
    if (total > output.room) return;
    std::int64_t run = heads_before(chunk) - 1;
    Fold folded = opens(chunk) ? Fold{} : carry(chunk);
    const std::int64_t begin = start(chunk);
    walk(chunk, [&](std::int64_t i, bool head, const auto& key, const Fold& value) {
      if (head) {
        if (i > begin) put(output.values, run, folded);
        put(output.keys, ++run, key);
      }
      folded = head ? value : runs.fold(folded, value);
    });
    if (chunk + 1 == chunks || opens(chunk + 1)) put(output.values, run, folded);
  }
};

}  // namespace Keyfold::detail
