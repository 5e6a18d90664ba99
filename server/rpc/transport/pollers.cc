#include "server/rpc/transport/pollers.h"

#include <algorithm>
#include <chrono>
#include <memory>

#include "server/device/cores.h"
#include "server/worker/spin.h"

namespace solvent::server {
namespace {

// A leader that has not seen the queue empty for this long needs help: it has a
// backlog, or a large message. The others look this often.
constexpr std::chrono::milliseconds kPatience(1);
// From this many open calls, their rate matters more than the time of each.
constexpr int kCrowd = 8;

void Run(void* tag, bool ok) {
  const std::unique_ptr<Tag> action(static_cast<Tag*>(tag));
  (*action)(ok);
}

}  // namespace

Pollers::Pollers(grpc::CompletionQueue& queue, const OpenCalls& open_calls)
    : queue_(queue), open_calls_(open_calls) {
  const size_t cores = AllowedCores().size();
  may_spin_ = cores >= kCoresToSpin;
  threads_.resize(std::clamp<size_t>(cores / 2, 2, 8));
  for (std::thread& thread : threads_)
    thread = std::thread(&Pollers::Poll, this);
}

Pollers::~Pollers() {
  queue_.Shutdown();
  for (std::thread& thread : threads_) thread.join();
}

void Pollers::Poll() {
  void* tag = nullptr;
  bool ok = false;
  while (queue_.Next(&tag, &ok)) {
    Run(tag, ok);
    if (may_spin_ && !IsCrowded() && !has_leader_.exchange(true)) {
      LeadWhileBusy();
      has_leader_ = false;
    }
    while (LeaderKeepsUp()) std::this_thread::sleep_for(kPatience);
  }
}

void Pollers::LeadWhileBusy() {
  void* tag = nullptr;
  bool ok = false;
  for (Clock::time_point last_tag = Clock::now();
       Clock::now() - last_tag < kSpinTime && !IsCrowded();) {
    switch (queue_.AsyncNext(&tag, &ok, gpr_inf_past(GPR_CLOCK_MONOTONIC))) {
      case grpc::CompletionQueue::GOT_EVENT:
        Run(tag, ok);
        last_tag = Clock::now();
        break;
      case grpc::CompletionQueue::TIMEOUT:
        leader_was_idle_.store(Clock::now(), std::memory_order_relaxed);
        break;
      case grpc::CompletionQueue::SHUTDOWN:
        return;
    }
  }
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
