#include "client/cpp/rpc/connections.h"

#include <algorithm>

#include <absl/base/internal/sysinfo.h>
#include <absl/strings/match.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

namespace solvent::internal {
namespace {

bool IsLoopback(const std::string& address) {
  return absl::StartsWith(address, "127.") ||
         absl::StartsWith(address, "localhost:") ||
         absl::StartsWith(address, "[::1]:");
}

std::shared_ptr<grpc::Channel> MakeChannel(const std::string& address) {
  grpc::ChannelArguments arguments;
  // Channels would otherwise share one socket, and so its bandwidth and
  // backoff.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // By default a restarted server can go unnoticed for two minutes.
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 2000);
  // Neither a deadline nor a cancellation ends a write that is stuck in the
  // socket of a frozen server. With keepalive on, gRPC has the kernel break
  // such a connection after the timeout. The pings are too rare for a server to
  // mind.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 3'600'000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 20'000);
  // gRPC would send even these to $http_proxy.
  if (IsLoopback(address)) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(),
                                   arguments);
}

}  // namespace

Connection::Connection(const std::string& address)
    : channel(MakeChannel(address)), stub(channel) {}

Connections::Connections(const std::string& address, int count) {
  // Abseil looks this up, in a file that is seldom there, when threads first
  // contend for a mutex. If that is while they open connections, gRPC 1.51
  // takes the stray errno for connect's, and fails the call.
  absl::base_internal::NominalCPUFrequency();
  for (int i = 0; i < count; ++i) connections_.emplace_back(address);
}

Connections::Use Connections::Take() {
  const std::lock_guard lock(mutex_);
  Connection& idlest =
      *std::ranges::min_element(connections_, {}, &Connection::rpcs);
  ++idlest.rpcs;
  return {&idlest, GiveBack{this}};
}

void Connections::GiveBack::operator()(Connection* connection) const {
  const std::lock_guard lock(owner->mutex_);
  --connection->rpcs;
}

void Connections::CloseQueues() {
  for (Connection& connection : connections_) connection.calls.Close();
}

}  // namespace solvent::internal
