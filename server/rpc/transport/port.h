#ifndef SOLVENT_SERVER_RPC_TRANSPORT_PORT_H_
#define SOLVENT_SERVER_RPC_TRANSPORT_PORT_H_

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <absl/status/status.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include "server/async/task.h"
#include "server/config/values.h"
#include "server/rpc/transport/listener.h"
#include "server/rpc/transport/pollers.h"
#include "server/rpc/transport/reception.h"
#include "server/rpc/transport/stragglers.h"
#include "server/rpc/transport/stream_call.h"
#include "server/rpc/transport/unary_call.h"

namespace solvent::server {

// One gRPC server within its limits: connections, completion queues and the
// threads that poll them. Add its methods, and then open it.
class Port {
 public:
  using ServeStream = std::function<Task<>(StreamCall&)>;

  Port(const PortLimits& limits, Reception::Identify identify,
       FailureHooks failures = {});
  // Breaks the connections, and waits for the calls that remain to end.
  ~Port();

  // `handle` takes a shared_ptr to the UnaryCall, on a queue's thread, and must
  // see to it that Finish is called.
  template <typename Request, typename Response, typename Handle>
  void AddUnary(const std::string& path, Errand errand, Handle handle) {
    using Typed = UnaryCall<Request, Response>;
    const auto make = [this](const AnyUnaryCall::Method& method,
                             TagQueue& queue) {
      return std::make_shared<Typed>(queue, reception_, method);
    };
    const auto typed = [handle](std::shared_ptr<AnyUnaryCall> call) {
      handle(std::static_pointer_cast<Typed>(std::move(call)));
    };
    AddUnary({.path = path, .errand = errand, .make = make, .handle = typed});
  }

  // The call is finished with the status that `serve` gives.
  void AddStream(std::string path, Errand errand, ServeStream serve);

  // `flag` is the one that gave the address.
  absl::Status Open(const char* flag, const Address& address,
                    std::shared_ptr<grpc::ServerCredentials> credentials,
                    Pollers::Duty duty);

  int number() const { return listener_->port(); }
  Reception& reception() { return reception_; }

 private:
  class UnaryService;
  struct StreamMethod {
    Errand errand;
    ServeStream serve;
  };

  void AddUnary(AnyUnaryCall::Method method);
  void Listen(TagQueue& queue);
  Detached Serve(std::shared_ptr<StreamCall> call);

  Reception reception_;
  std::deque<AnyUnaryCall::Method> unary_methods_;
  std::map<std::string, StreamMethod> stream_methods_;
  std::unique_ptr<UnaryService> unary_service_;
  grpc::AsyncGenericService stream_service_;

  std::deque<TagQueue> queues_;
  std::unique_ptr<grpc::Server> server_;
  Stragglers stragglers_;
  std::optional<Pollers> pollers_;
  std::unique_ptr<Listener> listener_;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_RPC_TRANSPORT_PORT_H_
