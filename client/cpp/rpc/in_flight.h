// Counts work that its owner must see the end of.

#ifndef SOLVENT_CLIENT_CPP_RPC_IN_FLIGHT_H_
#define SOLVENT_CLIENT_CPP_RPC_IN_FLIGHT_H_

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <stop_token>

namespace solvent::internal {

// Thread-safe, and may be destroyed as soon as a wait returns.
class InFlight {
 public:
  void Add() {
    const std::lock_guard lock(mutex_);
    ++count_;
  }

  void Remove() {
    const std::lock_guard lock(mutex_);
    if (--count_ == 0) idle_.notify_all();
  }

  void Wait() {
    std::unique_lock lock(mutex_);
    idle_.wait(lock, [this] { return count_ == 0; });
  }

  // For work that watches `closing`.
  void CancelAndWait() {
    closing_.request_stop();
    Wait();
  }
  std::stop_token closing() const { return closing_.get_token(); }

 private:
  std::mutex mutex_;
  std::condition_variable idle_;
  int64_t count_ = 0;
  std::stop_source closing_;
};

}  // namespace solvent::internal

#endif  // SOLVENT_CLIENT_CPP_RPC_IN_FLIGHT_H_
