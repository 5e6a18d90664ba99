#include "client/cpp/call_queue.h"

namespace solvent::internal {

CallQueue::~CallQueue() {
  closing_.request_stop();
  queue_.Shutdown();
  if (thread_.joinable()) thread_.join();
}

void CallQueue::Drain() {
  void* tag = nullptr;
  bool ok = false;  // Always true for the end of a unary call.
  while (queue_.Next(&tag, &ok)) {
    const std::unique_ptr<Call> call(static_cast<Call*>(tag));
    call->Deliver();
  }
}

}  // namespace solvent::internal
