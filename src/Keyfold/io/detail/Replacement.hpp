#pragma once

#include <Keyfold/io/MatrixMarketError.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace Keyfold::detail {

/// A new file beside `path` that takes its place on commit(), and is removed otherwise. A device,
/// a pipe or the standard output cannot be replaced, and is written directly.
class Replacement {
 public:
  explicit Replacement(std::filesystem::path path) : path_(std::move(path)) {
    std::error_code absent;
    const std::filesystem::file_status earlier = std::filesystem::status(path_, absent);
    if (std::filesystem::equivalent(path_, "/dev/stdout", absent)) {
      descriptor_ = ::dup(STDOUT_FILENO);
    } else if (exists(earlier) && !is_regular_file(earlier)) {
      descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CLOEXEC);
    } else {
      open_draft(earlier);
    }
    require(descriptor_ >= 0);
  }

  Replacement(const Replacement&) = delete;
  Replacement(Replacement&&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  Replacement& operator=(Replacement&&) = delete;

  ~Replacement() {
    ::close(descriptor_);
    if (!draft_.empty()) ::unlink(draft_.c_str());
  }

  void write(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
      require(written >= 0 || errno == EINTR);
      if (written > 0) bytes.remove_prefix(written);
    }
#ifdef SYNC_FILE_RANGE_WRITE
    // The disk starts now, and not on commit(), which also reports any failure.
    if (!draft_.empty()) ::sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE);
#endif
  }

  void commit() {
    if (draft_.empty()) return;
    require(::fsync(descriptor_) == 0);
    require(std::rename(draft_.c_str(), destination_.c_str()) == 0);
    draft_.clear();
  }

 private:
  /// Throws the error of the last system call unless it `succeeded`.
  void require(bool succeeded) const {
    if (succeeded) return;
    throw MatrixMarketError(path_, "cannot write it: " + std::generic_category().message(errno));
  }

  /// An earlier file keeps the links that lead to it, its permissions and its write protection.
  void open_draft(const std::filesystem::file_status& earlier) {
    constexpr mode_t read_and_write = 0666;
    const bool replaces = exists(earlier);
    require(!replaces || ::access(path_.c_str(), W_OK) == 0);
    destination_ = replaces ? canonical(path_) : path_;
    draft_ = destination_.parent_path() / (".keyfold-" + std::to_string(std::random_device()()));
    const mode_t mode = replaces ? static_cast<mode_t>(earlier.permissions()) : read_and_write;
    descriptor_ = ::open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (replaces && descriptor_ >= 0) ::fchmod(descriptor_, mode);  // undoes the umask
  }

  std::filesystem::path path_;
  std::filesystem::path destination_;
  std::filesystem::path draft_;
  int descriptor_ = -1;
};

}  // namespace Keyfold::detail
