#include "client/cpp/rpc/reply_poller.h"

#include <sched.h>

#include <chrono>
#include <cstdint>
#include <fstream>

#include "client/cpp/tuning.h"

namespace solvent::internal {
namespace {

// Whether the process's container has a CPU quota below that many cores, which
// polling would spend. With none, these files say "max" or -1.
bool IsThrottled(int cores) {
  int64_t quota = 0;
  int64_t period = 0;
  std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") >> quota;
  std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_period_us") >> period;
  std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period;
  return quota > 0 && quota < cores * period;
}

bool HasCoresToSpare() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0) return false;
  const int cores = CPU_COUNT(&allowed);
  return cores >= kLeastCoresToPoll && !IsThrottled(cores);
}

}  // namespace

bool ReplyPoller::AwaitTag() {
  static const bool may_poll = HasCoresToSpare();
  using Clock = std::chrono::steady_clock;
  const Clock::time_point limit = Clock::now() + kReplyPollTime;
  void* tag = nullptr;
  bool ok = false;
  bool arrived = false;
  while (may_poll && was_quick_ && !arrived && Clock::now() < limit) {
    arrived = queue_.AsyncNext(&tag, &ok, gpr_inf_past(GPR_CLOCK_MONOTONIC)) ==
              grpc::CompletionQueue::GOT_EVENT;
  }
  if (!arrived) queue_.Next(&tag, &ok);
  was_quick_ = Clock::now() < limit;
  return ok;
}

}  // namespace solvent::internal
