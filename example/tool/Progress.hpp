#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <iostream>
#include <string>
#include <utility>

namespace tool {

/// A line on the terminal that follows a long step and vanishes with it. Short steps, and a
/// standard error that is no terminal, get none.
class Progress {
 public:
  Progress(std::string step, std::int64_t total) : step_(std::move(step)), total_(total) {}
  Progress(const Progress&) = delete;
  Progress(Progress&&) = delete;
  Progress& operator=(const Progress&) = delete;
  Progress& operator=(Progress&&) = delete;

  ~Progress() {
    if (shown_) std::cerr << erase_line;
  }

  void update(std::int64_t done) {
    if (Clock::now() < due_ || isatty(STDERR_FILENO) == 0) return;
    std::cerr << erase_line << step_ << ": " << done << " of " << total_;
    shown_ = true;
    due_ = Clock::now() + interval;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds interval{300};
  static constexpr const char* erase_line = "\r\033[K";

  std::string step_;
  std::int64_t total_;
  Clock::time_point due_ = Clock::now() + interval;
  bool shown_ = false;
};

}  // namespace tool
