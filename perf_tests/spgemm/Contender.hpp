#pragma once

// What the benchmark asks of a library. Each library sits behind it in a file of its own.

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace bench {

using Complex = Kokkos::complex<double>;

// The build sets these two, once for each variant of the executable.
using Value = KEYFOLD_BENCH_VALUE;
using Index = KEYFOLD_BENCH_INDEX;

using ExecutionSpace = Kokkos::DefaultExecutionSpace;
using MemorySpace = ExecutionSpace::memory_space;
template <class T>
using Array = Kokkos::View<T*, MemorySpace>;

/// A matrix in compressed rows. It is no Keyfold type, so that the peers need no Keyfold header.
struct Csr {
  Index rows = 0;
  Index columns = 0;
  Array<Index> row_map;
  Array<Index> entries;
  Array<Value> values;

  /// A view of arrays that someone else owns. Nothing writes through it.
  static Csr borrow(Index rows, Index columns, std::size_t nnz, const Index* row_map,
                    const Index* entries, const Value* values) {
    // NOLINTBEGIN(*-const-cast)
    return {rows, columns, Array<Index>(const_cast<Index*>(row_map), rows + std::size_t{1}),
            Array<Index>(const_cast<Index*>(entries), nnz),
            Array<Value>(const_cast<Value*>(values), nnz)};
    // NOLINTEND(*-const-cast)
  }

  [[nodiscard]] Index nnz() const { return static_cast<Index>(entries.size()); }
  [[nodiscard]] std::size_t bytes() const {
    return ((row_map.size() + entries.size()) * sizeof(Index)) + (values.size() * sizeof(Value));
  }
};

/// One library's way through one phase of an operation on A and B.
/// Only run() is timed; failures are exceptions.
class Contender {
 public:
  Contender() = default;
  Contender(const Contender&) = delete;
  Contender(Contender&&) = delete;
  Contender& operator=(const Contender&) = delete;
  Contender& operator=(Contender&&) = delete;
  virtual ~Contender() = default;

  virtual void run() = 0;
  /// Frees what the last run() returned, so that the next one starts from nothing.
  virtual void discard() {}
  /// The product, after a run(). It lives until the next call of any member.
  virtual Csr result() = 0;
};

enum class Operation : std::uint8_t {
  product,    ///< A·B
  galerkin,   ///< Bᵀ·A·B
  masked,     ///< A·B, where A has entries
  transpose,  ///< Aᵀ
  add,        ///< add_factor·A + B
};

inline constexpr double add_factor = 2;

enum class Phase : std::uint8_t {
  first,     ///< from A and B to a sorted C, analysis and allocation included
  unsorted,  ///< the same, with C's rows in any order
  plan,      ///< the set-up that reuse needs
  reuse,     ///< the values again, on patterns that are taken on trust
  checked,   ///< the same, after a check that the patterns have not changed
};

/// Does what is not timed: wrapping A and B, and for reuse, the set-up.
using Prepare = std::unique_ptr<Contender> (*)(const Csr& A, const Csr& B);

struct Method {
  Operation operation;
  std::string library;
  Phase phase;
  Prepare prepare;
  bool sorts_rows = true;
};

template <class Concrete>
std::unique_ptr<Contender> prepare(const Csr& A, const Csr& B) {
  return std::make_unique<Concrete>(A, B);
}

std::vector<Method> keyfold_methods();
std::vector<Method> example_methods();
std::vector<Method> cusparse_methods();
std::vector<Method> kokkos_kernels_methods();
std::vector<Method> mkl_methods();
std::vector<Method> graphblas_methods();

}  // namespace bench
