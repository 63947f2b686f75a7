#pragma once

#include "../Contender.hpp"
#include "Patterns.hpp"

#include <filesystem>

namespace bench {

struct Operands {
  Csr A;
  Csr B;
};

/// `pattern` in the benchmark's memory space, with random values between 0.5 and 1.5.
Csr with_values(const Pattern& pattern);

Pattern pattern_of(const Csr& M);

/// The matrix in a Matrix Market file.
Csr read_matrix(const std::filesystem::path& file);

Csr transposed(const Csr& M);

}  // namespace bench
