#pragma once

#include <Keyfold/spgemm/detail/host/Capacities.hpp>
#include <Keyfold/spgemm/detail/host/CopiedSet.hpp>
#include <Keyfold/spgemm/detail/host/DenseSet.hpp>
#include <Keyfold/spgemm/detail/host/HashedSet.hpp>
#include <Keyfold/spgemm/detail/host/Problem.hpp>
#include <Keyfold/spgemm/detail/host/SortedSet.hpp>
#include <Keyfold/spgemm/detail/host/TiledSet.hpp>
#include <Keyfold/spgemm/detail/host/Tuning.hpp>
#include <Keyfold/spgemm/detail/host/WindowedSet.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

namespace Keyfold::detail::host {

enum class RowClass : std::uint8_t { copied, sorted, dense, tiled, windowed, hashed };

/// One thread's row accumulators, one for each class of row, and the choice among them.
/// For a row that has products, each offers:
///
///     count(row)                the number of its entries
///     place(row, out, list)     writes its sorted columns, and lists where each product goes
///     sum(row, out, values)     writes its sorted columns, and its values
template <class Value, class Index, class Offset>
class Accumulators {
  using Sorted = SortedSet<Value, Index, Offset>;
  using Dense = DenseSet<Value, Index, Offset>;
  using Tiled = TiledSet<Value, Index, Offset>;
  using Arrays = DenseArrays<Value>;

 public:
  Accumulators(const Problem<Index, Offset>& problem,
               const Products<Value, Index, Offset>& products, const Capacities& capacities,
               Scratch& scratch)
      : problem_(&problem),
        products_(&products),
        dense_span_(capacities.dense_span),
        arrays_(capacities, scratch),
        sorted_(products, capacities, scratch),
        hashed_(products, capacities, scratch) {}

  // Whatever takes a row by reference tightens its bounds if they are too loose to choose by.

  [[nodiscard]] RowClass class_to_count(Row& row) const {
    if (is_copy(row)) return RowClass::copied;
    const std::uint64_t most = most_dense_span(row, sizeof(Place));
    if (row.span() > most) survey(row);
    return class_by_span(row, most, sizeof(Place));
  }

  [[nodiscard]] RowClass class_to_fill(Row& row, std::size_t nnz) const {
    if (is_copy(row)) return RowClass::copied;
    if (suits_sorting(row, 1, nnz)) {
      if (Sorted::template can_take<std::uint32_t>(row.products, row.span())) {
        return RowClass::sorted;
      }
      survey(row);
      return sparse_class(row);
    }
    return class_for_many_terms(row);
  }

  /// The accumulator that counts these gathered rows in one call, if that suits them.
  [[nodiscard]] std::optional<Dense> to_count_together(Row& rows) {
    if (!rows.gathered || rows.products == 0) return std::nullopt;
    const std::uint64_t most = cached_span(sizeof(Place));
    // Two columns often show that a survey would be in vain.
    const Index* columns = products_->columns().buffer + *rows.gathered;
    const auto [low, high] = std::minmax(columns[0], columns[rows.products - 1]);
    if (rows.span() > most && std::cmp_less(high - low, most)) survey(rows);
    return rows.span() <= most ? std::optional(dense()) : std::nullopt;
  }

  /// The accumulator that counts this row, if it can then tell which columns the row has.
  [[nodiscard]] std::optional<Dense> to_count_densely(Row& row) {
    return row.products > 0 && class_to_count(row) == RowClass::dense ? std::optional(dense())
                                                                      : std::nullopt;
  }

  /// The accumulator that fills `count` gathered rows of `nnz` entries in one call, or null.
  [[nodiscard]] const Sorted* to_fill_together(Row& rows, std::size_t count,
                                               std::size_t nnz) const {
    const bool copies = rows.end - rows.begin <= count;
    if (!rows.gathered || copies || !suits_sorting(rows, count, nnz)) return nullptr;
    if (!Sorted::template can_take<std::uint32_t>(rows.products, rows.span())) survey(rows);
    return Sorted::can_take(rows.products, rows.span()) ? &sorted_ : nullptr;
  }

  /// Whether the row is summed faster by B's tiles than by a list that is not packed.
  [[nodiscard]] bool prefers_tiles(Row row, std::size_t nnz) const {
    return problem_->value_tiles.lists != nullptr && class_to_fill(row, nnz) == RowClass::tiled;
  }

  /// The number of entries in the row, or too_many.
  [[nodiscard]] std::size_t count(Row& row) {
    if (row.products == 0) return 0;
    const RowClass kind = class_to_count(row);
    if (kind == RowClass::windowed) return windowed(sizeof(Place)).count(row);
    return with(kind, [&](const auto& set) { return set.count(row); });
  }

  template <class Column>
  void place(Row& row, Output<Column> out, PlaceList list) {
    if (out.size == 0) return;
    with(class_to_fill(row, out.size), [&](const auto& set) { set.place(row, out, list); });
  }

  template <class Column, class Math>
  void sum(Row& row, Output<Column> out, const Math& values) {
    if (out.size == 0) return;
    const RowClass kind = class_to_fill(row, out.size);
    if (kind == RowClass::windowed) return windowed(Arrays::bytes_to_fill).sum(row, out, values);
    with(kind, [&](const auto& set) { static_cast<void>(set.sum(row, out, values)); });
  }

  /// Sums a row that has not been counted, and returns its number of entries. `out` has room for
  /// one for each of its products or columns. Gives too_many if it needs windows or a hashmap.
  template <class Math>
  [[nodiscard]] std::size_t sum_uncounted(Row& row, Output<Index> out, const Math& values) {
    if (row.products == 0) return 0;
    switch (class_for_many_terms(row)) {
      case RowClass::dense:
        return dense().sum(row, out, values);
      case RowClass::tiled:
        return Tiled{problem_, dense()}.sum(row, out, values);
      case RowClass::sorted:
        return sorted_.sum(row, out, values);
      default:
        return too_many;
    }
  }

 private:
  [[nodiscard]] RowClass class_for_many_terms(Row& row) const {
    const std::uint64_t most = most_dense_span(row, Arrays::bytes_to_fill);
    if (row.span() > std::min(most, cheap_span_per_product * row.products)) survey(row);
    return class_by_span(row, most, Arrays::bytes_to_fill);
  }

  void survey(Row& row) const {
    if (!row.gathered) {
      row = problem_->factors.surveyed(row);
      return;
    }
    const Index* columns = products_->columns().buffer + *row.gathered;
    const auto [least, most] = cpu::bounds_of(columns, row.products);
    row.low = least;
    row.high = static_cast<std::uint64_t>(most) + 1;
  }

  [[nodiscard]] bool suits_sorting(const Row& rows, std::size_t count, std::size_t nnz) const {
    return rows.products <= count * sorted_vectors * problem_->factors.sorted_lanes &&
           rows.products < least_dense_products_per_entry * nnz;
  }

  Dense dense() { return {products_, &arrays_}; }

  [[nodiscard]] bool is_copy(const Row& row) const {
    return row.end - row.begin == 1 && problem_->factors.b_is_sorted &&
           row.products < Problem<Index, Offset>::countless;
  }

  [[nodiscard]] std::uint64_t cached_span(std::size_t column_bytes) const {
    return std::min(dense_span_, cached_bytes / column_bytes);
  }

  WindowedSet<Value, Index, Offset> windowed(std::size_t column_bytes) {
    return {dense(), cached_span(column_bytes)};
  }

  /// Searching a row of B for a window costs about as much as hashing and sorting a product.
  [[nodiscard]] bool suits_windows(const Row& row, std::uint64_t width) const {
    return problem_->factors.b_is_sorted && row.products > gathered_products && width > 0 &&
           divide_up(row.span(), width) <= row.products / (window_cost + (row.end - row.begin));
  }

  [[nodiscard]] RowClass class_by_span(const Row& row, std::uint64_t most,
                                       std::size_t column_bytes) const {
    if (row.span() > most) {
      return suits_windows(row, cached_span(column_bytes)) ? RowClass::windowed : sparse_class(row);
    }
    const bool tiled = problem_->pattern_tiles.lists != nullptr && !row.clipped &&
                       row.products >= least_tiled_length * (row.end - row.begin);
    return tiled ? RowClass::tiled : RowClass::dense;
  }

  /// A row that can be sorted does not miss the cache for each product instead.
  [[nodiscard]] std::uint64_t most_dense_span(const Row& row, std::size_t column_bytes) const {
    return row.products > gathered_products ? dense_span_ : cached_span(column_bytes);
  }

  static RowClass sparse_class(const Row& row) {
    return Sorted::can_take(row.products, row.span()) ? RowClass::sorted : RowClass::hashed;
  }

  template <class Visit>
  auto with(RowClass kind, const Visit& use) {
    switch (kind) {
      case RowClass::copied:
        return use(CopiedSet<Value, Index, Offset>{products_});
      case RowClass::sorted:
        return use(sorted_);
      case RowClass::windowed:  // only to place
      case RowClass::hashed:
        return use(hashed_);
      case RowClass::tiled:
        return use(Tiled{problem_, dense()});
      default:
        return use(dense());
    }
  }

  const Problem<Index, Offset>* problem_;
  const Products<Value, Index, Offset>* products_;
  std::size_t dense_span_;
  Arrays arrays_;
  Sorted sorted_;
  HashedSet<Value, Index, Offset> hashed_;
};

}  // namespace Keyfold::detail::host
