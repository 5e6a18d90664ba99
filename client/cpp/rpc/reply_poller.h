// Waking a thread takes a fifth of the time of a small job on a server nearby.
// So a client's blocking call polls for its reply before it sleeps: one call at
// a time, with cores to spare, and only if the last reply came that quickly.

#ifndef SOLVENT_CLIENT_CPP_RPC_REPLY_POLLER_H_
#define SOLVENT_CLIENT_CPP_RPC_REPLY_POLLER_H_

#include <mutex>

#include <absl/status/status.h>
#include <grpcpp/completion_queue.h>

#include "client/cpp/rpc/attempt.h"

namespace solvent::internal {

// Thread-safe.
class ReplyPoller {
 public:
  // As AttemptUnary. The two methods are of one RPC.
  template <typename Request, typename Response>
  absl::Status Attempt(Connection& connection,
                       BlockingMethod<Request, Response> blocking,
                       AsyncMethod<Request, Response> async, const Call& call,
                       const Request& request, Response& response) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock)
      return AttemptUnary(connection, blocking, call, request, response);
    RpcContext context(connection, call);
    grpc::Status status;
    const auto reader =
        (context.link().stub.*async)(&context, request, &queue_);
    reader->Finish(&response, &status, this);
    const bool ok = AwaitTag();
    return context.Outcome(Parsed(status, ok));
  }

 private:
  bool AwaitTag();  // Returns its `ok`.

  std::mutex mutex_;  // Held by the call that has the rest.
  grpc::CompletionQueue queue_;
  bool was_quick_ = false;
};

}  // namespace solvent::internal

#endif  // SOLVENT_CLIENT_CPP_RPC_REPLY_POLLER_H_
