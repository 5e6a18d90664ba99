#include "server/rpc/transport/call.h"

#include <chrono>
#include <utility>

#include <grpcpp/alarm.h>

#include "kernels/core/errors.h"

namespace solvent::server {

Clock::time_point Call::deadline() const {
  // Further off than this is no deadline, and could overflow the clock.
  constexpr std::chrono::years kForever(10);
  const auto remaining = context_.deadline() - std::chrono::system_clock::now();
  return remaining > kForever ? Clock::time_point::max()
                              : Clock::now() + remaining;
}

absl::Status Call::CheckAlive() const {
  const std::lock_guard lock(mutex_);
  if (!cancelled_) return absl::OkStatus();
  return kernels::Error(kernels::Reason::kCancelled, "the client has gone");
}

void Call::OnCancel(std::function<void()> cancel) {
  {
    const std::lock_guard lock(mutex_);
    if (!cancelled_) {
      cancel_ = std::move(cancel);
      return;
    }
  }
  cancel();
}

void Call::Post(std::function<void()> work) {
  // The queue's thread may drop the tag, and the call, before Set returns.
  const auto alarm = std::make_shared<grpc::Alarm>();
  alarm->Set(&queue_, gpr_inf_past(GPR_CLOCK_MONOTONIC),
             new Tag([alarm, work = std::move(work)](bool) { work(); }));
}

Tag* Call::WatchForCancellation() {
  Tag* tag = new Tag([this, self = shared_from_this()](bool) {
    if (!context_.IsCancelled()) return;
    std::unique_lock lock(mutex_);
    cancelled_ = true;
    const std::function<void()> cancel = std::move(cancel_);
    lock.unlock();
    if (cancel) cancel();
    WasCancelled();
  });
  context_.AsyncNotifyWhenDone(tag);
  return tag;
}

// The two kinds of status share their numbers.
grpc::Status Call::ToGrpc(const absl::Status& status) {
  if (const std::string reason = kernels::ReasonName(status); !reason.empty()) {
    context_.AddTrailingMetadata("solvent-error-reason", reason);
  }
  return {static_cast<grpc::StatusCode>(status.code()),
          std::string(status.message())};
}

}  // namespace solvent::server
