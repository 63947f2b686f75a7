#include "../Contender.hpp"

#include <mkl_spblas.h>

#include <stdexcept>
#include <type_traits>

namespace bench {
namespace {

static_assert(std::is_same_v<Index, MKL_INT>);

/// MKL's names for one type of value.
template <class T>
struct Api;
template <>
struct Api<float> {
  using Scalar = float;
  static constexpr auto create = mkl_sparse_s_create_csr;
  static constexpr auto expose = mkl_sparse_s_export_csr;
};
template <>
struct Api<double> {
  using Scalar = double;
  static constexpr auto create = mkl_sparse_d_create_csr;
  static constexpr auto expose = mkl_sparse_d_export_csr;
};
template <>
struct Api<Complex> {
  using Scalar = MKL_Complex16;
  static constexpr auto create = mkl_sparse_z_create_csr;
  static constexpr auto expose = mkl_sparse_z_export_csr;
};
using Scalar = Api<Value>::Scalar;

void require(sparse_status_t status) {
  if (status == SPARSE_STATUS_ALLOC_FAILED) throw std::runtime_error("out of memory");
  if (status != SPARSE_STATUS_SUCCESS) throw std::runtime_error("status " + std::to_string(status));
}

struct Destroy {
  void operator()(sparse_matrix_t matrix) const { mkl_sparse_destroy(matrix); }
};
using Matrix = std::unique_ptr<sparse_matrix, Destroy>;

Matrix wrap(const Csr& M) {
  sparse_matrix_t matrix = nullptr;
  require(Api<Value>::create(&matrix, SPARSE_INDEX_BASE_ZERO, M.rows, M.columns, M.row_map.data(),
                             M.row_map.data() + 1, M.entries.data(),
                             reinterpret_cast<Scalar*>(M.values.data())));
  return Matrix(matrix);
}

/// What every phase keeps.
struct Product : Contender {
  Product(const Csr& A, const Csr& B) : a(wrap(A)), b(wrap(B)) {}

  Csr result() override {
    sparse_index_base_t base{};
    Index rows = 0;
    Index columns = 0;
    Index* begins = nullptr;
    Index* ends = nullptr;
    Index* entries = nullptr;
    Scalar* values = nullptr;
    require(Api<Value>::expose(c.get(), &base, &rows, &columns, &begins, &ends, &entries, &values));
    if (ends != begins + 1) throw std::runtime_error("the product has no single row map");
    return Csr::borrow(rows, columns, begins[rows], begins, entries,
                       reinterpret_cast<Value*>(values));
  }

  Matrix a;
  Matrix b;
  Matrix c;
};

struct Unsorted : Product {
  using Product::Product;

  void run() override {
    sparse_matrix_t product = nullptr;
    require(mkl_sparse_spmm(SPARSE_OPERATION_NON_TRANSPOSE, a.get(), b.get(), &product));
    c.reset(product);
  }
  void discard() override { c.reset(); }
};

struct First : Unsorted {
  using Unsorted::Unsorted;

  void run() override {
    Unsorted::run();
    require(mkl_sparse_order(c.get()));
  }
};

/// MKL's numeric stage leaves the rows unsorted, and is not charged for sorting them.
struct Reuse : Product {
  Reuse(const Csr& A, const Csr& B) : Product(A, B) { stage(SPARSE_STAGE_NNZ_COUNT); }

  void run() override { stage(SPARSE_STAGE_FINALIZE_MULT); }

  void stage(sparse_request_t request) {
    const matrix_descr general{SPARSE_MATRIX_TYPE_GENERAL, SPARSE_FILL_MODE_FULL,
                               SPARSE_DIAG_NON_UNIT};
    sparse_matrix_t product = c.release();
    const sparse_status_t status =
        mkl_sparse_sp2m(SPARSE_OPERATION_NON_TRANSPOSE, general, a.get(),
                        SPARSE_OPERATION_NON_TRANSPOSE, general, b.get(), request, &product);
    c.reset(product);
    require(status);
  }
};

}  // namespace

std::vector<Method> mkl_methods() {
  return {{"mkl", Phase::first, prepare<First>},
          {"mkl", Phase::unsorted, prepare<Unsorted>, false},
          {"mkl", Phase::reuse, prepare<Reuse>, false}};
}

}  // namespace bench
