#ifndef SOLVENT_SERVER_WORKER_BUSY_CLOCK_H_
#define SOLVENT_SERVER_WORKER_BUSY_CLOCK_H_

#include <algorithm>
#include <atomic>
#include <vector>

#include "server/job/job.h"

namespace solvent::server {

// Measures the wall time in which a device has computation in flight, and
// splits it evenly among the jobs computing at each moment, so their shares add
// up to the whole. For the worker's thread, except `seconds`.
class BusyClock {
 public:
  // `share` grows until the matching Stop.
  void Start(double& share, Clock::time_point now) {
    Settle(now);
    shares_.push_back(&share);
  }

  void Stop(double& share, Clock::time_point now) {
    Settle(now);
    std::erase(shares_, &share);
  }

  double seconds() const { return seconds_.load(std::memory_order_relaxed); }

 private:
  void Settle(Clock::time_point now) {
    const double elapsed = SecondsBetween(settled_, now);
    settled_ = now;
    if (shares_.empty()) return;
    seconds_.fetch_add(elapsed, std::memory_order_relaxed);
    for (double* share : shares_) {
      *share += elapsed / static_cast<double>(shares_.size());
    }
  }

  std::vector<double*> shares_;
  Clock::time_point settled_;
  std::atomic<double> seconds_ = 0;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_WORKER_BUSY_CLOCK_H_
