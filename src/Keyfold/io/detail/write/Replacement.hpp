#pragma once

#include <Keyfold/io/MatrixMarketError.hpp>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace Keyfold::detail {

/// A new file beside the one that `path` leads to, which takes its place on commit(), and is
/// removed otherwise. A device, a pipe or an open descriptor cannot be replaced, and is written
/// directly.
class Replacement {
 public:
  explicit Replacement(std::filesystem::path path) : path_(std::move(path)) {
    FileStatus earlier{};
    const bool exists = ::stat(path_.c_str(), &earlier) == 0;
    require(exists || errno == ENOENT);
    follow_links();
    if (const std::optional<int> own = exists ? own_descriptor(earlier) : std::nullopt) {
      static_cast<void>(std::fflush(nullptr));  // what the program has printed comes first
      descriptor_ = ::fcntl(*own, F_DUPFD_CLOEXEC, 0);
    } else if (names_descriptor()) {
      descriptor_ = ::open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    } else if (exists && !S_ISREG(earlier.st_mode)) {
      descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CLOEXEC);
    } else {
      open_draft(exists ? &earlier : nullptr);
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
      if (written >= 0) {
        bytes.remove_prefix(written);
      } else if (errno == EAGAIN) {  // whoever opened the descriptor made it non-blocking
        pollfd room{descriptor_, POLLOUT, 0};
        ::poll(&room, 1, -1);
      } else {
        require(errno == EINTR);
      }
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
  using FileStatus = struct stat;

  [[noreturn]] void refuse(std::error_code error) const {
    throw MatrixMarketError(path_, "cannot write it: " + error.message());
  }

  /// Throws the error of the last system call unless it `succeeded`.
  void require(bool succeeded) const {
    if (!succeeded) refuse({errno, std::generic_category()});
  }

  /// Finds the name at the end of the links, which need not exist. The link of a descriptor is not
  /// followed: the file behind it is in use, and may have no name.
  void follow_links() {
    constexpr int most_links = 40;  // Linux's limit, which stat has applied unless they changed
    destination_ = path_;
    std::error_code error;
    for (int links = 0; links < most_links; ++links) {
      const std::filesystem::path folder = canonical(destination_.parent_path() / ".", error);
      if (error) refuse(error);
      destination_ = folder / destination_.filename();
      if (names_descriptor() || !is_symlink(symlink_status(destination_, error))) return;
      destination_ = folder / read_symlink(destination_, error);
      if (error) refuse(error);
    }
  }

  /// Of this process or another.
  [[nodiscard]] bool names_descriptor() const {
    const std::string folder = destination_.parent_path();
    return folder == "/dev/fd" || (folder.starts_with("/proc/") && folder.ends_with("/fd"));
  }

  /// The descriptor that the path names, or a standard one that is open on the same file.
  [[nodiscard]] std::optional<int> own_descriptor(const FileStatus& file) const {
    int named = -1;
    if (names_descriptor()) {
      const std::string name = destination_.filename();
      std::from_chars(name.data(), name.data() + name.size(), named);
    }
    for (const int descriptor : {named, STDOUT_FILENO, STDERR_FILENO}) {
      FileStatus open{};
      if (::fstat(descriptor, &open) == 0 && open.st_dev == file.st_dev &&
          open.st_ino == file.st_ino) {
        return descriptor;
      }
    }
    return std::nullopt;
  }

  /// An `earlier` file keeps its permissions and its write protection.
  void open_draft(const FileStatus* earlier) {
    constexpr mode_t read_and_write = 0666;
    constexpr mode_t permissions = 07777;
    const bool replaces = earlier != nullptr;
    require(!replaces || ::access(path_.c_str(), W_OK) == 0);
    draft_ = destination_.parent_path() / (".keyfold-" + std::to_string(std::random_device()()));
    const mode_t mode = replaces ? earlier->st_mode & permissions : read_and_write;
    descriptor_ = ::open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (replaces && descriptor_ >= 0) ::fchmod(descriptor_, mode);  // undoes the umask
  }

  std::filesystem::path path_;
  std::filesystem::path destination_;
  std::filesystem::path draft_;
  int descriptor_ = -1;
};

}  // namespace Keyfold::detail
