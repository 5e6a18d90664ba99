#ifndef SOLVENT_SERVER_RPC_HEALTH_H_
#define SOLVENT_SERVER_RPC_HEALTH_H_

#include <memory>
#include <mutex>
#include <set>

#include "grpc/health/v1/health.grpc.pb.h"

namespace solvent::server {

// The standard health service, for the server as a whole ("") and for
// ComputeService, on the server's own completion queue. Thread-safe.
//
// gRPC's built-in one starts threads that poll the server's sockets too, and
// handing each request over from them slows every small call.
class HealthService {
 public:
  grpc::Service* service() { return &service_; }

  // Call once the server has started. This object must outlive the pollers.
  void Listen(grpc::ServerCompletionQueue& queue);

  // Reports NOT_SERVING from now on.
  void StopServing();
  // Ends each Watch call once it has the last status. A client would lose that
  // message if its connection merely closed.
  void EndWatches();

 private:
  using Service = grpc::health::v1::Health::AsyncService;
  using Request = grpc::health::v1::HealthCheckRequest;
  using Response = grpc::health::v1::HealthCheckResponse;
  struct Watcher;

  void ListenForWatcher(grpc::ServerCompletionQueue& queue);
  // These two need the lock.
  void Update(const std::shared_ptr<Watcher>& watcher);
  Response::ServingStatus StatusOf(const Request& request) const;

  Service service_;
  std::mutex mutex_;
  bool serving_ = true;
  bool ending_ = false;
  std::set<std::shared_ptr<Watcher>> watchers_;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_RPC_HEALTH_H_
