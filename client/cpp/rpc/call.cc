#include "client/cpp/rpc/call.h"

#include <algorithm>

#include <absl/random/random.h>
#include <absl/time/clock.h>

#include "solvent/client.h"

namespace solvent::internal {

absl::Status Call::Check() const {
  if (stop.stop_requested()) {
    return absl::CancelledError("the call was cancelled");
  }
  if (absl::Now() >= deadline) {
    return absl::DeadlineExceededError("the call's timeout has passed");
  }
  return absl::OkStatus();
}

absl::Status Call::Await(std::condition_variable_any& changed,
                         std::unique_lock<std::mutex>& lock,
                         absl::FunctionRef<bool()> ready) const {
  while (!changed.wait_until(lock, stop, absl::ToChronoTime(deadline), ready)) {
    if (absl::Status over = Check(); !over.ok()) return over;
  }
  return absl::OkStatus();
}

std::optional<absl::Time> Backoff::NextAttempt(const absl::Status& status,
                                               const Call& call) {
  if (!absl::IsUnavailable(status) || ErrorReason(status) != "QUEUE_FULL") {
    return std::nullopt;
  }
  const absl::Time now = absl::Now();
  // A stream that is crowded out by others of its own call stays patient.
  const int64_t served = call.meter ? call.meter->streams_served() : 0;
  if (!refused_since_ || served != streams_served_) refused_since_ = now;
  streams_served_ = served;

  thread_local absl::InsecureBitGen random;
  const absl::Time next = now + pause_ * absl::Uniform(random, 0.5, 1.0);
  pause_ = std::min(2 * pause_, kLongestPause);
  const absl::Time limit = call.deadline == absl::InfiniteFuture()
                               ? *refused_since_ + kRetryPatience
                               : call.deadline;
  return next < limit ? std::optional(next) : std::nullopt;
}

absl::Status Retry(const Call& call,
                   absl::FunctionRef<absl::Status()> attempt) {
  for (Backoff backoff;;) {
    absl::Status status = attempt();
    const std::optional<absl::Time> next = backoff.NextAttempt(status, call);
    if (!next) return status;

    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_until(
        lock, call.stop, absl::ToChronoTime(*next), [] { return false; });
    if (call.stop.stop_requested()) return call.Check();
  }
}

}  // namespace solvent::internal
