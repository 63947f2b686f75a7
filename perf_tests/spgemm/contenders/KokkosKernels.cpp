#include "../Contender.hpp"

#include <KokkosKernels_Handle.hpp>
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spgemm.hpp>

namespace bench {
namespace {

using Device = Kokkos::Device<ExecutionSpace, MemorySpace>;
using Matrix = KokkosSparse::CrsMatrix<Value, Index, Device, void, Index>;
using Handle = KokkosKernels::Experimental::KokkosKernelsHandle<Index, Index, Value, ExecutionSpace,
                                                                MemorySpace, MemorySpace>;

Matrix wrap(const Csr& M) {
  return {"bench::operand", M.rows, M.columns, M.nnz(), M.values, M.row_map, M.entries};
}

/// The operands and the product, which both phases keep.
class Product : public Contender {
 public:
  Product(const Csr& A, const Csr& B) : a_(wrap(A)), b_(wrap(B)) {}

  Csr result() override {
    return Csr::borrow(c_.numRows(), c_.numCols(), c_.values.size(), c_.graph.row_map.data(),
                       c_.graph.entries.data(), c_.values.data());
  }

 protected:
  void symbolic(Handle& handle) {
    // The default algorithm on OpenMP is serial.
    handle.create_spgemm_handle(KokkosSparse::SPGEMM_KK);
    KokkosSparse::spgemm_symbolic(handle, a_, false, b_, false, c_);
  }
  void numeric(Handle& handle) { KokkosSparse::spgemm_numeric(handle, a_, false, b_, false, c_); }
  void free_result() { c_ = Matrix(); }

 private:
  Matrix a_;
  Matrix b_;
  Matrix c_;
};

class First : public Product {
 public:
  using Product::Product;

  void run() override {
    Handle handle;
    symbolic(handle);
    numeric(handle);
  }
  void discard() override { free_result(); }
};

class Reuse : public Product {
 public:
  Reuse(const Csr& A, const Csr& B) : Product(A, B) { symbolic(handle_); }

  void run() override { numeric(handle_); }

 private:
  Handle handle_;
};

}  // namespace

std::vector<Method> kokkos_kernels_methods() {
  return {{Operation::product, "kk", Phase::first, prepare<First>},
          {Operation::product, "kk", Phase::reuse, prepare<Reuse>}};
}

}  // namespace bench
