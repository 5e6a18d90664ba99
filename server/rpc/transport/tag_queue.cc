#include "server/rpc/transport/tag_queue.h"

#include <grpc/grpc.h>
#include <grpcpp/alarm.h>

namespace solvent::server {
namespace {

struct Event {
  void* tag = nullptr;
  bool ok = false;
};

// Another call's event that TryAtOnce has caught, and this thread must run.
thread_local Event caught;

void RunOne(Event event) {
  const std::unique_ptr<Tag> action(static_cast<Tag*>(event.tag));
  (*action)(event.ok);
}

void RunWithCaught(Event event) {
  RunOne(event);
  while (caught.tag != nullptr) RunOne(std::exchange(caught, {}));
}

}  // namespace

bool TagQueue::RunNext() {
  Event event;
  ++watchers_;
  const bool found = queue_->Next(&event.tag, &event.ok);
  --watchers_;
  if (found) RunWithCaught(event);
  return found;
}

bool TagQueue::RunIfReady() {
  Event event;
  const bool found = queue_->AsyncNext(&event.tag, &event.ok,
                                       gpr_inf_past(GPR_CLOCK_MONOTONIC)) ==
                     grpc::CompletionQueue::GOT_EVENT;
  if (found) RunWithCaught(event);
  return found;
}

void TagQueue::Post(std::function<void()> work) {
  {
    const std::lock_guard lock(mutex_);
    posted_.push_back(std::move(work));
    if (posted_.size() > 1) return;
  }
  // The queue's thread may drop the tag before Set returns.
  const auto alarm = std::make_shared<grpc::Alarm>();
  alarm->Set(grpc(), gpr_inf_past(GPR_CLOCK_MONOTONIC),
             new Tag([this, alarm](bool) { RunPosted(); }));
}

void TagQueue::RunPosted() {
  std::unique_lock lock(mutex_);
  const auto posted = std::exchange(posted_, {});
  lock.unlock();
  for (const std::function<void()>& work : posted) work();
}

// As CompletionQueue::DoThenAsyncNext does, but for its turning to the queue.
bool TagQueue::TryAtOnce(Tag* tag, absl::FunctionRef<void()> start) {
  grpc_completion_queue_thread_local_cache_init(queue_->cq());
  start();
  void* raw = nullptr;
  int ok = 0;
  if (grpc_completion_queue_thread_local_cache_flush(queue_->cq(), &raw, &ok) ==
      0) {
    return false;
  }
  Event event{raw, ok != 0};
  if (!static_cast<grpc::internal::CompletionQueueTag*>(raw)->FinalizeResult(
          &event.tag, &event.ok)) {
    return false;
  }
  if (event.tag != tag) {
    caught = event;
    return false;
  }
  RunOne(event);
  return true;
}

}  // namespace solvent::server
