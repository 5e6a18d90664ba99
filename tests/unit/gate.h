#ifndef SOLVENT_TESTS_UNIT_GATE_H_
#define SOLVENT_TESTS_UNIT_GATE_H_

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <mutex>

namespace solvent::server {

// Ends the process on a hang, since a stuck job cannot be cleaned up.
template <typename Predicate>
void Await(std::condition_variable& changed, std::unique_lock<std::mutex>& lock,
           const char* what, Predicate happened) {
  if (changed.wait_for(lock, std::chrono::minutes(1), happened)) return;
  std::fprintf(stderr, "gave up waiting for %s\n", what);
  std::abort();
}

// Holds one job's slices on a fake device until the test lets them run. It
// starts closed. Thread-safe.
class Gate {
 public:
  // Lets the first `slices` run.
  void Open(int slices = std::numeric_limits<int>::max()) {
    const std::lock_guard lock(mutex_);
    allowed_ = slices;
  }

  // Returns once the device has been stopped with no more slices allowed.
  void AwaitBlocked() {
    std::unique_lock lock(mutex_);
    Await(changed_, lock, "a slice to reach its gate",
          [&] { return blocked_at_ == allowed_; });
  }

  // For the device: whether the next slice may run.
  bool Allows() {
    const std::lock_guard lock(mutex_);
    if (passed_ < allowed_) return true;
    blocked_at_ = passed_;
    changed_.notify_all();
    return false;
  }

  // For the device: a slice has run.
  void Pass() {
    const std::lock_guard lock(mutex_);
    ++passed_;
  }

  int passed() const {
    const std::lock_guard lock(mutex_);
    return passed_;
  }

 private:
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  int allowed_ = 0;
  int passed_ = 0;
  int blocked_at_ = -1;
};

}  // namespace solvent::server

#endif  // SOLVENT_TESTS_UNIT_GATE_H_
