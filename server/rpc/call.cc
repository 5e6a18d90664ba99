#include "server/rpc/call.h"

#include <chrono>
#include <string>
#include <utility>

#include "kernels/core/errors.h"

namespace solvent::server {
namespace {

// The one place where errors become gRPC's. The two share their numbers.
grpc::Status ToGrpc(const absl::Status& status, grpc::ServerContext& context) {
  if (const std::string reason = kernels::ReasonName(status); !reason.empty()) {
    context.AddTrailingMetadata("solvent-error-reason", reason);
  }
  return {static_cast<grpc::StatusCode>(status.code()),
          std::string(status.message())};
}

}  // namespace

Clock::time_point Call::deadline() const {
  // Further off than this is no deadline, and could overflow the clock.
  constexpr std::chrono::years kForever(10);
  const auto remaining = context_.deadline() - std::chrono::system_clock::now();
  return remaining > kForever ? Clock::time_point::max()
                              : Clock::now() + remaining;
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
  // The queue's thread may drop the call before Set returns.
  const std::shared_ptr<Call> self = shared_from_this();
  alarm_ = std::make_unique<grpc::Alarm>();
  alarm_->Set(&queue_, gpr_inf_past(GPR_CLOCK_MONOTONIC),
              new Tag([self, work = std::move(work)](bool) { work(); }));
}

void Call::Finish(const absl::Status& status, std::function<void()> sent) {
  const std::shared_ptr<Call> self = shared_from_this();
  Send(ToGrpc(status, context_), new Tag([self, sent = std::move(sent)](bool) {
         if (sent) sent();
       }));
}

Tag* Call::WatchForCancellation() {
  Tag* tag = new Tag([this, self = shared_from_this()](bool) {
    if (!context_.IsCancelled()) return;
    std::unique_lock lock(mutex_);
    cancelled_ = true;
    const std::function<void()> cancel = std::move(cancel_);
    lock.unlock();
    if (cancel) cancel();
  });
  context_.AsyncNotifyWhenDone(tag);
  return tag;
}

}  // namespace solvent::server
