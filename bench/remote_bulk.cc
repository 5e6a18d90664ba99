#include <span>
#include <string>
#include <vector>

#include <grpcpp/generic/generic_stub.h>

#include "bench/byte_stream.h"
#include "bench/loopback.h"
#include "bench/peer_servers.h"
#include "bench/remote_cases.h"
#include "bench/systems.h"
#include "kernels/core/errors.h"

namespace solvent::bench {
namespace {

// Flow-control windows and both sides' buffers take a few rounds to grow.
constexpr int kWarmUps = 3;
constexpr int kRounds = 11;
constexpr int kSystems = 32768;
constexpr int kOrder = 32;

std::span<const std::byte> ShareOf(const ArrayView& array, int connection) {
  const size_t size = array.bytes().size() / kConnections;
  return array.bytes().subspan(connection * size, size);
}

// Sends one connection's share of a and b, and receives as many bytes as b has.
absl::Status Exchange(grpc::GenericStub& stub, bool raw,
                      std::span<const std::byte> a,
                      std::span<const std::byte> b) {
  grpc::CompletionQueue queue;
  grpc::ClientContext context;
  context.AddMetadata(kReplyBytesKey, std::to_string(b.size()));
  const auto stream = stub.PrepareCall(&context, "/Peer/Exchange", &queue);
  stream->StartCall(&context);
  Await(queue);

  ByteStream bytes(*stream, queue, raw);
  bytes.Write(a);
  bytes.Write(b);
  stream->WritesDone(&context);
  Await(queue);
  const size_t received = bytes.ReadToEnd();
  grpc::Status status;
  stream->Finish(&status, &context);
  Await(queue);
  SOLVENT_RETURN_IF_ERROR(FromPeer(status));

  const auto& trailers = context.GetServerTrailingMetadata();
  const auto arrived = trailers.find(kReceivedBytesKey);
  if (arrived == trailers.end() ||
      arrived->second != std::to_string(a.size() + b.size()) ||
      received != b.size()) {
    return absl::InternalError("peer: some bytes did not arrive");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Measurement> MeasureRemoteBulk(const std::string& peer,
                                              const Trial& trial) {
  SOLVENT_ASSIGN_OR_RETURN(
      const Loopback loopback,
      Loopback::Start(peer, {.connections = kConnections}));
  const Systems systems(trial.small ? 2048 : kSystems, kOrder, 1);
  std::vector<grpc::GenericStub> stubs;
  stubs.reserve(kConnections);
  for (int i = 0; i < kConnections; ++i) {
    stubs.emplace_back(loopback.ConnectToPeer());
  }

  const auto solve = [&]() -> absl::StatusOr<double> {
    const Stopwatch stopwatch;
    SOLVENT_ASSIGN_OR_RETURN(const SolveResult result,
                             loopback.client.Solve(systems.a(), systems.b()));
    const double seconds = stopwatch.seconds();
    SOLVENT_RETURN_IF_ERROR(systems.Check(result.x.values<double>()));
    return seconds;
  };
  const auto exchange = [&] {
    return TimeOnThreads(kConnections, [&](int i) {
      return Exchange(stubs[i], peer == kRawStreamPeer, ShareOf(systems.a(), i),
                      ShareOf(systems.b(), i));
    });
  };

  SOLVENT_ASSIGN_OR_RETURN(Measurement result,
                           Alternate(solve, exchange, kWarmUps, kRounds));
  result.device = loopback.device;
  result.trial = trial.small ? "small" : "";
  return result;
}

}  // namespace solvent::bench
