#include "support/Multipliers.hpp"
#include "support/OnDevice.hpp"
#include "support/Random.hpp"

#include <Keyfold/spgemm/detail/Prepared.hpp>
#include <Keyfold/spgemm/detail/team/CountedProduct.hpp>
#include <Keyfold/spgemm/detail/team/TeamEngine.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <cstdint>

namespace Keyfold::test {
namespace {

using detail::team::RowClass;

struct ClassRecipe {
  const char* name;
  RowClass kind;
  std::int64_t rows;
  std::int64_t entries;  ///< in a row of A
  std::int64_t columns;
  RowStyle b;
};

std::int64_t rows_in(RowClass kind, const Listing& A, const Listing& B) {
  Workspace<Memory> workspace;
  const detail::team::CountedProduct product(Exec{}, on_device(A), on_device(B), workspace);
  Exec{}.fence();
  return kind == RowClass::merged ? product.counters().any_merged
                                  : product.counters().to_fill[kind];
}

TEST_CASE("each class of row and each set of columns is reached, and right", "[spgemm][property]") {
  constexpr std::int64_t vast = 2'000'000'000;
  const std::int64_t many = std::max(200, Exec{}.concurrency() / 4);
  // A row is too long for a team only beside its fair share, and a CPU has few teams.
  constexpr RowClass too_long = detail::is_cpu<Exec> ? RowClass::heavy : RowClass::wide;
  const ClassRecipe recipe = GENERATE_COPY(values<ClassRecipe>({
      {"merge of 4", RowClass::merged, many, 4, 500, {0, 6}},
      {"merge of 6", RowClass::merged, many, 6, 500, {0, 5}},
      {"merge of 8", RowClass::merged, many, 8, vast, {0, 3}},
      {"narrow sort", RowClass::narrow_sort, 200, 10, 100'000, {0, 16}},
      {"group sort", RowClass::group, 50, 20, 1'000'000, {6, 20}},
      {"team sort", RowClass::team, 10, 70, 900'000, {10, 30}},
      {"narrow sums", RowClass::narrow, 200, 12, vast, {0, 3}},
      {"narrow sums, many repeats", RowClass::narrow, 200, 30, 40, {1, 6}},
      {"group sums", RowClass::group, 50, 20, vast, {3, 7}},
      {"group hashmap, clustered", RowClass::group, 50, 12, vast, {1, 3, 12}},
      {"group hashmap, from tiles", RowClass::group, 300, 12, vast, {2, 3, 12}},
      {"group bitmap, from tiles", RowClass::group, 300, 12, 3000, {2, 3, 12}},
      {"team bitmap, from tiles", RowClass::team, 40, 100, 300'000, {2, 6, 12}},
      {"group bitmap", RowClass::group, 50, 20, 3000, {8, 20}},
      {"group, after a low estimate", RowClass::group, 300, 40, 20'000, {0, 30, 1, 0, true}},
      {"team sums", RowClass::team, 10, 40, vast, {20, 30}},
      {"team hashmap", RowClass::team, 10, 40, vast, {3, 5, 12}},
      {"team hashmap, sums in global memory", RowClass::team, 10, 30, vast, {10, 14, 20}},
      {"team bitmap", RowClass::team, 10, 40, 50'000, {20, 60}},
      {"team bitmap, in windows", RowClass::team, 5, 80, 900'000, {50, 100}},
      {"heavy, sums in global memory", RowClass::heavy, 3, 200, 40'000, {100, 200}},
      {"wide bitmap", RowClass::wide, 3, 200, 5'000'000, {80, 120}},
      {"wide hashmap", RowClass::wide, 3, 100, vast, {50, 80}},
      {"wide, by the length of A's row", too_long, 2, 30'000, 2000, {0, 3}},
      {"wide, by its products", RowClass::wide, 1, 8000, 600, {350, 400}},
  }));
  const bool tidy = GENERATE(true, false);
  CAPTURE(recipe.name, tidy);
  Random random(recipe.entries);
  const std::int64_t inner = recipe.entries > 1000 ? 2000 : 500;
  const Listing A = random_matrix(random, recipe.rows, inner,
                                  {recipe.entries, recipe.entries, 1, 0, false, false});
  RowStyle style = recipe.b;
  style.tidy = tidy;
  const Listing B = random_matrix(random, inner, recipe.columns, style);
  if (tidy) CHECK(rows_in(recipe.kind, A, B) > 0);
  check_product(A, B);
}

TEST_CASE("a recording reads a transpose's values where they are", "[spgemm]") {
  using Real = CsrMatrix<double>;
  Random random(1);
  const Listing A = random_matrix(random, 60, 40, {0, 8});
  const Listing B = random_matrix(random, 60, 50, {0, 8});
  const Exec exec;
  const Real a = on_device(A);
  const Real b = on_device(B);
  const bool records = GENERATE(true, false);
  detail::PlannedOperation<Exec, Real> transposed(exec, Operation::transpose, "A", a);
  detail::TeamEngine<Exec, Real>::Plan plan(exec, transposed.pattern(a), b, detail::NoMask{},
                                            {.reuse_bytes = records ? 1 << 20 : 0});
  transposed.hand_over(exec, plan);
  CHECK((transposed.bytes() == 0) == records);
  const Real C(40, 50, plan.row_map(), plan.entries(),
               Real::values_type("C", plan.entries().size()));
  plan.numeric<PlusTimes>(exec, transposed.values(exec, a.values().data()), b.values().data(),
                          C.values().data());
  CHECK(listing_of(C) == reference_product(reference_transpose(A), B));
}

}  // namespace
}  // namespace Keyfold::test
