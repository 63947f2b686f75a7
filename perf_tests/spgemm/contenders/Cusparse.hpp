#pragma once

// cuSPARSE's resources, with owners.

#include "../Contender.hpp"
#include "ForValue.hpp"

// The reuse interface is deprecated, and has no successor.
#define DISABLE_CUSPARSE_DEPRECATED
#include <cuda_runtime.h>
#include <cusparse.h>

#include <stdexcept>
#include <type_traits>

namespace bench::cusparse {

inline constexpr cusparseIndexType_t index_type =
    sizeof(Index) == 4 ? CUSPARSE_INDEX_32I : CUSPARSE_INDEX_64I;
inline constexpr cudaDataType value_type = for_value(CUDA_R_32F, CUDA_R_64F, CUDA_C_64F);
inline constexpr cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
inline constexpr cusparseSpGEMMAlg_t algorithm = CUSPARSE_SPGEMM_DEFAULT;

inline void require(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw std::runtime_error(cusparseGetErrorString(status));
}

template <auto destroy>
struct Destroy {
  void operator()(auto* resource) const { destroy(resource); }
};
template <class Pointer, auto destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Pointer>, Destroy<destroy>>;

using Buffer = Owned<void*, cudaFree>;
using Matrix = Owned<cusparseSpMatDescr_t, cusparseDestroySpMat>;
using Descriptor = Owned<cusparseSpGEMMDescr_t, cusparseSpGEMM_destroyDescr>;

inline Buffer allocate(std::size_t bytes) {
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

inline Matrix describe(Index rows, Index columns, Index nnz, void* row_map, void* entries,
                       void* values) {
  cusparseSpMatDescr_t matrix = nullptr;
  require(cusparseCreateCsr(&matrix, rows, columns, nnz, row_map, entries, values, index_type,
                            index_type, CUSPARSE_INDEX_BASE_ZERO, value_type));
  return Matrix(matrix);
}

inline Matrix describe(const Csr& M) {
  return describe(M.rows, M.columns, M.nnz(), M.row_map.data(), M.entries.data(), M.values.data());
}

inline Descriptor make_descriptor() {
  cusparseSpGEMMDescr_t descriptor = nullptr;
  require(cusparseSpGEMM_createDescr(&descriptor));
  return Descriptor(descriptor);
}

/// One for the whole run, since making one takes milliseconds.
inline cusparseHandle_t library() {
  static cusparseHandle_t handle = nullptr;
  if (handle == nullptr) require(cusparseCreate(&handle));
  return handle;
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
    std::int64_t nnz = 0;
    require(cusparseSpMatGetSize(get(), &rows, &columns, &nnz));
    allocate_entries(nnz);
  }

  void allocate_entries(std::int64_t nnz) {
    nnz_ = nnz;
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

}  // namespace bench::cusparse
