#pragma once

#include <catch2/catch_test_macros.hpp>

#include <cstdlib>
#include <filesystem>

namespace Keyfold::test {

/// A folder of files that are not part of the repository; the test is skipped if it is absent.
/// Call this before any assertion, since one would catch the skip and report it as a failure.
inline std::filesystem::path shared_folder_or_skip(const char* name) {
  const char* const chosen = std::getenv("KEYFOLD_SHARED_DIR");  // NOLINT(concurrency-mt-unsafe)
  auto folder = std::filesystem::path(chosen != nullptr ? chosen : KEYFOLD_SHARED_DIR) / name;
  if (!is_directory(folder)) SKIP(folder << " is absent; set KEYFOLD_SHARED_DIR");
  return folder;
}

}  // namespace Keyfold::test
