#ifndef SOLVENT_SERVER_RUNTIME_WAKE_UP_CALL_H_
#define SOLVENT_SERVER_RUNTIME_WAKE_UP_CALL_H_

#include <condition_variable>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>
#include <utility>

#include "server/job/job.h"

namespace solvent::server {

// A thread that runs `ring` at the earliest time it has been asked for, and
// then forgets every request. Thread-safe.
class WakeUpCall {
 public:
  explicit WakeUpCall(std::function<void()> ring)
      : ring_(std::move(ring)),
        thread_([this](const std::stop_token& stop) { Run(stop); }) {}

  void NoLaterThan(Clock::time_point time) {
    const std::lock_guard lock(mutex_);
    if (time >= due_) return;
    due_ = time;
    changed_.notify_one();
  }

  // Returns once `ring` has run for the last time.
  void Stop() { thread_ = {}; }

 private:
  void Run(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (!stop.stop_requested()) {
      const Clock::time_point due = due_;
      changed_.wait_until(lock, stop, due, [&] { return due_ != due; });
      if (Clock::now() < due_) continue;
      due_ = Clock::time_point::max();
      lock.unlock();
      ring_();
      lock.lock();
    }
  }

  const std::function<void()> ring_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  Clock::time_point due_ = Clock::time_point::max();
  std::jthread thread_;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_RUNTIME_WAKE_UP_CALL_H_
