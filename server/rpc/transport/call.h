// One call on a completion queue, whatever its method.

#ifndef SOLVENT_SERVER_RPC_TRANSPORT_CALL_H_
#define SOLVENT_SERVER_RPC_TRANSPORT_CALL_H_

#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include <absl/status/status.h>
#include <grpcpp/completion_queue.h>
#include <grpcpp/generic/async_generic_service.h>

#include "server/async/completion.h"
#include "server/job/job.h"
#include "server/rpc/transport/pollers.h"

namespace solvent::server {

// Shared by its pending tags and its handler, so it lives until the last is
// done. As an executor it stands for the queue's threads, which gRPC's shutdown
// keeps running for as long as any call lives.
class Call : public Executor, public std::enable_shared_from_this<Call> {
 public:
  explicit Call(grpc::ServerCompletionQueue& queue) : queue_(queue) {}

  Clock::time_point deadline() const;
  // The client's end of the connection.
  std::string peer() const { return context_.peer(); }

  // CANCELLED once the client has given up, or its connection has broken.
  absl::Status CheckAlive() const;
  // Runs `cancel`, on any thread, when that happens or if it already has.
  void OnCancel(std::function<void()> cancel);

  void Post(std::function<void()> work) override;

 protected:
  // Call before asking for a request. If none comes, gRPC never delivers the
  // tag that is returned, and the caller must delete it.
  Tag* WatchForCancellation();
  virtual void WasCancelled() {}

  // The one place where errors become gRPC's. Adds the reason to the trailers.
  grpc::Status ToGrpc(const absl::Status& status);

  grpc::ServerCompletionQueue& queue() { return queue_; }
  grpc::GenericServerContext& context() { return context_; }

 private:
  grpc::ServerCompletionQueue& queue_;
  grpc::GenericServerContext context_;

  mutable std::mutex mutex_;
  bool cancelled_ = false;
  std::function<void()> cancel_;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_RPC_TRANSPORT_CALL_H_
