#pragma once

#include <Keyfold/spgemm/detail/host/Tuning.hpp>
#include <Keyfold/spgemm/detail/host/accumulators/CopyAccumulator.hpp>
#include <Keyfold/spgemm/detail/host/accumulators/DenseAccumulator.hpp>
#include <Keyfold/spgemm/detail/host/accumulators/HashAccumulator.hpp>
#include <Keyfold/spgemm/detail/host/accumulators/SortAccumulator.hpp>
#include <Keyfold/spgemm/detail/host/accumulators/TileAccumulator.hpp>
#include <Keyfold/spgemm/detail/host/accumulators/WindowAccumulator.hpp>
#include <Keyfold/spgemm/detail/host/analysis/RowAnalysis.hpp>
#include <Keyfold/spgemm/detail/host/schedule/ScratchSizes.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

namespace Keyfold::detail::host {

enum class Method : std::uint8_t { copied, sorted, dense, tiled, windowed, hashed };

/// One thread's row accumulators, one for each Method, and the choice among them.
template <class Value, class Index, class Offset>
class Accumulators {
  using Sorted = SortAccumulator<Value, Index, Offset>;
  using Dense = DenseAccumulator<Value, Index, Offset>;
  using Tiled = TileAccumulator<Value, Index, Offset>;
  using Arrays = DenseArrays<Value>;

 public:
  Accumulators(const RowAnalysis<Index, Offset>& analysis,
               const TermWalker<Value, Index, Offset>& walker, const ScratchSizes& sizes,
               HostArena& arena)
      : analysis_(&analysis),
        walker_(&walker),
        dense_span_(sizes.dense_span),
        arrays_(sizes, arena),
        sorted_(walker, sizes, arena),
        hashed_(walker, sizes, arena) {}

  // Whatever takes a row by reference tightens its bounds if they are too loose to choose by.

  [[nodiscard]] Method method_to_count(Row& row) const {
    if (is_copy(row)) return Method::copied;
    const std::uint64_t most = most_dense_span(row, sizeof(Place));
    if (row.span() > most) survey(row);
    return method_by_span(row, most, sizeof(Place));
  }

  [[nodiscard]] Method method_to_fill(Row& row, std::size_t nnz) const {
    if (is_copy(row)) return Method::copied;
    if (suits_sorting(row, 1, nnz)) {
      if (Sorted::template can_take<std::uint32_t>(row.terms, row.span())) return Method::sorted;
      survey(row);
      return sparse_method(row);
    }
    return method_for_many_terms(row);
  }

  /// The accumulator that counts these gathered rows in one call, if that suits them.
  [[nodiscard]] std::optional<Dense> to_count_together(Row& rows) {
    if (!rows.gathered || rows.terms == 0) return std::nullopt;
    const std::uint64_t most = cached_span(sizeof(Place));
    // Two columns often show that a survey would be in vain.
    const Index* columns = walker_->columns().buffer + *rows.gathered;
    const auto [low, high] = std::minmax(columns[0], columns[rows.terms - 1]);
    if (rows.span() > most && std::cmp_less(high - low, most)) survey(rows);
    return rows.span() <= most ? std::optional(dense()) : std::nullopt;
  }

  /// The accumulator that counts this row, if it can then tell which columns the row has.
  [[nodiscard]] std::optional<Dense> to_count_densely(Row& row) {
    return row.terms > 0 && method_to_count(row) == Method::dense ? std::optional(dense())
                                                                  : std::nullopt;
  }

  /// The accumulator that fills `count` gathered rows of `nnz` entries in one call, or null.
  [[nodiscard]] const Sorted* to_fill_together(Row& rows, std::size_t count,
                                               std::size_t nnz) const {
    const bool copies = rows.end - rows.begin <= count;
    if (!rows.gathered || copies || !suits_sorting(rows, count, nnz)) return nullptr;
    if (!Sorted::template can_take<std::uint32_t>(rows.terms, rows.span())) survey(rows);
    return Sorted::can_take(rows.terms, rows.span()) ? &sorted_ : nullptr;
  }

  /// Whether the row is summed faster by B's tiles than by a list that is not packed.
  [[nodiscard]] bool prefers_tiles(Row row, std::size_t nnz) const {
    return analysis_->value_tiles.lists != nullptr && method_to_fill(row, nnz) == Method::tiled;
  }

  /// The number of entries in the row, or too_many.
  [[nodiscard]] std::size_t count(Row& row) {
    if (row.terms == 0) return 0;
    const Method method = method_to_count(row);
    if (method == Method::windowed) return windowed(sizeof(Place)).count(row);
    return with(method, [&](const auto& chosen) { return chosen.count(row); });
  }

  template <class Column>
  void place(Row& row, Output<Column> out, PlaceList list) {
    if (out.size == 0) return;
    with(method_to_fill(row, out.size), [&](const auto& chosen) { chosen.place(row, out, list); });
  }

  template <class Column, class Math>
  void sum(Row& row, Output<Column> out, const Math& values) {
    if (out.size == 0) return;
    const Method method = method_to_fill(row, out.size);
    if (method == Method::windowed) return windowed(Arrays::bytes_to_fill).sum(row, out, values);
    with(method, [&](const auto& chosen) { static_cast<void>(chosen.sum(row, out, values)); });
  }

  /// Sums a row that has not been counted, and returns its number of entries. `out` has room for
  /// one for each of its terms or columns. Gives too_many if it needs windows or a hashmap.
  template <class Math>
  [[nodiscard]] std::size_t sum_uncounted(Row& row, Output<Index> out, const Math& values) {
    if (row.terms == 0) return 0;
    switch (method_for_many_terms(row)) {
      case Method::dense:
        return dense().sum(row, out, values);
      case Method::tiled:
        return Tiled{analysis_, dense()}.sum(row, out, values);
      case Method::sorted:
        return sorted_.sum(row, out, values);
      default:
        return too_many;
    }
  }

 private:
  [[nodiscard]] Method method_for_many_terms(Row& row) const {
    const std::uint64_t most = most_dense_span(row, Arrays::bytes_to_fill);
    if (row.span() > std::min(most, cheap_span_per_term * row.terms)) survey(row);
    return method_by_span(row, most, Arrays::bytes_to_fill);
  }

  void survey(Row& row) const {
    if (!row.gathered) {
      row = analysis_->factors.surveyed(row);
      return;
    }
    const Index* columns = walker_->columns().buffer + *row.gathered;
    const auto [least, most] = cpu::bounds_of(columns, row.terms);
    row.low = least;
    row.high = static_cast<std::uint64_t>(most) + 1;
  }

  [[nodiscard]] bool suits_sorting(const Row& rows, std::size_t count, std::size_t nnz) const {
    return rows.terms <= count * sorted_vectors * analysis_->factors.sorted_lanes &&
           rows.terms < least_dense_terms_per_entry * nnz;
  }

  Dense dense() { return {walker_, &arrays_}; }

  [[nodiscard]] bool is_copy(const Row& row) const {
    return row.end - row.begin == 1 && analysis_->factors.b_is_sorted &&
           row.terms < RowAnalysis<Index, Offset>::countless;
  }

  [[nodiscard]] std::uint64_t cached_span(std::size_t column_bytes) const {
    return std::min(dense_span_, cached_bytes / column_bytes);
  }

  WindowAccumulator<Value, Index, Offset> windowed(std::size_t column_bytes) {
    static_assert(RowAccumulator<WindowAccumulator<Value, Index, Offset>, Value, Index>);
    return {dense(), cached_span(column_bytes)};
  }

  /// Searching a row of B for a window costs about as much as hashing and sorting a term.
  [[nodiscard]] bool suits_windows(const Row& row, std::uint64_t width) const {
    return analysis_->factors.b_is_sorted && row.terms > gathered_terms && width > 0 &&
           divide_up(row.span(), width) <= row.terms / (window_cost + (row.end - row.begin));
  }

  [[nodiscard]] Method method_by_span(const Row& row, std::uint64_t most,
                                      std::size_t column_bytes) const {
    if (row.span() > most) {
      return suits_windows(row, cached_span(column_bytes)) ? Method::windowed : sparse_method(row);
    }
    const bool tiled = analysis_->pattern_tiles.lists != nullptr && !row.clipped &&
                       row.terms >= least_tiled_length * (row.end - row.begin);
    return tiled ? Method::tiled : Method::dense;
  }

  /// A row that can be sorted does not miss the cache for each term instead.
  [[nodiscard]] std::uint64_t most_dense_span(const Row& row, std::size_t column_bytes) const {
    return row.terms > gathered_terms ? dense_span_ : cached_span(column_bytes);
  }

  static Method sparse_method(const Row& row) {
    return Sorted::can_take(row.terms, row.span()) ? Method::sorted : Method::hashed;
  }

  template <class Visit>
  auto with(Method method, const Visit& visit) {
    const auto use = [&]<class Chosen>(const Chosen& chosen) {
      static_assert(ListingAccumulator<Chosen, Value, Index>);
      return visit(chosen);
    };
    switch (method) {
      case Method::copied:
        return use(CopyAccumulator<Value, Index, Offset>{walker_});
      case Method::sorted:
        return use(sorted_);
      case Method::windowed:  // only to place
      case Method::hashed:
        return use(hashed_);
      case Method::tiled:
        return use(Tiled{analysis_, dense()});
      default:
        return use(dense());
    }
  }

  const RowAnalysis<Index, Offset>* analysis_;
  const TermWalker<Value, Index, Offset>* walker_;
  std::size_t dense_span_;
  Arrays arrays_;
  Sorted sorted_;
  HashAccumulator<Value, Index, Offset> hashed_;
};

}  // namespace Keyfold::detail::host
