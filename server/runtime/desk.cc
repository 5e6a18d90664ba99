#include "server/runtime/desk.h"

#include <algorithm>
#include <chrono>
#include <thread>

namespace solvent::server {
namespace {

// The waits here take microseconds, less than waking would, unless the other
// thread has lost its core.
template <typename Condition>
void PollUntil(Condition holds) {
  constexpr int kSpins = 500;
  constexpr int kYields = 100;
  for (int polls = 0; !holds(); polls = std::min(polls + 1, kSpins + kYields)) {
    if (polls < kSpins) {
#ifdef __x86_64__
      __builtin_ia32_pause();
#endif
    } else if (polls < kSpins + kYields) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
  }
}

}  // namespace

void Desk::Post(Work work) {
  LockTray();
  tray_.push_back(std::move(work));
  if (std::exchange(taken_, true)) {
    UnlockTray();
    return;
  }
  while (!tray_.empty()) {
    batch_.swap(tray_);
    UnlockTray();
    for (const Work& next : batch_) next();
    batch_.clear();
    settle_();
    LockTray();
  }
  const std::vector<Work> afterwards = std::exchange(afterwards_, {});
  taken_ = false;
  UnlockTray();
  for (const Work& next : afterwards) next();
}

void Desk::Call(absl::FunctionRef<void()> work) {
  std::atomic<bool> done = false;
  Post([&work, &done] {
    work();
    done.store(true, std::memory_order_release);
  });
  PollUntil([&] { return done.load(std::memory_order_acquire); });
}

void Desk::LockTray() {
  PollUntil([&] {
    return !tray_locked_.load(std::memory_order_relaxed) &&
           !tray_locked_.exchange(true, std::memory_order_acquire);
  });
}

}  // namespace solvent::server
