#include "support/OnDevice.hpp"
#include "support/Random.hpp"
#include "support/Trace.hpp"
#include "support/multipliers/Multipliers.hpp"

#include <Keyfold/spgemm/Spgemm.hpp>
#include <Keyfold/spgemm/detail/front/ProductSteps.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <cstdint>
#include <set>
#include <utility>
#include <vector>

namespace Keyfold::test {
namespace {

using detail::team::Method;
using detail::team::WorkerClass;
using Real = CsrMatrix<double>;
using Path = std::pair<WorkerClass, Method>;

struct ClassRecipe {
  const char* name;
  WorkerClass kind;
  Method method;
  std::int64_t rows;
  std::int64_t entries;  ///< in a row of A
  std::int64_t columns;
  RowStyle b;
};

template <class T>
std::vector<T> read(const T* items, std::size_t count) {
  std::vector<T> copy(count);
  detail::read_back<Memory>(Exec{}, "test", copy.data(), items, count);
  return copy;
}

/// The workers that fill the rows of A·B, each with the methods that it takes.
std::set<Path> paths_of(const Listing& A, const Listing& B) {
  Workspace<Memory> workspace;
  const Real a = on_device(A);
  const detail::team::CountedProduct product(Exec{}, a, on_device(B), workspace);
  const auto& thresholds = product.thresholds();
  const auto row_map = read(product.row_map().data(), A.rows + 1);
  const auto classes = read(product.tables().classes, A.rows);
  const auto shapes = read(product.tables().shapes, A.rows);
  std::set<Path> paths;
  for (int row = 0; row < A.rows; ++row) {
    const detail::team::FillHeuristic<int, double> fit{shapes[row],
                                                       row_map[row + 1] - row_map[row]};
    const WorkerClass kind = classes[row];
    paths.emplace(kind, kind < WorkerClass::wide ? fit.method_of(kind, thresholds) : Method::none);
  }
  for (const auto& wide : product.wide_rows()) {
    paths.emplace(WorkerClass::wide, wide.slots > 0 ? Method::hashmap : Method::bitmap);
  }
  return paths;
}

TEST_CASE("each class of row and each set of columns is reached, and right",
          "[spgemm][team][property]") {
  constexpr std::int64_t vast = 2'000'000'000;
  using enum WorkerClass;
  using enum Method;
  const std::int64_t many = detail::limits_of(Exec{}).threads / 4;
  // A row is too long for a team only beside its fair share, and an emulator has few teams.
  constexpr WorkerClass too_long = is_emulated ? heavy : wide;
  const ClassRecipe recipe = GENERATE_COPY(values<ClassRecipe>({
      {"merge of 4", merged, none, many, 4, 500, {0, 6}},
      {"merge of 6", merged, none, many, 6, 500, {0, 5}},
      {"merge of 8", merged, none, many, 8, vast, {0, 3}},
      {"packed, 4 lanes", packed, none, many, 24, 30, {1, 6}},
      {"packed, 4 lanes and then 8", packed_long, none, many, 30, vast, {1, 4}},
      {"packed, 8 lanes", packed, none, many, 12, 100'000, {0, 14}},
      {"packed, 16 lanes and then 32", packed_long, none, many / 2, 12, vast, {8, 20}},
      {"packed, 32 lanes", packed, none, many / 4, 10, 4000, {20, 32}},
      {"narrow sort", narrow, sort, 200, 10, 100'000, {0, 16}},
      {"group sort", group, sort, 50, 20, 1'000'000, {6, 20}},
      {"team sort", team, sort, 10, 70, 900'000, {10, 30}},
      {"group sums", group, sums, 50, 25, vast, {3, 5}},
      {"group hashmap, clustered", group, hashmap, 50, 12, vast, {1, 3, 12}},
      {"group hashmap, from tiles", group, hashmap, 300, 12, vast, {2, 3, 12}},
      {"group bitmap, from tiles", group, bitmap, 300, 12, 3000, {2, 3, 12}},
      {"team bitmap, from tiles", team, bitmap, 40, 100, 100'000, {2, 6, 12}},
      {"group bitmap", group, bitmap, 50, 20, 3000, {8, 20}},
      {"group, after a low estimate", group, sort, 300, 40, 20'000, {0, 30, 1, 0, true}},
      {"team sums", team, sums, 10, 40, vast, {20, 30}},
      {"team hashmap", team, hashmap, 10, 40, vast, {3, 5, 12}},
      {"team hashmap, sums in global memory", team, hashmap, 10, 30, vast, {10, 14, 20}},
      {"team bitmap", team, bitmap, 10, 40, 50'000, {20, 60}},
      {"team bitmap, in windows", team, bitmap, 5, 80, 900'000, {50, 100}},
      {"heavy, sums in global memory", heavy, bitmap, 3, 200, 40'000, {100, 200}},
      {"wide bitmap", wide, bitmap, 1, 400, 5'000'000, {200, 300}},
      {"wide hashmap", wide, hashmap, 3, 100, vast, {50, 80}},
      {"wide, by the length of A's row", too_long, bitmap, 2, 30'000, 2000, {0, 3}},
      {"wide, by its terms", wide, bitmap, 1, 8000, 600, {350, 400}},
  }));
  const bool tidy = GENERATE(true, false);
  CAPTURE(recipe.name, tidy);
  if (is_emulated && recipe.entries * recipe.b.most_runs > (tidy ? 1'000'000 : 10'000)) return;
  Random random(recipe.entries);
  const std::int64_t inner = recipe.entries > 1000 ? 2000 : 500;
  Listing A = random_matrix(random, recipe.rows, inner,
                            {recipe.entries, recipe.entries, 1, 0, false, false});
  RowStyle style = recipe.b;
  style.tidy = tidy;
  const Listing B = random_matrix(random, inner, recipe.columns, style);
  if (tidy) CHECK(paths_of(A, B).contains({recipe.kind, recipe.method}));
  check_product(A, B);
  if (is_emulated && recipe.kind >= heavy && recipe.kind <= wide) return;

  for (auto& entry : A.entries) entry.value = inexact(entry.value);
  const Real C = spgemm(Exec{}, on_device(A), on_device(B), {.reproducible = true});
  CHECK(listing_of(C) == reference_product(A, B));
}

TEST_CASE("a plan records by rows where they are short and alike", "[spgemm][team][property]") {
  struct Recipe {
    std::int64_t entries;  ///< in a row of A
    RowStyle b;
    int width;  ///< or zero, if the rows must be refused
    int place_bytes;
  };
  const Recipe recipe = GENERATE(values<Recipe>({{9, {0, 7}, 4, 1},
                                                 {20, {0, 16}, 8, 1},
                                                 {3, {10, 24}, 16, 1},
                                                 {5, {0, 50}, 32, 1},
                                                 {12, {30, 40}, 32, 2},
                                                 {20, {70, 80}, 0, 0},
                                                 {5000, {0, 1}, 0, 0}}));
  const bool in_order = GENERATE(true, false);
  Random random(recipe.entries);
  const Listing A = random_matrix(random, 21, 6000, {recipe.entries / 2, recipe.entries});
  Listing B = random_matrix(random, 6000, 100'000, recipe.b);
  for (auto& entry : B.entries) entry.value = inexact(entry.value);
  const Listing expected = reference_product(A, B);
  const Exec exec;
  const Real a = on_device(A);
  const Real b = on_device(B);
  const Real C = detail::with_values(exec, "C", on_device(expected));
  const detail::team::AllTerms<int, int> all(exec, {detail::pattern_of(a), detail::pattern_of(b)});
  const auto recording = detail::team::RowRecording<int, Memory>::make<double>(
      exec, all, {}, GENERATE(true, false), detail::pattern_of(C), in_order, SIZE_MAX);
  CAPTURE(recipe.entries, in_order);
  REQUIRE(recording.has_value() == (recipe.width > 0));
  if (!recording) return;
  CHECK(recording->arrays().width == recipe.width);
  CHECK(recording->arrays().place_bytes == recipe.place_bytes);
  recording->replay(exec, detail::Arithmetic<double, PlusTimes>{
                              a.values().data(), b.values().data(), C.values().data()});
  CHECK(listing_of(C) == expected);
}

/// Each entry of `M` becomes a dense block, of which the rows that are `broken` lack an entry.
Listing in_blocks(const Listing& M, int height, int width, Random& random, int broken) {
  std::vector<Row> rows(M.rows * height);
  for (const auto& entry : M.entries) {
    for (int i = 0; i < height * width; ++i) {
      rows[(entry.row * height) + (i / width)].emplace_back((entry.column * width) + (i % width),
                                                            inexact(random.small_value()));
    }
  }
  for (Row& row : rows) {
    if (!row.empty() && random.one_in(broken)) {
      row.erase(row.begin() + random.below(std::ssize(row)));
    }
  }
  return by_rows(M.columns * width, rows);
}

TEST_CASE("supernodes are summed in order and share their places, whole or broken",
          "[spgemm][team][property]") {
  const int unknowns = GENERATE(2, 3, 4, 7);
  const std::int64_t columns = GENERATE(40, 100'000'000);  // for a bitmap, and for a hashmap
  const int broken = GENERATE(1'000'000, 12);
  CAPTURE(unknowns, columns, broken);
  Random random(unknowns);
  const Listing A =
      in_blocks(random_matrix(random, 30, 12, {0, 40 / unknowns}), 2, unknowns, random, broken);
  const Listing B =
      in_blocks(random_matrix(random, 12, columns, {0, 8}), unknowns, 6, random, broken);
  const Listing expected = reference_product(A, B);
  const Exec exec;
  const Real a = on_device(A);
  const Real b = on_device(B);
  CHECK(listing_of(spgemm(exec, a, b, {.reproducible = true})) == expected);

  Workspace<Memory> workspace;
  const detail::team::Symbolic symbolic(exec, a, b, detail::NoMask{}, {.reproducible = true},
                                        workspace);
  const auto recording = symbolic.record(exec, SIZE_MAX);
  REQUIRE(recording.has_value());
  if (!recording) return;
  if (unknowns > 2) CHECK(std::get<0>(recording->kind).arrays().supernodes);
  const Real C = detail::with_values(exec, "C", symbolic.result());
  recording->replay(exec, detail::Arithmetic<double, PlusTimes>{
                              a.values().data(), b.values().data(), C.values().data()});
  CHECK(listing_of(C) == expected);
}

TEST_CASE("a plan replays an entry's terms in one slice, past it, or in many teams",
          "[spgemm][team]") {
  using Recording = detail::team::SliceRecording<int, Memory>;
  // The terms of each entry, whether they overflow its slice, and whether other teams finish an
  // entry.
  const auto [terms, overflows, is_long] = GENERATE(table<int, bool, bool>({{2048, false, false},
                                                                            {2049, true, false},
                                                                            {8192, true, false},
                                                                            {8193, true, true},
                                                                            {30'000, true, true}}));
  const Exec exec;
  const Real a = on_device(ones(1, terms));
  const Real b = on_device(ones(terms, 1));
  const Real C = on_device(ones(1, 1));
  const detail::team::AllTerms<int, int> all(exec, {detail::pattern_of(a), detail::pattern_of(b)});
  const auto recording = Recording::make(exec, all, detail::pattern_of(C), SIZE_MAX);
  REQUIRE(recording.has_value());
  if (!recording) return;
  CHECK((read(recording->arrays().slices, 1)[0].overflow > 0) == overflows);
  CHECK(read(recording->arrays().long_slices, 1)[0] == (is_long ? 1 : 0));
  recording->replay(exec, detail::Arithmetic<double, PlusTimes>{
                              a.values().data(), b.values().data(), C.values().data()});
  CHECK(listing_of(C) == by_rows(1, {{{0, terms}}}));
}

TEST_CASE("a recording reads a transpose's values where they are", "[spgemm][team]") {
  Random random(1);
  const Listing A = random_matrix(random, 60, 40, {0, 8});
  const Listing B = random_matrix(random, 60, 50, {0, 8});
  const Exec exec;
  const Real a = on_device(A);
  const Real b = on_device(B);
  const bool records = GENERATE(true, false);
  detail::PlannedOperation<Exec, Real> transposed(exec, Operation::transpose, "A", a);
  detail::PlanFor<Exec, Real> plan(exec, transposed.pattern(a), b, detail::NoMask{},
                                   {.reuse_bytes = records ? 1 << 20 : 0});
  CHECK(plan.has_recording() == records);
  CHECK(trace_of([&] { transposed.hand_over(exec, plan); }).peak == 0);
  CHECK((transposed.bytes() == 0) == records);
  const Real C = detail::with_values(exec, "C", plan.result());
  plan.numeric<PlusTimes>(exec, transposed.values(exec, a.values().data()), b.values().data(),
                          C.values().data());
  CHECK(listing_of(C) == reference_product(reference_transpose(A), B));
}

}  // namespace
}  // namespace Keyfold::test
