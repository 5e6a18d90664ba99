#include "server/rpc/transport/call.h"

#include <chrono>
#include <random>
#include <utility>
#include <vector>

#include "kernels/core/errors.h"

namespace solvent::server {
namespace {

// Fifteen digits fit in a string without an allocation.
constexpr int kIdBits = 60;

// Random, so that replicas need not agree, and no id tells of other calls.
uint64_t NewId() {
  thread_local std::mt19937_64 random = [] {
    std::random_device device;
    std::seed_seq seed{device(), device(), device(), device()};
    return std::mt19937_64(seed);
  }();
  return random() >> (64 - kIdBits);
}

}  // namespace

absl::Status Call::Enter(Errand errand) {
  errand_ = errand;
  arrival_ = Clock::now();
  id_ = NewId();
  if (!IsHealth(errand)) {
    SOLVENT_ASSIGN_OR_RETURN(owner_, reception_.OwnerOf(context_));
  }
  SOLVENT_ASSIGN_OR_RETURN(place_, reception_.TakePlace(errand));
  return absl::OkStatus();
}

std::string Call::request_id() const {
  return absl::StrCat(absl::Hex(id_, absl::kZeroPad15));
}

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

// A client cancels when its own deadline passes. That is a little before ours,
// since gRPC rounds a timeout up on the wire, by as much as a few percent.
absl::Status Call::AsCounted(const absl::Status& status) const {
  if (!absl::IsCancelled(status)) return status;
  const Clock::time_point end = deadline();
  const Clock::duration skew =
      std::chrono::milliseconds(20) + (end - arrival_) / 20;
  if (Clock::now() < end - skew) return status;
  return kernels::Error(kernels::Reason::kDeadlineExceeded, status.message());
}

void Call::Post(std::function<void()> work) { queue_.Post(std::move(work)); }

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

grpc::Status Call::Conclude(const absl::Status& status) {
  LogEnd(status);
  if (reception_.draining()) {
    context_.AddTrailingMetadata("solvent-draining", "true");
  }
  if (status.ok()) return grpc::Status::OK;

  if (!IsHealth(errand_)) reception_.failures().call(AsCounted(status));
  context_.AddTrailingMetadata("solvent-request-id", request_id());
  if (const std::string reason = kernels::ReasonName(status); !reason.empty()) {
    context_.AddTrailingMetadata("solvent-error-reason", reason);
  }
  if (absl::IsUnavailable(status)) {
    context_.AddTrailingMetadata(
        "grpc-retry-pushback-ms",
        absl::StrCat(reception_.PushbackFor(status).count()));
  }
  // The two kinds of status share their numbers.
  return {static_cast<grpc::StatusCode>(status.code()),
          std::string(status.message())};
}

void Call::LogEnd(const absl::Status& status) const {
  const LogLevel level = status.ok() || IsHealth(errand_) ? LogLevel::debug
                         : absl::IsInternal(status)       ? LogLevel::err
                                                          : LogLevel::info;
  const auto fields = [&] {
    std::vector<LogField> all = {
        {"request_id", request_id()},
        {"method", method().substr(method().rfind('/') + 1)},
        {"owner", owner_},
        {"peer", peer()},
        {"op", op_},
        {"device", device_},
        {"micros", (Clock::now() - arrival_) / std::chrono::microseconds(1)},
        {"code", absl::StatusCodeToString(status.code())},
        {"reason", kernels::ReasonName(status)},
        {"error", status.message()}};
    std::erase_if(all,
                  [](const LogField& field) { return field.value.empty(); });
    return all;
  };
  reception_.LogOf(status.code())
      .Log(level, status.ok() ? "call ended" : "call failed", fields);
}

}  // namespace solvent::server
