#ifndef SOLVENT_SERVER_RPC_HEALTH_H_
#define SOLVENT_SERVER_RPC_HEALTH_H_

#include <condition_variable>
#include <mutex>

#include "grpc/health/v1/health.grpc.pb.h"

namespace solvent::server {

// The standard health service, for the server as a whole ("") and for
// ComputeService. Thread-safe.
//
// gRPC's built-in one starts threads that poll the server's sockets too, and
// handing each request over from them doubles the time of a small call.
class HealthService final : public grpc::health::v1::Health::Service {
 public:
  using Request = grpc::health::v1::HealthCheckRequest;
  using Response = grpc::health::v1::HealthCheckResponse;

  // Reports NOT_SERVING from now on.
  void StopServing();

  grpc::Status Check(grpc::ServerContext* context, const Request* request,
                     Response* response) override;
  grpc::Status Watch(grpc::ServerContext* context, const Request* request,
                     grpc::ServerWriter<Response>* writer) override;

 private:
  Response::ServingStatus StatusOf(const Request& request) const;  // Locked.

  std::mutex mutex_;
  std::condition_variable changed_;
  bool serving_ = true;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_RPC_HEALTH_H_
