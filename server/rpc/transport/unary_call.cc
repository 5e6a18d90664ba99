#include "server/rpc/transport/unary_call.h"

#include <algorithm>
#include <chrono>

#include "kernels/core/errors.h"
#include "server/rpc/transport/stragglers.h"

namespace solvent::server {

using kernels::Error;
using kernels::Reason;

void AnyUnaryCall::Listen(const Method& method, TagQueue& queue,
                          Stragglers& stragglers) {
  const std::shared_ptr<AnyUnaryCall> call = method.make(method, queue);
  Tag* watch = call->WatchForCancellation();
  method.request(&call->context(), &call->stream_, queue,
                 new Tag([call, watch, &stragglers](bool arrived) {
                   if (!arrived) {
                     delete watch;
                     return;
                   }
                   call->Receive(stragglers);
                   Listen(call->method_, call->queue(), stragglers);
                 }));
}

void AnyUnaryCall::Finish(const absl::Status& status) {
  // The queue's thread may drop the tag before gRPC returns.
  const std::shared_ptr<AnyUnaryCall> self = Self();
  Tag* tag = new Tag([self](bool) {
    if (self->reading_limit_) self->reading_limit_->Cancel();
    self->Leave();
  });
  // A job has taken its request already, unless that did not parse.
  if (!status.ok() || method_.errand != Errand::kJob) DropRequest();
  if (status.ok()) {
    stream_.Finish(TakeResponse(), Conclude(status), tag);
  } else {
    stream_.FinishWithError(Conclude(status), tag);
  }
}

void AnyUnaryCall::LimitReading(Clock::duration limit,
                                std::function<void()> over) {
  reading_limit_ = std::make_unique<grpc::Alarm>();
  reading_limit_->Set(
      queue().grpc(), std::chrono::system_clock::now() + limit,
      new Tag([self = Self(), over = std::move(over)](bool expired) {
        if (expired) self->context().TryCancel();
        over();
      }));
}

void AnyUnaryCall::GiveUpIfOverdue() {
  const Clock::duration timeout = reception().limits().stall_timeout;
  if (Clock::now() - arrival() < timeout || !awaits_request_.exchange(false)) {
    return;
  }
  Finish(Error(Reason::kStalled, "the request had not arrived after ",
               ToSeconds(timeout),
               " s (--stall-timeout); a stream has that long for each MiB"));
}

void AnyUnaryCall::Receive(Stragglers& stragglers) {
  if (const absl::Status status = Enter(method_.errand); !status.ok()) {
    Finish(status);
    return;
  }
  Tag* tag = new Tag([self = Self()](bool whole) { self->Received(whole); });
  if (!queue().TryAtOnce(tag, [&] { stream_.Read(&wire_, tag); })) {
    stragglers.Add(Self());
  }
}

void AnyUnaryCall::Received(bool whole) {
  if (!awaits_request_.exchange(false)) return;
  const absl::Status status =
      whole ? Parse(wire_, request_message())
            : Error(Reason::kBadMessage,
                    "the request is missing, broken off, or past "
                    "--max-message-size");
  wire_.Clear();
  if (status.ok()) {
    method_.handle(Self());
  } else {
    Finish(status);
  }
}

}  // namespace solvent::server
