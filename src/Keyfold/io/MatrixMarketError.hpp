#pragma once

#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>

namespace Keyfold {

/// A file that cannot be read or written. The message is `FILE:LINE: CAUSE`, or `FILE: CAUSE` where
/// no one line is at fault.
class MatrixMarketError : public std::runtime_error {
 public:
  /// A fault of the file as a whole, such as that it cannot be opened.
  MatrixMarketError(const std::filesystem::path& path, const std::string& cause)
      : std::runtime_error(path.string() + ": " + cause) {}

  /// A fault in one line. Lines are counted from 1.
  MatrixMarketError(const std::filesystem::path& path, std::int64_t line, const std::string& cause)
      : MatrixMarketError(path.string() + ":" + std::to_string(line), cause) {}
};

}  // namespace Keyfold
