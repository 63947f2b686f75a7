// A sparse matrix product on the accumulator alone. docs/tutorial.md walks through it.

#include <Keyfold/accumulator/TwoLevelAccumulator.hpp>
#include <Keyfold/sparse/CsrMatrix.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

namespace {

using Policy = Kokkos::TeamPolicy<>;

auto unset(const std::string& label) {
  return Kokkos::view_alloc(label, Kokkos::WithoutInitializing);
}

/// Groups of `Width` lanes share out the rows of C = A·B. With `Value` void they count each row's
/// columns, and otherwise they write the row. No row of B may have a column twice.
template <class Matrix, class Value, class HashOp, int Width>
struct Rows {
  using Index = typename Matrix::index_type;
  using Offset = typename Matrix::offset_type;
  using Lanes = Keyfold::LaneGroup<Width>;
  using Table =
      Keyfold::TwoLevelAccumulator<Index, Value, HashOp, Keyfold::Sum, Keyfold::LanesTogether>;
  static constexpr bool numeric = !std::is_void_v<Value>;
  static constexpr int team_size = Lanes::width > 1 ? 2 : 1;
  static constexpr int groups_per_team = team_size * Lanes::per_thread;

  Matrix A, B, C;
  Kokkos::View<int*> lengths;  // of C's rows: bounds before the count, and exact after it
  Index* columns = C.writable_entries().data();
  Keyfold::LevelSizes sizes{};
  std::byte* spills = nullptr;

  void run(int longest_row) {
    constexpr std::size_t scratch_per_lane = numeric ? 400 : 200;
    sizes = Table::sizes_for(std::max(longest_row, 0), Width * scratch_per_lane);
    // Each group has a spill of its own, so long rows mean fewer groups.
    const std::size_t team_bytes = groups_per_team * sizes.spill_bytes;
    const std::size_t fit = (std::size_t{1} << 31) / team_bytes;
    const std::size_t busy =
        4 * Kokkos::DefaultExecutionSpace().concurrency() / (team_size * Lanes::vector_length);
    const std::size_t teams = 1 + std::min({fit, busy - 1, lengths.size() / groups_per_team});
    const Kokkos::View<std::byte*> memory(unset("spills"), teams * team_bytes);
    spills = memory.data();
    Policy policy(static_cast<int>(teams), team_size, Lanes::vector_length);
    policy.set_scratch_size(0, Kokkos::PerThread(Lanes::scratch_size(sizes.fast_bytes)));
    Kokkos::parallel_for(numeric ? "numeric" : "symbolic", policy, *this);
    Kokkos::fence();  // before the spills are freed
  }

  KOKKOS_FUNCTION void operator()(const Policy::member_type& team) const {
    const Lanes lanes;
    const std::int64_t group = Lanes::number(team);
    void* const fast = Lanes::scratch(team, sizes.fast_bytes);
    void* const spill = spills + (group * sizes.spill_bytes);
    const std::int64_t share = 1 + ((A.rows() - 1) / (team.league_size() * groups_per_team));

    // The groups of a thread move in step, so one with no row left goes on with an empty one.
    for (std::int64_t i = 0; i < share; ++i) {
      const std::int64_t row = (group * share) + i;
      const bool real = row < A.rows();
      const Table table(sizes, fast, spill, real ? lengths(row) : 0);
      table.clear(lanes);
      fold(lanes, table, real ? A.row_map()(row) : 0, real ? A.row_map()(row + 1) : 0);
      if constexpr (numeric) {
        const Offset start = real ? C.row_map()(row) : 0;
        table.extract_sorted(lanes, columns + start, C.values().data() + start);
      } else if (real && lanes.rank() == 0) {
        lengths(row) = table.size();
      }
    }
  }

  /// Adds to the table the rows of B that A's entries from `k` to `end` pick, one at a time.
  KOKKOS_FUNCTION void fold(const Lanes& lanes, const Table& table, Offset k, Offset end) const {
    while (lanes.any(k < end)) {
      // Each lane fetches one entry of A, so that the loads overlap, and then they take turns.
      const bool has_entry = lanes.rank() < end - k;
      const Index inner = has_entry ? A.entries()(k + lanes.rank()) : 0;
      const Offset my_first = has_entry ? B.row_map()(inner) : 0;
      const Offset my_length = has_entry ? B.row_map()(inner + 1) - my_first : 0;
      for (int turn = 0; turn < lanes.width && lanes.any(k < end); ++turn, k += k < end ? 1 : 0) {
        const Offset first = lanes.from(my_first, turn);
        const Offset length = lanes.from(my_length, turn);
        for (Offset j = lanes.rank(); lanes.any(j < length); j += lanes.width) {
          const bool active = j < length;
          const Index column = active ? B.entries()(first + j) : 0;
          // The table has room for the whole row, so no insert fails.
          if constexpr (numeric) {
            const Value term = active ? A.values()(k) * B.values()(first + j) : Value{};
            static_cast<void>(table.insert(lanes, active, column, term));
          } else {
            static_cast<void>(table.insert(lanes, active, column));
          }
        }
      }
    }
  }
};

template <class HashOp, int Width, class Matrix>
Matrix multiply_with(const Matrix& A, const Matrix& B) {
  using Offset = typename Matrix::offset_type;
  const Kokkos::View<int*> lengths(unset("lengths"), A.rows());
  const Kokkos::View<Offset*> row_map("row_map", lengths.size() + 1);
  int longest = 0;

  // A row of C has no more entries than terms, and no more than B has columns.
  Kokkos::parallel_reduce(
      "bound", A.rows(),
      KOKKOS_LAMBDA(std::int64_t row, int& most) {
        std::int64_t terms = 0;
        for (Offset k = A.row_map()(row); k < A.row_map()(row + 1); ++k) {
          terms += B.row_map()(A.entries()(k) + 1) - B.row_map()(A.entries()(k));
        }
        lengths(row) = static_cast<int>(Kokkos::min<std::int64_t>({terms, B.columns(), INT32_MAX}));
        most = Kokkos::max(most, lengths(row));
      },
      Kokkos::Max<int>(longest));
  Rows<Matrix, void, HashOp, Width>{A, B, {}, lengths}.run(longest);

  std::int64_t nnz = 0;
  Kokkos::parallel_scan(
      "offsets", A.rows(),
      KOKKOS_LAMBDA(std::int64_t row, std::int64_t& sum, bool final) {
        sum += lengths(row);
        if (final) row_map(row + 1) = static_cast<Offset>(sum);
      },
      nnz);
  if (!std::in_range<Offset>(nnz)) throw std::overflow_error("C has too many entries");
  Kokkos::parallel_reduce(
      "longest", A.rows(),
      KOKKOS_LAMBDA(std::int64_t row, int& most) { most = Kokkos::max(most, lengths(row)); },
      Kokkos::Max<int>(longest));

  const Matrix C(A.rows(), B.columns(), row_map,
                 typename Matrix::writable_entries_type(unset("entries"), nnz),
                 typename Matrix::values_type(unset("values"), nnz));
  Rows<Matrix, typename Matrix::value_type, HashOp, Width>{A, B, C, lengths}.run(longest);
  return C;
}

/// A·B, with sorted rows. Groups are about as wide as B's rows are long.
template <class HashOp, class Matrix>
Matrix multiply(const Matrix& A, const Matrix& B) {
  return B.nnz() / 12 < B.rows() ? multiply_with<HashOp, 8>(A, B) : multiply_with<HashOp, 32>(A, B);
}

}  // namespace

#ifndef TUTORIAL_WITHOUT_MAIN  // The benchmark includes this file, and has a main of its own.

#include "Rows.hpp"

#include <Keyfold/spgemm/Spgemm.hpp>

#include <Kokkos_StdAlgorithms.hpp>

#include <iostream>

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;
  const auto equal = [&](const auto& x, const auto& y) {
    return Kokkos::Experimental::equal(exec, x, y);
  };
  constexpr int size = 3001;
  int wrong = 0;
  for (const int typical : {0, 5, 40}) {
    // Rows of many lengths, and one so long that it and every row that uses it must spill.
    const auto A = from_rows<double>(size, size, [&](int row, const auto& add) {
      const int length = row == 7 ? size : row % ((2 * typical) + 1);
      for (int j = 0; j < length; ++j) add((row + (j * 17)) % size, 1 + (j % 3));
    });
    const auto expected = Keyfold::spgemm(exec, A, A);
    for (const auto& C : {multiply<Keyfold::Pow2Mask>(A, A), multiply<Keyfold::Modulo>(A, A)}) {
      const bool same = equal(C.row_map(), expected.row_map()) &&
                        equal(C.entries(), expected.entries()) &&
                        equal(C.values(), expected.values());
      std::cout << C.nnz() << " entries, " << (same ? "as" : "NOT as") << " spgemm gives them\n";
      wrong += same ? 0 : 1;
    }
  }
  return wrong;
}

#endif
