#include "../Contender.hpp"

// The reuse interface is deprecated, and has no successor.
#define DISABLE_CUSPARSE_DEPRECATED
#include <cuda_runtime.h>
#include <cusparse.h>

#include <stdexcept>
#include <type_traits>

namespace bench {
namespace {

constexpr cusparseIndexType_t index_type =
    sizeof(Index) == 4 ? CUSPARSE_INDEX_32I : CUSPARSE_INDEX_64I;
constexpr cudaDataType value_type = std::is_same_v<Value, float>    ? CUDA_R_32F
                                    : std::is_same_v<Value, double> ? CUDA_R_64F
                                                                    : CUDA_C_64F;
constexpr cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
constexpr cusparseSpGEMMAlg_t algorithm = CUSPARSE_SPGEMM_DEFAULT;

void require(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw std::runtime_error(cusparseGetErrorString(status));
}

template <auto destroy>
struct Destroy {
  void operator()(auto* resource) const { destroy(resource); }
};
template <class Pointer, auto destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Pointer>, Destroy<destroy>>;

using Buffer = Owned<void*, cudaFree>;
using Library = Owned<cusparseHandle_t, cusparseDestroy>;
using Matrix = Owned<cusparseSpMatDescr_t, cusparseDestroySpMat>;
using Descriptor = Owned<cusparseSpGEMMDescr_t, cusparseSpGEMM_destroyDescr>;

Buffer allocate(std::size_t bytes) {
  void* data = nullptr;
  if (cudaMalloc(&data, bytes) != cudaSuccess) {
    cudaGetLastError();  // or the next kernel launch would report it
    throw std::runtime_error("out of memory for " + std::to_string(bytes >> 20) + " MB");
  }
  return Buffer(data);
}

/// Calls `step(bytes, buffer)` to ask for the buffer's size, then again to do the work.
template <class Step>
Buffer with_buffer(const Step& step) {
  std::size_t bytes = 0;
  require(step(&bytes, nullptr));
  Buffer buffer = allocate(bytes);
  require(step(&bytes, buffer.get()));
  return buffer;
}

Matrix describe(Index rows, Index columns, Index nnz, void* row_map, void* entries, void* values) {
  cusparseSpMatDescr_t matrix = nullptr;
  require(cusparseCreateCsr(&matrix, rows, columns, nnz, row_map, entries, values, index_type,
                            index_type, CUSPARSE_INDEX_BASE_ZERO, value_type));
  return Matrix(matrix);
}

Matrix describe(const Csr& M) {
  return describe(M.rows, M.columns, M.nnz(), M.row_map.data(), M.entries.data(), M.values.data());
}

Descriptor make_descriptor() {
  cusparseSpGEMMDescr_t descriptor = nullptr;
  require(cusparseSpGEMM_createDescr(&descriptor));
  return Descriptor(descriptor);
}

Library make_library() {
  cusparseHandle_t handle = nullptr;
  require(cusparseCreate(&handle));
  return Library(handle);
}

/// C, whose entries are allocated once cuSPARSE has counted them.
class Result {
 public:
  Result(Index rows, Index columns)
      : rows_(rows),
        columns_(columns),
        row_map_(allocate((rows + std::size_t{1}) * sizeof(Index))),
        matrix_(describe(rows, columns, 0, row_map_.get(), nullptr, nullptr)) {}

  void allocate_entries() {
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    require(cusparseSpMatGetSize(get(), &rows, &columns, &nnz_));
    entries_ = allocate(nnz_ * sizeof(Index));
    values_ = allocate(nnz_ * sizeof(Value));
    require(cusparseCsrSetPointers(get(), row_map_.get(), entries_.get(), values_.get()));
  }

  [[nodiscard]] cusparseSpMatDescr_t get() const { return matrix_.get(); }
  [[nodiscard]] Csr view() const {
    return Csr::borrow(rows_, columns_, nnz_, static_cast<Index*>(row_map_.get()),
                       static_cast<Index*>(entries_.get()), static_cast<Value*>(values_.get()));
  }

 private:
  Index rows_;
  Index columns_;
  std::int64_t nnz_ = 0;
  Buffer row_map_;
  Buffer entries_;
  Buffer values_;
  Matrix matrix_;
};

/// What every call is given.
struct Arguments {
  Arguments(const Csr& A, const Csr& B)
      : rows(A.rows), columns(B.columns), a(describe(A)), b(describe(B)) {}

  Index rows;
  Index columns;
  Matrix a;
  Matrix b;
  Library library = make_library();
  Value one = 1;
  Value zero = 0;
};

class First : public Contender, Arguments {
 public:
  First(const Csr& A, const Csr& B) : Arguments(A, B) {}

  void run() override {
    c_ = std::make_unique<Result>(rows, columns);
    const Descriptor descriptor = make_descriptor();
    const auto call = [&](auto function, auto... buffer) {
      return function(library.get(), plain, plain, &one, a.get(), b.get(), &zero, c_->get(),
                      value_type, algorithm, descriptor.get(), buffer...);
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

class Reuse : public Contender, Arguments {
 public:
  Reuse(const Csr& A, const Csr& B) : Arguments(A, B), c_(rows, columns) {
    const auto call = [&](auto function, auto... buffers) {
      return function(library.get(), plain, plain, a.get(), b.get(), c_.get(), algorithm,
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
    require(cusparseSpGEMMreuse_compute(library.get(), plain, plain, &one, a.get(), b.get(), &zero,
                                        c_.get(), value_type, algorithm, descriptor_.get()));
  }
  Csr result() override { return c_.view(); }

 private:
  Result c_;
  Descriptor descriptor_ = make_descriptor();
  Buffer pattern_;
  Buffer places_;
};

}  // namespace

std::vector<Method> cusparse_methods() {
  return {{"cusparse", Phase::first, prepare<First>}, {"cusparse", Phase::reuse, prepare<Reuse>}};
}

}  // namespace bench
