#include "Operand.hpp"

#include "Laplacian.hpp"
#include "Progress.hpp"

#include <Keyfold/io/MatrixMarketError.hpp>
#include <Keyfold/io/MatrixMarketHeader.hpp>
#include <Keyfold/io/MatrixMarketReader.hpp>

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

namespace tool {
namespace {

template <class Index>
decltype(Operand::matrix) read(Keyfold::MatrixMarketReader file) {
  const Field field = file.header().field;
  Progress progress("entries read", file.header().entries);
  const auto update = [&](std::int64_t done) { progress.update(done); };
  if (field == Field::complex) return std::move(file).read<OnHost<Complex, Index>>(update);
  if (field == Field::integer) return std::move(file).read<OnHost<std::int64_t, Index>>(update);
  return std::move(file).read<OnHost<double, Index>>(update);
}

}  // namespace

Operand load(const std::string& path, bool will_be_transposed) {
  if (path.empty()) return {path, Field::real, false, laplacian<OnHost<double, std::int32_t>>()};
  Keyfold::MatrixMarketReader file(path);
  const Keyfold::MatrixMarketHeader header = file.header();
  if (will_be_transposed && !header.supports_rows(header.columns)) {
    throw Keyfold::MatrixMarketError(
        path, "the rows of its transpose outnumber the entries by more than " +
                  std::to_string(Keyfold::MatrixMarketHeader::max_empty_rows) +
                  ", which is the limit");
  }
  if (std::in_range<std::int32_t>(std::max(header.rows, header.columns))) {
    return {path, header.field, false, read<std::int32_t>(std::move(file))};
  }
  return {path, header.field, true, read<std::int64_t>(std::move(file))};
}

}  // namespace tool
