#pragma once

#include "Operands.hpp"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace bench {

struct Input {
  std::string name;
  std::function<Operands()> make;
};

/// The size of the generated inputs: small ones suit a few CPU cores, large ones a GPU.
enum class Size : std::uint8_t { small, large };

/// The inputs that headline figures are means over: ten generated, and fourteen real matrices.
/// A real matrix that `folder` lacks is left out, with a message.
std::vector<Input> suite_inputs(Size size, const std::filesystem::path& folder);

/// Unstructured meshes and the products of their multigrid levels.
std::vector<Input> mesh_inputs(Size size);

/// Awkward shapes and sizes, which show whether the suite's speed carries over.
std::vector<Input> untuned_inputs(Size size, const std::filesystem::path& folder);

/// A times A, or A times its transpose if A is not square.
Input file_input(const std::filesystem::path& file);

/// Whether a built-in input is of the kind that people use `operation` on.
bool suits(const Input& input, Operation operation);

/// The operands of `operation`, from those of an input's product. Throws std::invalid_argument if
/// it needs a square A and has none.
Operands operands_for(Operation operation, const Operands& product);

}  // namespace bench
