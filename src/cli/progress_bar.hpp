#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <iostream>
#include <string>

namespace restride::cli {

// It appears on a terminal, once the work has taken half a second. With a null label it never does.
class ProgressBar {
 public:
  explicit ProgressBar(const char* label) : label_(label) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (drawn_) std::cerr << "\r\033[K" << std::flush;
  }

  void show(std::int64_t done, std::int64_t total) {
    using namespace std::chrono_literals;
    constexpr std::int64_t width = 30;
    const auto now = std::chrono::steady_clock::now();
    if (!is_wanted_ || now < last_drawn_ + (drawn_ ? 50ms : 500ms)) return;
    std::string bar(static_cast<std::size_t>(done * width / total), '#');
    bar.resize(width, '.');
    std::cerr << '\r' << label_ << " [" << bar << "] " << done * 100 / total << '%' << std::flush;
    drawn_ = true;
    last_drawn_ = now;
  }

 private:
  const char* label_;
  bool is_wanted_ = label_ != nullptr && isatty(STDERR_FILENO) != 0;
  bool drawn_ = false;
  std::chrono::steady_clock::time_point last_drawn_ = std::chrono::steady_clock::now();
};

}  // namespace restride::cli
