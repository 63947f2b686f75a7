#include "support/Messages.hpp"
#include "support/OnDevice.hpp"
#include "support/Random.hpp"

#include <Keyfold/interop/KokkosKernels.hpp>

#include <KokkosSparse_spgemm.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <cstddef>
#include <stdexcept>
#include <string>

namespace Keyfold::test {
namespace {

// Tpetra's types.
using Device = Kokkos::Device<Exec, Memory>;
using Crs = KokkosSparse::CrsMatrix<double, int, Device, void, std::size_t>;
using ConstCrs = KokkosSparse::CrsMatrix<const double, int, Device, void, std::size_t>;
using Handle = kk::KernelHandle<const std::size_t, const int, const double, Exec, Memory, Memory>;
using Matrix = kk::CsrMatrixFor<Crs>;

Crs crs(const Listing& listing, double factor = 1) {
  return kk::to_crs<Crs>(Exec{}, on_device<Matrix>(listing, factor));
}

Listing listing_of(const Crs& A, double factor = 1) {
  return test::listing_of(kk::from_crs(A), factor);
}

struct Factors {
  Random random{2};
  Listing A = reference_sum(1, random_matrix(random, 200, 200, {}), 4, identity(200));
  Listing B = random_matrix(random, 200, 50, {});
  Listing C = reference_product(A, B);
};

TEST_CASE("a CrsMatrix goes in and comes out with no copy", "[interop]") {
  const Crs A = crs(ones(3, 3));
  CHECK(kk::from_crs(A).entries().data() == A.graph.entries.data());
  CHECK(kk::from_crs(ConstCrs(A)).values().data() == A.values.data());
  const Matrix C = spgemm(Exec{}, kk::from_crs(A), kk::from_crs(A));
  const auto out = kk::to_crs<Crs>(Exec{}, C);
  CHECK(out.graph.row_map.data() == C.row_map().data());
  CHECK(out.graph.entries.data() == C.entries().data());
  CHECK(out.values.data() == C.values().data());
}

TEST_CASE_METHOD(Factors, "one product equals Kokkos Kernels' own", "[interop]") {
  CHECK(listing_of(KokkosSparse::spgemm<Crs>(crs(A), false, crs(B), false)) == C);
  CHECK(listing_of(kk::spgemm<Crs>(crs(A), false, crs(B), false)) == C);
}

TEST_CASE_METHOD(Factors, "the matrix form, reused", "[interop]") {
  const bool transposed = GENERATE(false, true);
  const Listing stored = transposed ? reference_transpose(A) : A;
  Handle handle;
  Crs product;
  CHECK_THROWS_MATCHES(kk::spgemm_symbolic(handle, crs(A), false, crs(B), false, product),
                       std::invalid_argument, says("create_spgemm_handle first"));
  handle.create_spgemm_handle(kk::SPGEMM_KK);
  CHECK_THROWS_MATCHES(kk::spgemm_numeric(handle, crs(A), false, crs(B), false, product),
                       std::invalid_argument, says("spgemm_symbolic first"));
  kk::spgemm_symbolic(handle, crs(stored, 0), transposed, crs(B), false, product);
  for (const double factor : {1, 2, 3}) {
    kk::spgemm_numeric(handle, crs(stored, factor), transposed, ConstCrs(crs(B)), false, product);
    CHECK(listing_of(product, factor) == C);
  }
  CHECK_THROWS_MATCHES(kk::spgemm_numeric(handle, crs(A), !transposed, crs(B), false, product),
                       std::invalid_argument, says("transpose flags"));
  handle.destroy_spgemm_handle();
}

TEST_CASE_METHOD(Factors, "the View form, and its Jacobi product", "[interop]") {
  const bool has_diagonal = GENERATE(true, false);
  if (!has_diagonal) A = {200, 200, {{0, 1, 1}}};
  const ConstCrs a = crs(A);
  const ConstCrs b = crs(B);
  Handle handle;
  std::string algorithm = "SPGEMM_KK_MEMORY";
  handle.create_spgemm_handle(KokkosSparse::StringToSPGEMMAlgorithm(algorithm));
  handle.set_team_work_size(16);
  const Crs::row_map_type::non_const_type row_map("row_map", 201);
  kk::spgemm_symbolic(&handle, 200, 200, 50, a.graph.row_map, a.graph.entries, false,
                      b.graph.row_map, b.graph.entries, false, row_map);
  const std::size_t nnz = handle.get_spgemm_handle()->get_c_nnz();
  Crs::index_type entries("entries", nnz);
  Crs::values_type values("values", nnz);
  const Crs product("C", 200, 50, nnz, values, row_map, entries);
  kk::spgemm_numeric(&handle, 200, 200, 50, a.graph.row_map, a.graph.entries, a.values, false,
                     b.graph.row_map, b.graph.entries, b.values, false, row_map, entries, values);
  CHECK(listing_of(product) == reference_product(A, B));

  const Kokkos::View<double**, Kokkos::LayoutLeft, Device> dinv("dinv", 200, 1);
  Kokkos::deep_copy(dinv, 0.25);
  const auto smooth = [&] {
    kk::Experimental::spgemm_jacobi(&handle, 200, 200, 50, a.graph.row_map, a.graph.entries,
                                    a.values, false, b.graph.row_map, b.graph.entries, b.values,
                                    false, row_map, entries, values, 2.0, dinv);
  };
  if (has_diagonal) {
    smooth();
    CHECK(listing_of(product) == reference_sum(1, B, -0.5, C));
  } else {
    CHECK_THROWS_MATCHES(smooth(), std::invalid_argument, says("store A's diagonal"));
  }
}

}  // namespace
}  // namespace Keyfold::test
