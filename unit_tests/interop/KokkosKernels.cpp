#include "support/Messages.hpp"
#include "support/OnDevice.hpp"
#include "support/Random.hpp"

#include <Keyfold/interop/KokkosKernels.hpp>

#include <KokkosSparse_SortCrs.hpp>
#include <KokkosSparse_spgemm.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <concepts>
#include <cstddef>
#include <memory>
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

TEST_CASE("rows that are sorted after the symbolic phase give Kokkos Kernels' product",
          "[interop]") {
  const int calls_before = GENERATE(0, 1, 2, 3);
  const Listing sorted = by_rows(3, {{{0, 1}, {1, 2}}, {{1, 3}}, {{2, 4}}});
  Crs A = crs(by_rows(3, {{{1, 2}, {0, 1}}, {{1, 3}}, {{2, 4}}}));
  Handle handle;
  handle.create_spgemm_handle();
  Crs C;
  kk::spgemm_symbolic(handle, A, false, A, false, C);
  for (int i = 0; i < calls_before; ++i) kk::spgemm_numeric(handle, A, false, A, false, C);
  KokkosSparse::sort_crs_matrix(A);
  kk::spgemm_numeric(handle, A, false, A, false, C);
  CHECK(listing_of(C) == reference_product(sorted, sorted));

  // C's columns are the caller's too.
  for (int i = 0; i < 2; ++i) {
    Kokkos::deep_copy(C.graph.entries, 0);
    kk::spgemm_numeric(handle, A, false, A, false, C);
    CHECK(listing_of(C) == reference_product(sorted, sorted));
  }

  // This product has as many entries, in other rows.
  const Crs other = crs(by_rows(3, {{{0, 1}}, {{1, 3}, {2, 2}}, {{2, 4}}}));
  CHECK_THROWS_MATCHES(kk::spgemm_numeric(handle, other, false, other, false, C), PatternError,
                       says("row map is not that of the product"));
  CHECK(listing_of(C) == reference_product(sorted, sorted));
}

TEST_CASE_METHOD(Factors, "the View form refuses a row map that is not the product's",
                 "[interop]") {
  const Crs a = crs(A);
  const Crs b = crs(B);
  Handle handle;
  handle.create_spgemm_handle();
  using RowMap = Crs::row_map_type::non_const_type;
  const auto symbolic = [&](const RowMap& row_map_a, const RowMap& row_map_c) {
    kk::spgemm_symbolic(&handle, 200, 200, 50, row_map_a, a.graph.entries, false, b.graph.row_map,
                        b.graph.entries, false, row_map_c);
  };
  const RowMap own("own", 201);
  Kokkos::deep_copy(own, a.graph.row_map);
  CHECK_THROWS_MATCHES(symbolic(own, own), std::invalid_argument, says("overlaps"));
  symbolic(own, RowMap("row_map", 201));
  const Crs product = crs(C, 7);
  CHECK_THROWS_AS(
      kk::spgemm_numeric(&handle, 200, 200, 50, a.graph.row_map, a.graph.entries, a.values, false,
                         b.graph.row_map, b.graph.entries, b.values, false, RowMap("zeros", 201),
                         product.graph.entries, product.values),
      PatternError);
  CHECK(listing_of(product, 7) == C);
}

TEST_CASE("a Jacobi product on one rank's rows, with ghost columns, equals Kokkos Kernels'",
          "[interop]") {
  const Crs a = crs(by_rows(3, {{{0, 2}, {2, 4}}, {{0, 6}, {1, 2}}}));
  const Crs b = crs(by_rows(2, {{{0, 1}}, {{1, 3}}, {{1, 5}}}));
  const Kokkos::View<double**, Kokkos::LayoutLeft, Device> dinv("dinv", 2, 1);
  Kokkos::deep_copy(dinv, 0.5);
  const auto smooth = [&](auto handle, const auto& symbolic, const auto& jacobi) {
    handle->create_spgemm_handle();
    Crs C;
    symbolic(*handle, a, false, b, false, C);
    const Crs::row_map_type::non_const_type row_map("row_map", 3);
    Kokkos::deep_copy(row_map, C.graph.row_map);
    jacobi(handle.get(), 2, 3, 2, a.graph.row_map, a.graph.entries, a.values, false,
           b.graph.row_map, b.graph.entries, b.values, false, row_map, C.graph.entries, C.values,
           2.0, dinv);
    return listing_of(C);
  };
  using Original = KokkosKernels::Experimental::KokkosKernelsHandle<std::size_t, int, double, Exec,
                                                                    Memory, Memory>;
  const Listing expected = by_rows(2, {{{0, -1}, {1, -20}}, {{0, -6}, {1, -3}}});
  CHECK(smooth(
            std::make_unique<Original>(),
            [](auto&&... all) { KokkosSparse::spgemm_symbolic(all...); },
            [](auto&&... all) { KokkosSparse::Experimental::spgemm_jacobi(all...); }) == expected);
  CHECK(smooth(
            std::make_unique<Handle>(), [](auto&&... all) { kk::spgemm_symbolic(all...); },
            [](auto&&... all) { kk::Experimental::spgemm_jacobi(all...); }) == expected);
}

TEST_CASE_METHOD(Factors, "a handle is copied, and takes Kokkos Kernels' settings", "[interop]") {
  STATIC_CHECK(std::same_as<Handle::const_nnz_lno_t, const int>);
  kk::KernelHandle<std::size_t, int, double, Exec, Memory, Memory> first;
  first.create_spgemm_handle(kk::SPGEMM_DEBUG, /*input_sorted=*/true, /*result_sorted=*/false);
  first.get_spgemm_handle()->set_sort_option(1);
  Crs product;
  kk::spgemm_symbolic(first, crs(A), false, crs(B), false, product);
  const Handle converted = first;
  Handle copy = converted;
  first.destroy_spgemm_handle();
  kk::spgemm_numeric(copy, crs(A), false, crs(B), false, product);
  CHECK(listing_of(product) == C);
  CHECK(listing_of(kk::spgemm<Crs>(crs(A), false, crs(B), false, true, false)) == C);
  CHECK(listing_of(kk::spgemm<Crs>(kk::SPGEMM_KK, crs(A), false, crs(B), false, true, false)) == C);
}

}  // namespace
}  // namespace Keyfold::test
