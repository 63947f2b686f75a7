#pragma once

#include "Contender.hpp"

#include <Keyfold/sparse/CsrMatrix.hpp>

namespace bench {

using KeyfoldMatrix = Keyfold::CsrMatrix<Value, Index, MemorySpace>;

inline KeyfoldMatrix wrap(const Csr& M) {
  return {M.rows, M.columns, M.row_map, M.entries, M.values};
}

inline Csr borrow(const KeyfoldMatrix& M) {
  return Csr::borrow(M.rows(), M.columns(), M.entries().size(), M.row_map().data(),
                     M.entries().data(), M.values().data());
}

}  // namespace bench
