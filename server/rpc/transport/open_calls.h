#ifndef SOLVENT_SERVER_RPC_TRANSPORT_OPEN_CALLS_H_
#define SOLVENT_SERVER_RPC_TRANSPORT_OPEN_CALLS_H_

#include <condition_variable>
#include <mutex>

#include "server/job/job.h"

namespace solvent::server {

// Counts the calls that a shutdown waits for. Thread-safe.
class OpenCalls {
 public:
  void Open() {
    const std::lock_guard lock(mutex_);
    ++count_;
  }

  void Close() {
    const std::lock_guard lock(mutex_);
    if (--count_ == 0) none_.notify_all();
  }

  // False if `deadline` came first.
  bool WaitUntilNone(Clock::time_point deadline) {
    std::unique_lock lock(mutex_);
    return none_.wait_until(lock, deadline, [&] { return count_ == 0; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable none_;
  int count_ = 0;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_RPC_TRANSPORT_OPEN_CALLS_H_
