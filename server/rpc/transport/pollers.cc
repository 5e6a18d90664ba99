#include "server/rpc/transport/pollers.h"

#include <algorithm>
#include <chrono>
#include <functional>

#include "server/device/host_limits.h"
#include "server/worker/spin.h"

namespace solvent::server {
namespace {

constexpr int kThreadsPerQueue = 2;
// A leader that has not seen a queue empty for this long needs help: it has a
// backlog, or a large message. The others look this often.
constexpr std::chrono::milliseconds kPatience(1);
// From this many open calls, their rate matters more than the time of each.
constexpr int kCrowd = 8;

}  // namespace

int Pollers::QueuesFor(Duty duty) {
  const auto cores = static_cast<int>(ThisHost().cores);
  return duty == Duty::kFull ? std::clamp(cores / 4, 1, 4) : 1;
}

Pollers::Pollers(std::deque<TagQueue>& queues, const OpenCalls& open_calls,
                 Duty duty)
    : queues_(queues),
      open_calls_(open_calls),
      may_spin_(duty == Duty::kFull && MaySpin(ThisHost().cores)) {
  for (TagQueue& queue : queues) {
    for (int i = 0; i < (duty == Duty::kFull ? kThreadsPerQueue : 1); ++i)
      threads_.emplace_back(&Pollers::Poll, this, std::ref(queue));
  }
}

Pollers::~Pollers() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  for (const TagQueue& queue : queues_) queue.grpc()->Shutdown();
  for (std::thread& thread : threads_) thread.join();
}

void Pollers::Poll(TagQueue& own) {
  while (own.RunNext()) {
    if (may_spin_ && !IsCrowded() && !has_leader_.exchange(true)) {
      LeadWhileBusy(own);
      const std::lock_guard lock(mutex_);
      has_leader_ = false;
      leader_left_.notify_all();
    }
    if (LeaderKeepsUp()) StandAside();
  }
}

void Pollers::LeadWhileBusy(TagQueue& own) {
  const Clock::time_point start = Clock::now();
  Clock::time_point last_tag = start;
  TagQueue* busiest = &own;
  size_t turn = 0;
  while (Clock::now() - last_tag < kSpinTime && !IsCrowded()) {
    if (busiest->RunIfReady()) {
      last_tag = Clock::now();
      continue;
    }
    leader_was_idle_.store(Clock::now(), std::memory_order_relaxed);
    TagQueue& other = queues_[turn++ % queues_.size()];
    if (other.is_watched()) {
      // One stray call is not worth waking every thread.
      if (last_tag - start > kPatience) Rouse(other);
    } else if (other.RunIfReady()) {
      last_tag = Clock::now();
      busiest = &other;
    }
  }
}

// A thread that waits on any queue may be the one that gRPC wakes to read a
// socket. It stands aside only after a tag.
void Pollers::Rouse(TagQueue& queue) {
  const std::lock_guard lock(mutex_);
  if (!closing_) queue.Post([] {});
}

void Pollers::StandAside() {
  std::unique_lock lock(mutex_);
  while (LeaderKeepsUp()) leader_left_.wait_for(lock, kPatience);
}

bool Pollers::LeaderKeepsUp() const {
  return has_leader_ &&
         Clock::now() - leader_was_idle_.load(std::memory_order_relaxed) <
             kPatience;
}

bool Pollers::IsCrowded() const {
  return open_calls_.load(std::memory_order_relaxed) >= kCrowd;
}

}  // namespace solvent::server
