#ifndef SOLVENT_SERVER_RUNTIME_DESK_H_
#define SOLVENT_SERVER_RUNTIME_DESK_H_

#include <atomic>
#include <functional>
#include <utility>
#include <vector>

#include <absl/functional/function_ref.h>

namespace solvent::server {

// Runs work from many threads one piece at a time, in order of arrival.
//
// A thread that finds the desk free works there itself; one that finds it taken
// leaves its work to the thread that has it. So a lone caller pays for no
// hand-over, and under load the guarded state stays in one core's cache. With a
// mutex that state moves at every event, which caps the rate of small jobs.
class Desk {
 public:
  using Work = std::function<void()>;

  // `settle` runs at the desk after each batch of work.
  explicit Desk(Work settle) : settle_(std::move(settle)) {}

  // Returns before `work` has run if another thread has the desk.
  void Post(Work work);
  // Returns once `work` has run.
  void Call(absl::FunctionRef<void()> work);

  // For work at the desk, which must not Post or Call: `work` may, since the
  // thread runs it after leaving.
  void Afterwards(Work work) { afterwards_.push_back(std::move(work)); }

 private:
  void LockTray();
  void UnlockTray() { tray_locked_.store(false, std::memory_order_release); }

  const Work settle_;

  std::atomic<bool> tray_locked_ = false;  // For a few instructions at a time.
  std::vector<Work> tray_;
  bool taken_ = false;

  // For the thread that has the desk.
  std::vector<Work> batch_;
  std::vector<Work> afterwards_;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_RUNTIME_DESK_H_
