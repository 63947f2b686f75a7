#include "Cusparse.hpp"

#include "Galerkin.hpp"

#include <utility>

namespace bench {
namespace {

using namespace cusparse;

/// Holds what every call is given.
struct Product : Contender {
  Product(const Csr& A, const Csr& B)
      : rows(A.rows), columns(B.columns), a(describe(A)), b(describe(B)) {}

  Index rows;
  Index columns;
  Matrix a;
  Matrix b;
  Value one = 1;
  Value zero = 0;
};

class First : public Product {
 public:
  First(const Csr& A, const Csr& B) : Product(A, B) {}

  void run() override {
    c_ = std::make_unique<Result>(rows, columns);
    const Descriptor descriptor = make_descriptor();
    const auto call = [&](auto function, auto... buffer) {
      return function(library(), plain, plain, &one, a.get(), b.get(), &zero, c_->get(), value_type,
                      algorithm, descriptor.get(), buffer...);
    };
    const Buffer estimate = with_buffer([&](std::size_t* bytes, void* at) {
      return call(cusparseSpGEMM_workEstimation, bytes, at);
    });
    const Buffer products = with_buffer(
        [&](std::size_t* bytes, void* at) { return call(cusparseSpGEMM_compute, bytes, at); });
    c_->allocate_entries();
    require(call(cusparseSpGEMM_copy));
  }
  void discard() override { c_.reset(); }
  Csr result() override { return c_->view(); }

 private:
  std::unique_ptr<Result> c_;
};

class Reuse : public Product {
 public:
  Reuse(const Csr& A, const Csr& B) : Product(A, B), c_(rows, columns) {
    const auto call = [&](auto function, auto... buffers) {
      return function(library(), plain, plain, a.get(), b.get(), c_.get(), algorithm,
                      descriptor_.get(), buffers...);
    };
    Buffer estimate = with_buffer([&](std::size_t* bytes, void* at) {
      return call(cusparseSpGEMMreuse_workEstimation, bytes, at);
    });

    std::size_t bytes[3] = {};
    require(
        call(cusparseSpGEMMreuse_nnz, &bytes[0], nullptr, &bytes[1], nullptr, &bytes[2], nullptr));
    Buffer for_counting = allocate(bytes[0]);
    const Buffer for_copying = allocate(bytes[1]);
    pattern_ = allocate(bytes[2]);
    require(call(cusparseSpGEMMreuse_nnz, &bytes[0], for_counting.get(), &bytes[1],
                 for_copying.get(), &bytes[2], pattern_.get()));
    estimate.reset();
    for_counting.reset();

    c_.allocate_entries();
    places_ = with_buffer(
        [&](std::size_t* size, void* at) { return call(cusparseSpGEMMreuse_copy, size, at); });
  }

  void run() override {
    require(cusparseSpGEMMreuse_compute(library(), plain, plain, &one, a.get(), b.get(), &zero,
                                        c_.get(), value_type, algorithm, descriptor_.get()));
  }
  Csr result() override { return c_.view(); }

 private:
  Result c_;
  Descriptor descriptor_ = make_descriptor();
  Buffer pattern_;
  Buffer places_;
};

/// The two operations of cuSPARSE's older interface, which has only 32-bit indices.
class Narrow : public Contender {
 public:
  Narrow(Csr A, Csr B) : a(std::move(A)), b(std::move(B)) {
    if (sizeof(Index) != sizeof(int)) throw std::runtime_error("it has no 64-bit indices");
  }

  void discard() override { c.reset(); }
  Csr result() override { return c->view(); }

 protected:
  static int* ints(const Array<Index>& indices) { return reinterpret_cast<int*>(indices.data()); }

  Csr a;
  Csr b;
  std::unique_ptr<Result> c;
};

struct Transpose : Narrow {
  using Narrow::Narrow;

  void run() override {
    c = std::make_unique<Result>(a.columns, a.rows);
    c->allocate_entries(a.nnz());
    const Csr t = c->view();
    const auto call = [&](auto function, auto last) {
      return function(library(), a.rows, a.columns, a.nnz(), a.values.data(), ints(a.row_map),
                      ints(a.entries), t.values.data(), ints(t.row_map), ints(t.entries),
                      value_type, CUSPARSE_ACTION_NUMERIC, CUSPARSE_INDEX_BASE_ZERO,
                      CUSPARSE_CSR2CSC_ALG1, last);
    };
    std::size_t bytes = 0;
    require(call(cusparseCsr2cscEx2_bufferSize, &bytes));
    require(call(cusparseCsr2cscEx2, allocate(bytes).get()));
  }
};

class Add : public Narrow {
 public:
  Add(const Csr& A, const Csr& B) : Narrow(A, B) {
    cusparseMatDescr_t general = nullptr;
    require(cusparseCreateMatDescr(&general));
    general_.reset(general);
  }

  void run() override {
    using Scalar = decltype(for_value(float{}, double{}, cuDoubleComplex{}));
    const auto measure = for_value(cusparseScsrgeam2_bufferSizeExt, cusparseDcsrgeam2_bufferSizeExt,
                                   cusparseZcsrgeam2_bufferSizeExt);
    const auto fill = for_value(cusparseScsrgeam2, cusparseDcsrgeam2, cusparseZcsrgeam2);
    const auto scalars = [](Value* values) { return reinterpret_cast<Scalar*>(values); };

    c = std::make_unique<Result>(a.rows, a.columns);
    cusparseMatDescr_t general = general_.get();
    const auto call = [&](auto function, auto last) {
      const Csr sum = c->view();
      return function(library(), a.rows, a.columns, scalars(&alpha_), general, a.nnz(),
                      scalars(a.values.data()), ints(a.row_map), ints(a.entries), scalars(&beta_),
                      general, b.nnz(), scalars(b.values.data()), ints(b.row_map), ints(b.entries),
                      general, scalars(sum.values.data()), ints(sum.row_map), ints(sum.entries),
                      last);
    };
    std::size_t bytes = 0;
    require(call(measure, &bytes));
    const Buffer buffer = allocate(bytes);
    int nnz = 0;
    require(cusparseXcsrgeam2Nnz(library(), a.rows, a.columns, general, a.nnz(), ints(a.row_map),
                                 ints(a.entries), general, b.nnz(), ints(b.row_map),
                                 ints(b.entries), general, ints(c->view().row_map), &nnz,
                                 buffer.get()));
    c->allocate_entries(nnz);
    require(call(fill, buffer.get()));
  }

 private:
  Owned<cusparseMatDescr_t, cusparseDestroyMatDescr> general_;
  Value alpha_ = add_factor;
  Value beta_ = 1;
};

}  // namespace

std::vector<Method> cusparse_methods() {
  std::vector<Method> methods{{Operation::product, "cusparse", Phase::first, prepare<First>},
                              {Operation::product, "cusparse", Phase::reuse, prepare<Reuse>},
                              {Operation::transpose, "cusparse", Phase::first, prepare<Transpose>},
                              {Operation::add, "cusparse", Phase::first, prepare<Add>}};
  add_galerkin<Phase::first, Transpose, First>(methods, "cusparse");
  add_galerkin<Phase::reuse, Transpose, Reuse>(methods, "cusparse");
  return methods;
}

}  // namespace bench
