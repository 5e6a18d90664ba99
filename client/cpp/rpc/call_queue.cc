#include "client/cpp/rpc/call_queue.h"

namespace solvent::internal {

void CallQueue::Close() {
  calls_.CancelAndWait();  // First, since a retry needs the queue open.
  queue_.Shutdown();
  if (thread_.joinable()) thread_.join();
}

void CallQueue::Start(std::unique_ptr<Pending> call) {
  std::call_once(started_,
                 [this] { thread_ = std::thread([this] { Drain(); }); });
  calls_.Add();
  call.release()->Start(queue_);  // The queue's thread now owns it.
}

void CallQueue::Drain() {
  void* tag = nullptr;
  bool ok = false;
  while (queue_.Next(&tag, &ok)) {
    auto* call = static_cast<Pending*>(tag);
    if (!call->Proceed(queue_, ok)) continue;
    delete call;
    calls_.Remove();
  }
}

}  // namespace solvent::internal
