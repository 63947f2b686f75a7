#include "Inputs.hpp"

#include "Patterns.hpp"

#include <algorithm>
#include <initializer_list>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>
#include <utility>

namespace bench {
namespace {

Operands squared(const Csr& A) {
  return {A, A.rows == A.columns ? A : transposed(A)};
}

Operands squared(const Pattern& pattern) {
  return squared(with_values(pattern));
}

Operands product(const Pattern& a, const Pattern& b) {
  return {with_values(a), with_values(b)};
}

Operands random_product(Index rows, Index inner, Index columns, Index a_degree, Index b_degree) {
  return product(uniform_random(rows, inner, a_degree, 1),
                 uniform_random(inner, columns, b_degree, 2));
}

void add_real_matrices(std::vector<Input>& inputs, const std::filesystem::path& folder,
                       std::initializer_list<std::string> names) {
  for (const std::string& name : names) {
    std::filesystem::path file = folder / (name + ".mtx");
    if (!exists(file)) file += ".gz";
    if (exists(file)) {
      inputs.push_back(file_input(file));
    } else {
      std::cerr << name << " is left out: give its folder with --matrices\n";
    }
  }
}

/// A level of a smoothed aggregation, by its points.
struct Level {
  explicit Level(Pattern points) : a(std::move(points)) {}

  Pattern a;
  Pattern p = smoothed_aggregation(a);
  Pattern r = pattern_of(transposed(with_values(p)));
  Pattern ap = times(a, p);
};

/// That level of cloud(side). Several inputs share each, so it is kept.
const Level& level_of(Index side, int level) {
  static std::map<std::pair<Index, int>, Level> levels;
  for (int next = 0; next <= level; ++next) {
    if (levels.contains({side, next})) continue;
    const auto finer = levels.find({side, next - 1});
    levels.emplace(std::pair(side, next),
                   next == 0 ? cloud(side) : times(finer->second.r, finer->second.ap));
  }
  return levels.at({side, level});
}

/// Picks the parameter that goes with a size.
struct BySize {
  Size size;
  int operator()(int small, int large) const { return size == Size::small ? small : large; }
};

}  // namespace

std::vector<Input> suite_inputs(Size size, const std::filesystem::path& folder) {
  const BySize by{size};
  const auto random = [](Index n, Index degree) { return squared(uniform_random(n, n, degree)); };
  const Index fine = by(45, 90);
  std::vector<Input> inputs{
      {"lap2d", [=] { return squared(star_2d(by(700, 1500))); }},
      {"lap3d", [=] { return squared(star_3d(by(64, 128))); }},
      {"box27", [=] { return squared(box_3d(by(40, 80))); }},
      {"elast", [=] { return squared(with_blocks(box_3d(by(20, 40)), 3, 3)); }},
      {"AP", [=] { return product(box_3d(fine), prolongator(fine)); }},
      {"RA",
       [=] {
         return Operands{transposed(with_values(prolongator(fine))), with_values(box_3d(fine))};
       }},
      {"er8", [=] { return random(by(200'000, 1'000'000), 8); }},
      {"er32", [=] { return random(by(20'000, 100'000), 32); }},
      {"rmat16", [=] { return squared(rmat(by(14, 16), 8)); }},
      {"rmat18", [=] { return squared(rmat(by(14, 18), 4)); }},
  };
  add_real_matrices(
      inputs, folder,
      {"bcsstk16", "bcsstk33_graph", "cage11", "cit-HepPh", "delaunay_n16", "email-Enron", "ex40",
       "memplus", "p2p-Gnutella31", "pds-100", "soc-Slashdot0902", "wang4", "wave", "wiki-Vote"});
  return inputs;
}

std::vector<Input> mesh_inputs(Size size) {
  const BySize by{size};
  std::vector<Input> inputs;
  const auto add_mesh = [&](Index side, Index unknowns) {
    inputs.push_back({"cloud:" + std::to_string(side) + ":" + std::to_string(unknowns),
                      [=] { return squared(with_blocks(cloud(side), unknowns, unknowns)); }});
  };
  const auto add_level = [&](Index side, int level, Index fine, Index coarse) {
    const std::string name =
        std::to_string(side) + ":" + std::to_string(level) + ":" + std::to_string(fine);
    inputs.push_back({"amgAP:" + name, [=] {
                        const Level& at = level_of(side, level);
                        return product(with_blocks(at.a, fine, fine),
                                       with_blocks(at.p, fine, coarse));
                      }});
    inputs.push_back({"amgR:" + name, [=] {
                        const Level& at = level_of(side, level);
                        return product(with_blocks(at.r, coarse, fine),
                                       with_blocks(at.ap, fine, coarse));
                      }});
  };
  add_mesh(by(48, 80), 1);
  add_mesh(by(20, 40), 3);
  add_mesh(by(12, 24), 6);
  for (int level = 0; level < 3; ++level) add_level(by(64, 100), level, 1, 1);
  add_level(by(24, 50), 0, 3, 6);
  return inputs;
}

std::vector<Input> untuned_inputs(Size size, const std::filesystem::path& folder) {
  const BySize by{size};
  const Index side = by(500, 1000);
  const Index many = by(200'000, 1'000'000);
  std::vector<Input> inputs{
      {"shuffled-lap3d", [=] { return squared(renumbered(star_3d(by(64, 128)))); }},
      {"shuffled-box27", [=] { return squared(renumbered(box_3d(by(40, 64)))); }},
      {"unsorted-lap3d", [=] { return squared(unsorted(star_3d(by(64, 128)))); }},
      {"unsorted-box27", [=] { return squared(unsorted(box_3d(by(40, 64)))); }},
      {"unsorted-rmat", [=] { return squared(unsorted(rmat(by(14, 16), 8))); }},
      {"shuffled-cloud", [=] { return squared(renumbered(cloud(by(40, 64)))); }},
      {"cloud-2x2", [=] { return squared(with_blocks(cloud(by(30, 50)), 2, 2)); }},
      {"cloud-5x5", [=] { return squared(with_blocks(cloud(by(12, 24)), 5, 5)); }},
      {"times-diagonal",
       [=] { return product(cloud(by(64, 100)), strided(by(64 * 64 * 64, 1'000'000), 1)); }},
      {"permuted",
       [=] { return product(strided(by(64 * 64 * 64, 1'000'000), 7919), cloud(by(64, 100))); }},
      {"dense-row", [=] { return squared(with_dense_row(star_2d(side), side + 7)); }},
      {"dense-column", [=] { return squared(with_dense_column(star_2d(side), side + 7)); }},
      {"tall", [=] { return random_product(2 * many, 1000, 64, 4, 8); }},
      {"wide", [=] { return random_product(64, 1000, 2 * many, 100, many / 500); }},
      {"long-inner", [=] { return random_product(256, 2 * many, 256, many / 50, 4); }},
      {"1e8-columns", [=] { return random_product(many, many, 100'000'000, 8, 8); }},
      {"lap2d-100", [] { return squared(star_2d(10)); }},
      {"lap2d-10k", [] { return squared(star_2d(100)); }},
      {"er8-100", [] { return squared(uniform_random(100, 100, 8)); }},
      {"er8-1k", [] { return squared(uniform_random(1000, 1000, 8)); }},
      {"er8-10k", [] { return squared(uniform_random(10'000, 10'000, 8)); }},
      {"lap3d-x10", [=] { return squared(star_3d(by(138, 276))); }},
      {"er8-x10", [=] { return squared(uniform_random(10 * many, 10 * many, 8)); }},
  };
  add_real_matrices(inputs, folder, {"lp_osa_60"});
  return inputs;
}

Input file_input(const std::filesystem::path& file) {
  const std::filesystem::path unzipped = file.extension() == ".gz" ? file.stem() : file.filename();
  return {unzipped.stem().string(), [file] { return squared(read_matrix(file)); }};
}

bool suits(const Input& input, Operation operation) {
  const auto among = [&](std::initializer_list<const char*> names) {
    return std::ranges::find(names, input.name) != names.end();
  };
  switch (operation) {
    case Operation::galerkin:
      return among({"lap2d", "lap3d", "box27", "elast", "bcsstk16", "cage11", "delaunay_n16",
                    "ex40", "wang4", "wave"});
    case Operation::masked:
      return among({"bcsstk33_graph", "cit-HepPh", "delaunay_n16", "email-Enron", "p2p-Gnutella31",
                    "soc-Slashdot0902", "wave", "wiki-Vote"});
    case Operation::transpose:
      return !among({"AP"});
    case Operation::add:
      return !among({"AP", "RA", "pds-100", "tall", "wide", "long-inner", "lp_osa_60"});
    default:
      return true;
  }
}

Operands operands_for(Operation operation, const Operands& product) {
  const Csr& A = product.A;
  if (operation == Operation::product) return product;
  if (operation == Operation::transpose) return {A, A};
  if (A.rows != A.columns) throw std::invalid_argument("the operation needs a square matrix");
  if (operation == Operation::galerkin)
    return {A, with_values(smoothed_aggregation(pattern_of(A)))};
  return {A, operation == Operation::add ? transposed(A) : A};
}

}  // namespace bench
