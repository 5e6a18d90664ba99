// The connections to one server, and which one an RPC takes.

#ifndef SOLVENT_CLIENT_CPP_RPC_CONNECTIONS_H_
#define SOLVENT_CLIENT_CPP_RPC_CONNECTIONS_H_

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include <grpcpp/channel.h>

#include "client/cpp/rpc/endpoint.h"
#include "solvent/v1/service.grpc.pb.h"

namespace solvent::internal {

using Stub = v1::ComputeService::Stub;

// A channel, and the credentials for an RPC that starts on it now.
struct Link {
  Link(std::shared_ptr<const Credentials::Snapshot> snapshot,
       std::shared_ptr<grpc::Channel> socket)
      : credentials(std::move(snapshot)), channel(std::move(socket)) {}

  const std::shared_ptr<const Credentials::Snapshot> credentials;
  const std::shared_ptr<grpc::Channel> channel;
  Stub stub{channel};
  std::atomic<bool> is_spent = false;  // Later RPCs get a new channel.
};

// A socket of its own, opened by its first RPC. Thread-safe.
class Connection {
 public:
  explicit Connection(const Endpoint& server, int place = 0)
      : endpoint(server), index(place) {}

  // New certificates get a new socket. The old one closes with its last RPC.
  std::shared_ptr<Link> link();

  // So does the next RPC, after this.
  void Reset();

  const Endpoint& endpoint;
  const int index;  // Among its Connections.

  // Guarded by the mutex of its Connections.
  int rpcs = 0;             // In flight.
  std::thread::id company;  // Whose small calls keep to it.

 private:
  std::mutex mutex_;
  std::shared_ptr<Link> link_;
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

  Connections(const Endpoint& endpoint, int count);

  // The connection with fewest RPCs, and the earliest of those: so calls that
  // come one after another stay on one warm connection. A small call that
  // `keeps_company` prefers the one that its thread's others are on.
  Use Take(bool keeps_company = false);

  // For housekeeping, which should not push a call onto a cold connection.
  Connection& first() { return connections_.front(); }

  int rpcs() const;  // In flight on all.

  void Reset();  // Each connection.

 private:
  mutable std::mutex mutex_;
  std::deque<Connection> connections_;
  int rpcs_ = 0;
};

}  // namespace solvent::internal

#endif  // SOLVENT_CLIENT_CPP_RPC_CONNECTIONS_H_
