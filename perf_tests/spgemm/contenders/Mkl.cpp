#include "../Contender.hpp"
#include "ForValue.hpp"
#include "Galerkin.hpp"

#include <mkl_spblas.h>

#include <stdexcept>

#include <type_traits>

namespace bench {
namespace {

static_assert(std::is_same_v<Index, MKL_INT>);

constexpr auto create_csr =
    for_value(mkl_sparse_s_create_csr, mkl_sparse_d_create_csr, mkl_sparse_z_create_csr);
constexpr auto export_csr =
    for_value(mkl_sparse_s_export_csr, mkl_sparse_d_export_csr, mkl_sparse_z_export_csr);
constexpr auto sparse_add = for_value(mkl_sparse_s_add, mkl_sparse_d_add, mkl_sparse_z_add);
constexpr auto factor =
    for_value(float{add_factor}, double{add_factor}, MKL_Complex16{add_factor, 0});
using Scalar = std::remove_const_t<decltype(factor)>;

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
  require(create_csr(&matrix, SPARSE_INDEX_BASE_ZERO, M.rows, M.columns, M.row_map.data(),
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
    require(export_csr(c.get(), &base, &rows, &columns, &begins, &ends, &entries, &values));
    if (ends != begins + 1) throw std::runtime_error("the product has no single row map");
    return Csr::borrow(rows, columns, begins[rows], begins, entries,
                       reinterpret_cast<Value*>(values));
  }

  void discard() override { c.reset(); }

  /// Calls `function(arguments..., &c)`.
  template <class Function, class... Arguments>
  void make(Function function, Arguments... arguments) {
    sparse_matrix_t made = c.release();
    const sparse_status_t status = function(arguments..., &made);
    c.reset(made);
    require(status);
  }

  Matrix a;
  Matrix b;
  Matrix c;
};

constexpr sparse_operation_t plain = SPARSE_OPERATION_NON_TRANSPOSE;

struct Unsorted : Product {
  using Product::Product;

  void run() override { make(mkl_sparse_spmm, plain, a.get(), b.get()); }
};

template <class Base>
struct Sorted : Base {
  using Base::Base;

  void run() override {
    Base::run();
    require(mkl_sparse_order(this->c.get()));
  }
};

/// MKL's numeric stage leaves the rows unsorted, and is not charged for sorting them.
struct Reuse : Product {
  Reuse(const Csr& A, const Csr& B) : Product(A, B) { stage(SPARSE_STAGE_NNZ_COUNT); }

  void run() override { stage(SPARSE_STAGE_FINALIZE_MULT); }
  void discard() override {}

  void stage(sparse_request_t request) {
    const matrix_descr general{SPARSE_MATRIX_TYPE_GENERAL, SPARSE_FILL_MODE_FULL,
                               SPARSE_DIAG_NON_UNIT};
    make(mkl_sparse_sp2m, plain, general, a.get(), plain, general, b.get(), request);
  }
};

struct Transpose : Product {
  using Product::Product;

  void run() override { make(mkl_sparse_convert_csr, a.get(), SPARSE_OPERATION_TRANSPOSE); }
};

struct Add : Product {
  using Product::Product;

  void run() override { make(sparse_add, plain, a.get(), factor, b.get()); }
};

}  // namespace

std::vector<Method> mkl_methods() {
  using enum Operation;
  std::vector<Method> methods{{product, "mkl", Phase::first, prepare<Sorted<Unsorted>>},
                              {product, "mkl", Phase::unsorted, prepare<Unsorted>, false},
                              {product, "mkl", Phase::reuse, prepare<Reuse>, false},
                              {transpose, "mkl", Phase::first, prepare<Transpose>},
                              {add, "mkl", Phase::first, prepare<Sorted<Add>>},
                              {add, "mkl", Phase::unsorted, prepare<Add>, false}};
  add_galerkin<Phase::first, Transpose, Unsorted, Sorted<Unsorted>>(methods, "mkl");
  add_galerkin<Phase::reuse, Transpose, Reuse>(methods, "mkl", false);
  return methods;
}

}  // namespace bench
