#include "server/rpc/transport/stream_call.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "kernels/core/errors.h"
#include "server/rpc/transport/payload.h"

namespace solvent::server {
namespace {

using kernels::Error;
using kernels::Reason;

constexpr int64_t kBytesPerTimeout = 1 << 20;
constexpr std::chrono::milliseconds kLongestTick(250);

absl::Status Broken() {
  return Error(Reason::kCancelled, "the stream has ended");
}

}  // namespace

void StreamCall::Listen(grpc::AsyncGenericService& service, TagQueue& queue,
                        Reception& reception, const Handler& handle) {
  const auto call = std::make_shared<StreamCall>(queue, reception);
  Tag* watch = call->WatchForCancellation();
  service.RequestCall(
      &call->context(), &call->stream_, queue.grpc(), queue.grpc(),
      new Tag([&service, &reception, handle, call, watch](bool arrived) {
        if (!arrived) {
          delete watch;
          return;
        }
        Listen(service, call->queue(), reception, handle);
        {
          const std::lock_guard lock(call->mutex_);
          call->ScheduleTick();
        }
        handle(call);
      }));
}

Task<absl::StatusOr<std::optional<grpc::ByteBuffer>>> StreamCall::Read() {
  SOLVENT_CO_RETURN_IF_ERROR(failure());
  Completion read;
  stream_.Read(&incoming_, Await(Operation::kRead, read));
  const absl::Status status = co_await read;
  SOLVENT_CO_RETURN_IF_ERROR(failure());
  std::optional<grpc::ByteBuffer> message;
  if (status.ok()) {
    message.emplace().Swap(&incoming_);
    CountMoved(static_cast<int64_t>(message->Length()));
  }
  co_return message;
}

Task<> StreamCall::ReadRequest(google::protobuf::Message& request) {
  SOLVENT_CO_ASSIGN_OR_RETURN(const auto message, co_await Read());
  if (!message) co_return Error(Reason::kBadMessage, "the call has no request");
  co_return Parse(*message, request);
}

Task<> StreamCall::Write(grpc::ByteBuffer message) {
  SOLVENT_CO_RETURN_IF_ERROR(failure());
  Completion written;
  stream_.Write(message, Await(Operation::kWrite, written));
  SOLVENT_CO_RETURN_IF_ERROR(co_await written);
  CountMoved(static_cast<int64_t>(message.Length()));
  co_return absl::OkStatus();
}

Task<> StreamCall::Finish(absl::Status status) {
  bool reachable = false;
  {
    const std::lock_guard lock(mutex_);
    reachable = !severed_;
    waited_ = {};
  }
  const grpc::Status outcome = Conclude(status);
  absl::Status sent = Broken();
  if (reachable) {
    Completion written;
    Tag* tag = Await(Operation::kWrite, written);
    if (status.ok() && last_.Valid()) {
      stream_.WriteAndFinish(last_, {}, outcome, tag);
    } else {
      stream_.Finish(outcome, tag);
    }
    sent = co_await written;
  }
  Leave();
  const std::lock_guard lock(mutex_);
  finished_ = true;
  ticker_.Cancel();
  co_return sent;
}

Task<> StreamCall::Pause() {
  Completion woken(this);
  {
    const std::lock_guard lock(mutex_);
    waited_ = {};  // It is the client that is kept waiting now.
    if (std::exchange(nudged_, false)) {
      woken.Set(absl::OkStatus());
    } else {
      waiter_ = &woken;
      awaited_ = Operation::kPause;
    }
  }
  SOLVENT_CO_RETURN_IF_ERROR(co_await woken);
  co_return failure();
}

void StreamCall::Nudge() {
  std::unique_lock lock(mutex_);
  if (waiter_ != nullptr && awaited_ == Operation::kPause) {
    Resume(std::move(lock), absl::OkStatus());
  } else {
    nudged_ = true;
  }
}

Tag* StreamCall::Await(Operation operation, Completion& completion) {
  const std::lock_guard lock(mutex_);
  waiter_ = &completion;
  awaited_ = operation;
  waiting_since_ = Clock::now();
  return new Tag([this, self = shared_from_this(), wait = ++waits_](bool ok) {
    std::unique_lock lock(mutex_);
    if (wait != waits_) return;
    waited_ += Clock::now() - waiting_since_;
    Resume(std::move(lock), ok ? absl::OkStatus() : Broken());
  });
}

void StreamCall::Resume(std::unique_lock<std::mutex> lock,
                        absl::Status status) {
  Completion* waiter = std::exchange(waiter_, nullptr);
  ++waits_;
  lock.unlock();
  if (waiter != nullptr) waiter->Set(std::move(status));
}

void StreamCall::CountMoved(int64_t bytes) {
  const std::lock_guard lock(mutex_);
  moved_bytes_ += bytes;
  if (moved_bytes_ < kBytesPerTimeout) return;
  moved_bytes_ = 0;
  waited_ = {};
}

absl::Status StreamCall::failure() const {
  const std::lock_guard lock(mutex_);
  return failure_;
}

void StreamCall::ScheduleTick() {
  ticker_.Set(queue().grpc(),
              std::chrono::system_clock::now() +
                  std::min<Clock::duration>(stall_timeout_ / 4, kLongestTick),
              new Tag([this, self = shared_from_this()](bool) { Tick(); }));
}

void StreamCall::Tick() {
  std::unique_lock lock(mutex_);
  if (finished_) return;
  ScheduleTick();
  if (waiter_ == nullptr) return;
  if (awaited_ == Operation::kPause) {
    Resume(std::move(lock), absl::OkStatus());
    return;
  }
  if (waited_ + (Clock::now() - waiting_since_) < stall_timeout_) return;

  failure_ = Error(Reason::kStalled, "the stream stalled: it moved ",
                   moved_bytes_, " bytes in ", ToSeconds(stall_timeout_),
                   " s (--stall-timeout); expected ", kBytesPerTimeout,
                   " bytes, or its end");
  // A status would only queue up behind the message that the client leaves
  // unread. That write may outlast the cancellation, so it is not waited for.
  if (awaited_ == Operation::kWrite) {
    severed_ = true;
    context().TryCancel();
  }
  Resume(std::move(lock), failure_);
}

void StreamCall::WasCancelled() {
  std::unique_lock lock(mutex_);
  severed_ = nudged_ = true;
  failure_.Update(CheckAlive());
  Resume(std::move(lock), failure_);
}

}  // namespace solvent::server
