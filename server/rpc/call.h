// One unary call on a completion queue, whatever its method.

#ifndef SOLVENT_SERVER_RPC_CALL_H_
#define SOLVENT_SERVER_RPC_CALL_H_

#include <functional>
#include <memory>
#include <mutex>

#include <absl/status/status.h>
#include <grpcpp/alarm.h>
#include <grpcpp/completion_queue.h>
#include <grpcpp/server_context.h>

#include "server/job/job.h"
#include "server/rpc/pollers.h"

namespace solvent::server {

// Shared by its pending tags and its job, so it lives until the last is done.
class Call : public std::enable_shared_from_this<Call> {
 public:
  explicit Call(grpc::ServerCompletionQueue& queue) : queue_(queue) {}
  virtual ~Call() = default;

  Clock::time_point deadline() const;

  // Runs `cancel`, on any thread, if the client gives up or already has.
  void OnCancel(std::function<void()> cancel);

  // Runs `work` on one of the queue's threads. At most once for a call.
  void Post(std::function<void()> work);

  // Sends the response, or the error. Exactly once, from any thread. `sent`
  // runs when gRPC has finished with it.
  void Finish(const absl::Status& status, std::function<void()> sent = nullptr);

 protected:
  // Call before asking for a request. If none comes, gRPC never delivers the
  // tag that is returned, and the caller must delete it.
  Tag* WatchForCancellation();

  virtual void Send(const grpc::Status& status, Tag* tag) = 0;

  grpc::ServerCompletionQueue& queue() { return queue_; }
  grpc::ServerContext& context() { return context_; }

 private:
  grpc::ServerCompletionQueue& queue_;
  grpc::ServerContext context_;
  std::unique_ptr<grpc::Alarm> alarm_;

  std::mutex mutex_;
  bool cancelled_ = false;
  std::function<void()> cancel_;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_RPC_CALL_H_
