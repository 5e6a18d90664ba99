// A line on standard error that shows how far a long job has come.

#ifndef SOLVENT_CLIENT_CLI_PROGRESS_BAR_H_
#define SOLVENT_CLIENT_CLI_PROGRESS_BAR_H_

#include <functional>
#include <mutex>

#include <absl/time/time.h>

#include "solvent/options.h"

namespace solvent::cli {

// Shows nothing for a short job, or unless standard error is a terminal.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar();  // Erases the line.

  // For CallOptions::on_progress; null with no terminal. The bar must outlive
  // the call.
  std::function<void(const Progress&)> Listener();

  // On the main thread, so that a slow terminal never holds a transfer up.
  void Draw();

 private:
  const bool on_terminal_;
  const absl::Time show_from_;
  bool shown_ = false;
  std::mutex mutex_;
  Progress progress_;  // Guarded by the mutex.
};

}  // namespace solvent::cli

#endif  // SOLVENT_CLIENT_CLI_PROGRESS_BAR_H_
