// The connections to one server, and which one an RPC takes.

#ifndef SOLVENT_CLIENT_CPP_RPC_CONNECTIONS_H_
#define SOLVENT_CLIENT_CPP_RPC_CONNECTIONS_H_

#include <deque>
#include <memory>
#include <mutex>
#include <string>

#include <grpcpp/channel.h>

#include "client/cpp/rpc/call_queue.h"
#include "solvent/v1/service.grpc.pb.h"

namespace solvent::internal {

using Stub = v1::ComputeService::Stub;

// A socket of its own, opened by its first RPC.
struct Connection {
  explicit Connection(const std::string& address);

  const std::shared_ptr<grpc::Channel> channel;
  Stub stub;
  CallQueue calls;
  int rpcs = 0;  // In flight. Guarded by the mutex of its Connections.
};

// Thread-safe.
class Connections {
  struct GiveBack {
    void operator()(Connection* connection) const;
    Connections* owner;
  };

 public:
  // Counts as one RPC on its connection for as long as it lives.
  using Use = std::unique_ptr<Connection, GiveBack>;

  Connections(const std::string& address, int count);

  // The connection with fewest RPCs, and the earliest of those: so calls that
  // come one after another stay on one warm connection.
  Use Take();

  // For housekeeping, which should not push a call onto a cold connection.
  Connection& first() { return connections_.front(); }

  int size() const { return connections_.size(); }

  // Ends the asynchronous calls. Must be called, once; blocking RPCs still
  // work.
  void CloseQueues();

 private:
  std::mutex mutex_;
  std::deque<Connection> connections_;
};

}  // namespace solvent::internal

#endif  // SOLVENT_CLIENT_CPP_RPC_CONNECTIONS_H_
