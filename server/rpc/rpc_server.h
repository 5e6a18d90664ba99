#ifndef SOLVENT_SERVER_RPC_RPC_SERVER_H_
#define SOLVENT_SERVER_RPC_RPC_SERVER_H_

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <absl/status/statusor.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/server.h>

#include "server/rpc/backend.h"
#include "server/rpc/health.h"
#include "server/rpc/service.h"
#include "server/rpc/transport/pollers.h"

namespace solvent::server {

// ComputeService with health and reflection, on a completion queue and the
// threads that poll it.
class RpcServer {
 public:
  static absl::StatusOr<std::unique_ptr<RpcServer>> Start(
      const std::string& address, Backend backend);

  // Cancels the calls that remain, and waits for their jobs to end.
  ~RpcServer();

  // Reports NOT_SERVING, refuses new jobs, and waits for those it has accepted.
  // False if some are left when `give_up`, which it asks often, says so.
  bool Drain(const std::function<bool()>& give_up);

  int port() const { return port_; }

 private:
  explicit RpcServer(Backend backend) : backend_(std::move(backend)) {}

  void ListenForCalls(int listeners);

  const Backend backend_;
  OpenCalls open_calls_ = 0;
  Service service_;
  grpc::AsyncGenericService streams_;
  HealthService health_;
  std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  std::unique_ptr<grpc::Server> server_;
  std::optional<Pollers> pollers_;
  int port_ = 0;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_RPC_RPC_SERVER_H_
