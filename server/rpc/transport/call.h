// One call on a completion queue, whatever its method.

#ifndef SOLVENT_SERVER_RPC_TRANSPORT_CALL_H_
#define SOLVENT_SERVER_RPC_TRANSPORT_CALL_H_

#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include <absl/status/status.h>
#include <grpcpp/generic/async_generic_service.h>

#include "server/async/completion.h"
#include "server/job/job.h"
#include "server/rpc/transport/reception.h"
#include "server/rpc/transport/tag_queue.h"

namespace solvent::server {

// Shared by its pending tags and its handler, so it lives until the last is
// done. As an executor it stands for the queue's threads, which gRPC's shutdown
// keeps running for as long as any call lives.
class Call : public Executor, public std::enable_shared_from_this<Call> {
 public:
  Call(TagQueue& queue, Reception& reception)
      : queue_(queue), reception_(reception) {}

  // Such as "/solvent.v1.ComputeService/RunStream".
  virtual absl::string_view method() const = 0;

  // Checks its credentials, and counts it among the open calls. Once, first.
  absl::Status Enter(Errand errand);

  // Empty on a server that asks for no credentials.
  const std::string& owner() const { return owner_; }
  // Names the call in the log and to its client.
  std::string request_id() const;
  const Reception& reception() const { return reception_; }
  // For the log. `op` must outlive the call.
  void NoteJob(const char* op, const std::string& device) {
    op_ = op;
    device_ = device;
  }

  Clock::time_point deadline() const;
  // The client's end of the connection.
  std::string peer() const { return context_.peer(); }

  // CANCELLED once the client has given up, or its connection has broken.
  absl::Status CheckAlive() const;
  // Runs `cancel`, on any thread, when that happens or if it already has.
  void OnCancel(std::function<void()> cancel);

  // `status`, except that a client which left at its deadline has timed out.
  absl::Status AsCounted(const absl::Status& status) const;

  void Post(std::function<void()> work) override;

 protected:
  // Call before asking for a request. If none comes, gRPC never delivers the
  // tag that is returned, and the caller must delete it.
  Tag* WatchForCancellation();
  virtual void WasCancelled() {}

  // The one place where errors become gRPC's. Adds the trailers, logs the
  // call, and counts a failure. Once.
  grpc::Status Conclude(const absl::Status& status);
  // When nothing more is to be sent.
  void Leave() { place_.reset(); }
  Clock::time_point arrival() const { return arrival_; }

  TagQueue& queue() { return queue_; }
  grpc::GenericServerContext& context() { return context_; }
  const grpc::GenericServerContext& context() const { return context_; }

 private:
  void LogEnd(const absl::Status& status) const;

  TagQueue& queue_;
  Reception& reception_;
  grpc::GenericServerContext context_;

  Errand errand_ = Errand::kQuery;
  Clock::time_point arrival_;
  uint64_t id_ = 0;
  std::string owner_;
  Reception::Place place_;
  const char* op_ = "";
  std::string device_;

  mutable std::mutex mutex_;
  bool cancelled_ = false;
  std::function<void()> cancel_;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_RPC_TRANSPORT_CALL_H_
