#pragma once

// Runs the host engine with its work cut for any number of threads, and sees which paths it takes.

#include "sparse/Entries.hpp"
#include "support/Random.hpp"
#include "support/Reference.hpp"

#include <Keyfold/sparse/detail/NewArrays.hpp>
#include <Keyfold/spgemm/detail/engine/Plan.hpp>
#include <Keyfold/spgemm/detail/host/HostEngine.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

namespace Keyfold::test {

using HostExec = Kokkos::DefaultHostExecutionSpace;
using detail::host::Method;
using detail::host::RowBlock;

template <class Matrix = MatrixOnHost<>>
Matrix on_host(const Listing& listing) {
  using Value = typename Matrix::value_type;
  Entries<Value> entries;
  for (const auto& [row, column, value] : listing.entries) {
    entries.push_back({row, column, static_cast<Value>(value)});
  }
  return matrix_of<Matrix>(listing.rows, listing.columns, entries);
}

/// How many rows, blocks and tasks take each path.
struct Census {
  std::map<Method, int> counted;
  std::map<Method, int> filled;
  std::map<RowBlock::Kind, int> blocks;  ///< in a plan
  std::map<int, int> periods;
  std::int64_t workers = 0;
  int pieces = 0;
  int packed = 0;  ///< blocks
};

template <class Matrix = MatrixOnHost<>>
Census census_of(const Listing& A, const Listing& B, int threads = 1) {
  const auto a = on_host<Matrix>(A);
  const auto b = on_host<Matrix>(B);
  Workspace<Kokkos::HostSpace> workspace;
  detail::NoMask mask;
  const detail::host::CountedProduct product(HostExec{}, a, b, mask, workspace, threads);
  auto context = product.workers().scratch.context_of(0, product.workers().analysis);
  std::vector<typename Matrix::index_type> entries(product.nnz());
  const auto& analysis = context.analysis;
  Census census;
  census.workers = product.workers().scratch.workers();
  for (const auto& task : product.workers().scheduler.tasks) {
    census.pieces += task.piece.has_value();
    for (std::size_t i = task.first; i < task.last; ++i) {
      auto to_count = analysis.row(task, i);
      auto to_fill = to_count;
      if (to_count.terms == 0) continue;
      ++census.counted[context.accumulators.method_to_count(to_count)];
      ++census.filled[context.accumulators.method_to_fill(to_fill,
                                                          analysis.output(task, i, i + 1).size)];
    }
    detail::host::BlockCutter(context, task, detail::host::Use::recorded)
        .for_each([&](RowBlock block) {
          const detail::host::FillBlock<typename Matrix::value_type, typename Matrix::index_type,
                                        typename Matrix::offset_type>
              fill(context, task, entries.data());
          std::vector<detail::host::Place> places(block.places);
          fill.place(block, places.data());
          fill.pack(block, places.data());
          census.packed += block.packed;
          ++census.blocks[block.kind];
          ++census.periods[block.period];
        });
  }
  return census;
}

/// The product as a plain serial loop forms it, rounding each term and then each sum.
template <class Semiring, class Matrix>
Entries<typename Matrix::value_type> serial_product(const Matrix& A, const Matrix& B) {
  using Value = typename Matrix::value_type;
  using Add = typename Semiring::Add;
  std::map<std::pair<std::int64_t, std::int64_t>, Value> sums;
  for (const auto& [row, k, a] : entries_of(A)) {
    for (auto at = B.row_map()(k); at < B.row_map()(k + 1); ++at) {
      const auto sum =
          sums.try_emplace({row, B.entries()(at)}, Add::template identity<Value>()).first;
      const volatile Value term = Semiring::multiply(a, B.values()(at));
      sum->second = Add{}(sum->second, Value{term});
    }
  }
  Entries<Value> C;
  for (const auto& [at, value] : sums) C.push_back({at.first, at.second, value});
  return C;
}

/// The operands, with values that round, so that a sum in another order would show.
template <class Matrix>
Matrix with_sevenths(const Listing& listing) {
  using Value = typename Matrix::value_type;
  const auto M = on_host<Matrix>(listing);
  for (std::size_t i = 0; i < M.values().size(); ++i) M.values()(i) += Value(i % 5) / 7;
  return M;
}

/// Checks that the product is `expected`, bit for bit: once, and by plans with and without a
/// recording, each with its work cut for one thread and for many.
template <class Semiring, class Matrix, class Mask>
void check_every_way(const Matrix& a, const Matrix& b, const Mask& mask,
                     const Entries<typename Matrix::value_type>& expected,
                     std::optional<std::size_t> limit = {}) {
  using Engine = detail::HostEngine<HostExec, Matrix>;
  const HostExec exec;
  const auto check = [&](const char* way, const Matrix& C) {
    CAPTURE(way);
    const auto got = entries_of(C);
    REQUIRE(got.size() == expected.size());
    const auto [ours, theirs] = std::ranges::mismatch(got, expected);
    if (ours != got.end()) CHECK(*ours == *theirs);
  };
  for (const int threads : {1, 16}) {
    CAPTURE(threads);
    Workspace<Kokkos::HostSpace> workspace;
    workspace.set_limit(exec, limit);
    check("once", Engine::template multiply<Semiring>(exec, a, b, mask, {}, workspace, threads));
    for (const std::size_t budget : {std::numeric_limits<std::size_t>::max(), std::size_t{0}}) {
      if (detail::is_mask<Mask> && budget == 0) continue;  // it records nothing anyway
      const detail::Plan<HostExec, Matrix, Engine> plan(
          exec, a, b, mask, {.reuse_bytes = budget, .workspace_bytes = limit}, threads);
      CHECK(plan.has_recording() == (budget > 0 && !detail::is_mask<Mask>));
      const Matrix C = detail::with_values(exec, "C", plan.result());
      const auto numeric = [&](auto semiring) {
        plan.template numeric<decltype(semiring)>(exec, a.values().data(), b.values().data(),
                                                  C.values().data());
      };
      numeric(PlusTimes{});  // it must leave nothing behind for the next run
      numeric(Semiring{});
      check(budget > 0 ? "recorded" : "planned", C);
    }
  }
}

template <class Matrix = MatrixOnHost<>, class Semiring = PlusTimes>
void check_on_host(const Listing& A, const Listing& B, std::optional<std::size_t> limit = {}) {
  CAPTURE(A, B);
  const auto a = with_sevenths<Matrix>(A);
  const auto b = with_sevenths<Matrix>(B);
  check_every_way<Semiring>(a, b, detail::NoMask{}, serial_product<Semiring>(a, b), limit);
}

/// Likewise under a mask, plain and complemented, that has one in `rarity` of the product's
/// entries, and about as many others.
inline void check_masked_on_host(const Listing& A, const Listing& B, int rarity) {
  CAPTURE(A, B, rarity);
  const auto a = with_sevenths<MatrixOnHost<>>(A);
  const auto b = with_sevenths<MatrixOnHost<>>(B);
  const Entries<> all = serial_product<PlusTimes>(a, b);
  Random random(rarity);
  std::set<std::pair<std::int64_t, std::int64_t>> positions;
  for (const auto& entry : all) {
    if (!random.one_in(rarity)) continue;
    positions.emplace(entry.row, entry.column);
    positions.emplace(random.below(A.rows), std::min(entry.column + 1, B.columns - 1));
  }
  Listing listing{A.rows, B.columns, {}};
  for (const auto& [row, column] : positions) listing.entries.push_back({row, column, 1});
  const auto mask = on_host(listing);
  for (const bool complemented : {false, true}) {
    CAPTURE(complemented);
    Entries<> expected = all;
    std::erase_if(expected, [&](const auto& entry) {
      return positions.contains({entry.row, entry.column}) == complemented;
    });
    check_every_way<PlusTimes>(
        a, b, detail::MaskPattern<int, int>{detail::pattern_of(mask), complemented}, expected);
  }
}

}  // namespace Keyfold::test
