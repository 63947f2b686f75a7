#pragma once

#include "../Contender.hpp"
#include "Measure.hpp"

#include <cstdint>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

namespace bench {

/// All that was measured on one input.
struct TableRow {
  std::string input;
  std::int64_t rows = 0;
  std::int64_t products = 0;
  std::int64_t nnz = 0;
  /// One for each method; empty where it was not run.
  std::vector<std::optional<Measurement>> measurements;
};

/// Prints times, ratios and their geometric means, then kernel times, then each failure.
void print_table(std::ostream& out, const std::vector<Method>& methods,
                 const std::vector<TableRow>& rows);

}  // namespace bench
