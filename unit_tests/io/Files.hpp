#pragma once

#include "sparse/Entries.hpp"

#include <Keyfold/io/MatrixMarket.hpp>

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>
#include <string_view>
#include <system_error>

namespace Keyfold::test {

/// A new folder that is removed with this object.
class TemporaryFolder {
 public:
  TemporaryFolder() { create_directory(path_); }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder(TemporaryFolder&&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(TemporaryFolder&&) = delete;

  ~TemporaryFolder() {
    std::error_code ignored;
    remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  [[nodiscard]] std::filesystem::path file(const char* name, std::string_view bytes) const {
    std::ofstream(path_ / name, std::ios::binary) << bytes;
    return path_ / name;
  }

 private:
  std::filesystem::path path_ = std::filesystem::temp_directory_path() /
                                ("keyfold-test-" + std::to_string(std::random_device()()));
};

inline std::string bytes_of(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

/// A banner for `kind`, such as "array real general", and then `rest`.
inline std::string market(const std::string& kind, const std::string& rest) {
  return "%%MatrixMarket matrix " + kind + "\n" + rest;
}

/// The entries read from a file named m.mtx that holds `bytes`.
template <class Value = double>
Entries<Value> parse(std::string_view bytes) {
  const TemporaryFolder folder;
  return entries_of(read_matrix_market<MatrixOnHost<Value>>(folder.file("m.mtx", bytes)));
}

/// The message with which such a file is refused, from its name on.
template <class Value = double>
std::string refusal_of(std::string_view bytes) {
  try {
    parse<Value>(bytes);
  } catch (const MatrixMarketError& error) {
    const std::string message = error.what();
    return message.substr(message.find("m.mtx"));
  }
  return "the file was read";
}

}  // namespace Keyfold::test
