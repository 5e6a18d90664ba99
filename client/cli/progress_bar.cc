#include "client/cli/progress_bar.h"

#include <unistd.h>

#include <iostream>
#include <string>

#include <absl/strings/str_format.h>
#include <absl/time/clock.h>

namespace solvent::cli {
namespace {

constexpr absl::Duration kShortJob = absl::Milliseconds(500);
constexpr char kEraseLine[] = "\r\x1b[K";

std::string Format(const Progress& progress) {
  constexpr int kWidth = 24;
  constexpr double kMiB = 1 << 20;
  const int filled = progress.total_bytes > 0
                         ? kWidth * progress.moved_bytes / progress.total_bytes
                         : 0;
  return absl::StrFormat("[%-*s] %.0f / %.0f MiB moved, %d%% computed", kWidth,
                         std::string(filled, '#'), progress.moved_bytes / kMiB,
                         progress.total_bytes / kMiB,
                         static_cast<int>(100 * progress.computed));
}

}  // namespace

ProgressBar::ProgressBar()
    : on_terminal_(isatty(STDERR_FILENO) != 0),
      show_from_(absl::Now() + kShortJob) {}

ProgressBar::~ProgressBar() {
  if (shown_) std::cerr << kEraseLine;
}

std::function<void(const Progress&)> ProgressBar::Listener() {
  if (!on_terminal_) return nullptr;
  return [this](const Progress& progress) {
    const std::lock_guard lock(mutex_);
    progress_ = progress;
  };
}

void ProgressBar::Draw() {
  if (!on_terminal_ || absl::Now() < show_from_) return;
  std::string line = kEraseLine;
  {
    const std::lock_guard lock(mutex_);
    line += Format(progress_);
  }
  std::cerr << line;
  shown_ = true;
}

}  // namespace solvent::cli
