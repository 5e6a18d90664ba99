#include "bench/loopback.h"

#include <unistd.h>

#include <latch>
#include <thread>
#include <utility>

#include <absl/strings/ascii.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include "bench/peer_servers.h"
#include "kernels/core/errors.h"

namespace solvent::bench {
namespace {

// Waits until a server is ready.
absl::StatusOr<std::string> AddressOf(ChildProcess& server) {
  std::string printed;
  while (const std::optional<std::string> line = server.ReadLine()) {
    if (const size_t found = line->find(kReadyPrefix);
        found != std::string::npos) {
      std::string address = line->substr(found + sizeof(kReadyPrefix) - 1);
      absl::StripAsciiWhitespace(&address);
      return address;
    }
    printed += *line;
  }
  return absl::UnavailableError("a server did not start. " + printed);
}

}  // namespace

absl::StatusOr<Loopback> Loopback::Start(const std::string& peer,
                                         const ClientOptions& options) {
  SOLVENT_ASSIGN_OR_RETURN(
      auto our_process,
      ChildProcess::Start({SiblingProgram("solventd"), "--listen=127.0.0.1:0",
                           "--metrics-listen=127.0.0.1:0"},
                          STDERR_FILENO));
  SOLVENT_ASSIGN_OR_RETURN(
      auto peer_process,
      ChildProcess::Start({SiblingProgram("solvent_bench"), kServeFlag, peer},
                          STDERR_FILENO));
  SOLVENT_ASSIGN_OR_RETURN(const std::string address, AddressOf(*our_process));
  SOLVENT_ASSIGN_OR_RETURN(std::string peer_address, AddressOf(*peer_process));
  SOLVENT_ASSIGN_OR_RETURN(Client client, Client::Connect(address, options));
  SOLVENT_ASSIGN_OR_RETURN(const ServerInfo info, client.Describe());
  return Loopback{std::move(our_process), std::move(peer_process),
                  std::move(peer_address), std::move(client),
                  info.devices.front().model};
}

std::shared_ptr<grpc::Channel> Loopback::ConnectToPeer() const {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return grpc::CreateCustomChannel(
      peer_address, grpc::InsecureChannelCredentials(), arguments);
}

absl::StatusOr<Measurement> Alternate(const Round& ours, const Round& peer,
                                      int warm_ups, int rounds) {
  std::vector<double> our_samples;
  std::vector<double> peer_samples;
  for (int round = -warm_ups; round < rounds; ++round) {
    SOLVENT_ASSIGN_OR_RETURN(const double our_seconds, ours());
    SOLVENT_ASSIGN_OR_RETURN(const double peer_seconds, peer());
    if (round < 0) continue;
    our_samples.push_back(our_seconds);
    peer_samples.push_back(peer_seconds);
  }
  return Measurement{Median(our_samples), Median(peer_samples)};
}

absl::StatusOr<double> TimeOnThreads(
    int threads, const std::function<absl::Status(int)>& work) {
  std::vector<absl::Status> statuses(threads);
  std::latch start(threads + 1);
  std::vector<std::jthread> running;
  running.reserve(threads);
  for (int i = 0; i < threads; ++i) {
    running.emplace_back([&, i] {
      start.arrive_and_wait();
      statuses[i] = work(i);
    });
  }
  const Stopwatch stopwatch;
  start.count_down();
  running.clear();
  const double seconds = stopwatch.seconds();
  for (const absl::Status& status : statuses) SOLVENT_RETURN_IF_ERROR(status);
  return seconds;
}

}  // namespace solvent::bench
