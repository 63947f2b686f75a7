#include "../Contender.hpp"

#include <GraphBLAS.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <type_traits>

namespace bench {
namespace {

/// Whichever of the three goes with Value.
template <class T>
T for_value(T of_float, T of_double, T of_complex) {
  if (std::is_same_v<Value, float>) return of_float;
  return std::is_same_v<Value, double> ? of_double : of_complex;
}

void require(GrB_Info status) {
  if (status == GrB_OUT_OF_MEMORY) throw std::runtime_error("out of memory");
  if (status != GrB_SUCCESS) throw std::runtime_error("status " + std::to_string(status));
}

struct Free {
  void operator()(GrB_Matrix matrix) const { GrB_Matrix_free(&matrix); }
};
using Matrix = std::unique_ptr<std::remove_pointer_t<GrB_Matrix>, Free>;

Matrix make_matrix(GrB_Index rows, GrB_Index columns) {
  static const GrB_Info started = GrB_init(GrB_NONBLOCKING);
  require(started);
  GrB_Matrix matrix = nullptr;
  require(GrB_Matrix_new(&matrix, for_value(GrB_FP32, GrB_FP64, GxB_FC64), rows, columns));
  return Matrix(matrix);
}

// NOLINTBEGIN(cppcoreguidelines-no-malloc,cppcoreguidelines-owning-memory)

/// A copy for GraphBLAS to own, and so from malloc.
template <class To, class From>
To* give(const Array<From>& from) {
  auto* to = static_cast<To*>(std::malloc(from.size() * sizeof(To)));
  if (to == nullptr) throw std::bad_alloc();
  std::copy_n(from.data(), from.size(), to);
  return to;
}

/// A copy of an array that GraphBLAS has handed over, which is freed.
template <class To, class From>
Array<To> take(From* from, std::size_t size) {
  Array<To> to(Kokkos::view_alloc(Kokkos::WithoutInitializing, "bench::graphblas"), size);
  std::transform(from, from + size, to.data(), [](From x) { return static_cast<To>(x); });
  std::free(from);
  return to;
}

// NOLINTEND(cppcoreguidelines-no-malloc,cppcoreguidelines-owning-memory)

/// M in GraphBLAS's own format, with its rows sorted before the clock starts.
Matrix convert(const Csr& M) {
  Matrix matrix = make_matrix(M.rows, M.columns);
  auto* row_map = give<GrB_Index>(M.row_map);
  auto* entries = give<GrB_Index>(M.entries);
  void* values = give<Value>(M.values);
  require(GxB_Matrix_pack_CSR(matrix.get(), &row_map, &entries, &values,
                              M.row_map.size() * sizeof(GrB_Index), M.nnz() * sizeof(GrB_Index),
                              M.nnz() * sizeof(Value), /*iso=*/false, /*jumbled=*/true, nullptr));
  require(GrB_Matrix_wait(matrix.get(), GrB_MATERIALIZE));
  return matrix;
}

enum class Way : std::uint8_t { unmasked, masked, masked_by_dots };

GrB_Descriptor descriptor_for(Way way) {
  if (way != Way::masked_by_dots) return way == Way::masked ? GrB_DESC_S : nullptr;
  static GrB_Descriptor dots = nullptr;
  if (dots == nullptr) {
    require(GrB_Descriptor_new(&dots));
    require(GrB_Descriptor_set(dots, GrB_MASK, GrB_STRUCTURE));
    require(GrB_Descriptor_set(dots, GxB_AxB_METHOD, GxB_AxB_DOT));
  }
  return dots;
}

template <Way way>
class First : public Contender {
 public:
  First(const Csr& A, const Csr& B)
      : rows_(A.rows), columns_(B.columns), a_(convert(A)), b_(convert(B)) {}

  void run() override {
    c_ = make_matrix(rows_, columns_);
    GrB_Semiring plus_times =
        for_value(GrB_PLUS_TIMES_SEMIRING_FP32, GrB_PLUS_TIMES_SEMIRING_FP64, GxB_PLUS_TIMES_FC64);
    require(GrB_mxm(c_.get(), way == Way::unmasked ? nullptr : a_.get(), nullptr, plus_times,
                    a_.get(), b_.get(), descriptor_for(way)));
    require(GrB_Matrix_wait(c_.get(), GrB_MATERIALIZE));
  }

  void discard() override {
    c_.reset();
    copy_ = {};
  }

  Csr result() override {
    GrB_Index* row_map = nullptr;
    GrB_Index* entries = nullptr;
    void* values = nullptr;
    GrB_Index bytes[3] = {};
    require(GxB_Matrix_unpack_CSR(c_.get(), &row_map, &entries, &values, &bytes[0], &bytes[1],
                                  &bytes[2], /*iso=*/nullptr, /*jumbled=*/nullptr, nullptr));
    const GrB_Index nnz = row_map[rows_];
    copy_ = {rows_, columns_, take<Index>(row_map, rows_ + std::size_t{1}),
             take<Index>(entries, nnz), take<Value>(static_cast<Value*>(values), nnz)};
    return copy_;
  }

 private:
  Index rows_;
  Index columns_;
  Matrix a_;
  Matrix b_;
  Matrix c_;
  Csr copy_;
};

}  // namespace

std::vector<Method> graphblas_methods() {
  return {{Operation::product, "graphblas", Phase::first, prepare<First<Way::unmasked>>},
          {Operation::masked, "graphblas", Phase::first, prepare<First<Way::masked>>},
          {Operation::masked, "graphblas-dot", Phase::first, prepare<First<Way::masked_by_dots>>}};
}

}  // namespace bench
