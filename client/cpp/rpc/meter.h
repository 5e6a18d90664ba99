// Adds up what a call's streams have done, and tells the caller.

#ifndef SOLVENT_CLIENT_CPP_RPC_METER_H_
#define SOLVENT_CLIENT_CPP_RPC_METER_H_

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <utility>

#include "solvent/options.h"

namespace solvent::internal {

// Thread-safe. What it reports never falls, except after Restart.
class Meter {
 public:
  explicit Meter(std::function<void(const Progress&)> on_progress)
      : on_progress_(std::move(on_progress)) {}

  void Restart(int64_t total_bytes) {
    const std::lock_guard lock(mutex_);
    moved_bytes_ = 0;
    reported_ = {.total_bytes = total_bytes};
  }

  // Negative for the bytes of a stream that failed, and may be sent again.
  void Moved(int64_t bytes) {
    if (!on_progress_) return;
    const std::lock_guard lock(mutex_);
    moved_bytes_ += bytes;
    const int64_t moved = std::min(moved_bytes_, reported_.total_bytes);
    if (moved <= reported_.moved_bytes) return;
    reported_.moved_bytes = moved;
    on_progress_(reported_);
  }

  void Computed(double share) {
    if (!on_progress_) return;
    const std::lock_guard lock(mutex_);
    if (share <= reported_.computed) return;
    reported_.computed = std::min(share, 1.0);
    on_progress_(reported_);
  }

  void Succeeded() {
    if (!on_progress_) return;
    const std::lock_guard lock(mutex_);
    reported_.moved_bytes = reported_.total_bytes;
    reported_.computed = 1;
    on_progress_(reported_);
  }

  void StreamServed() { ++streams_served_; }
  int64_t streams_served() const { return streams_served_; }

 private:
  const std::function<void(const Progress&)> on_progress_;
  std::atomic<int64_t> streams_served_ = 0;
  std::mutex mutex_;
  int64_t moved_bytes_ = 0;
  Progress reported_;
};

}  // namespace solvent::internal

#endif  // SOLVENT_CLIENT_CPP_RPC_METER_H_
