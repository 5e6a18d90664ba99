// Carries asynchronous unary calls to their end.

#ifndef SOLVENT_CLIENT_CPP_RPC_CALL_QUEUE_H_
#define SOLVENT_CLIENT_CPP_RPC_CALL_QUEUE_H_

#include <memory>
#include <mutex>
#include <stop_token>
#include <thread>

#include <grpcpp/completion_queue.h>

#include "client/cpp/rpc/in_flight.h"

namespace solvent::internal {

// A completion queue and the one thread that drains it, which starts with the
// first call. Thread-safe.
class CallQueue {
 public:
  // A call with one tag, itself, on the queue at a time.
  class Pending {
   public:
    virtual ~Pending() = default;
    virtual void Start(grpc::CompletionQueue& queue) = 0;
    // Handles the tag, on the queue's thread. True if the call has ended; false
    // if it has put the tag back.
    virtual bool Proceed(grpc::CompletionQueue& queue, bool ok) = 0;
  };

  // Cancels every call in flight, and waits until each future has its result.
  void Close();

  // Stops when Close begins.
  std::stop_token closing() const { return calls_.closing(); }

  void Start(std::unique_ptr<Pending> call);

 private:
  void Drain();

  grpc::CompletionQueue queue_;
  InFlight calls_;
  std::once_flag started_;
  std::thread thread_;
};

}  // namespace solvent::internal

#endif  // SOLVENT_CLIENT_CPP_RPC_CALL_QUEUE_H_
