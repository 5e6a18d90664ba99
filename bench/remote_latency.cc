#include <vector>

#include "bench/loopback.h"
#include "bench/remote_cases.h"
#include "bench/systems.h"
#include "kernels/core/errors.h"
#include "solvent/v1/service.grpc.pb.h"

namespace solvent::bench {
namespace {

// The two sides take turns, so that both meet the same machine.
constexpr int kRounds = 10;
constexpr int kWarmUps = 100;
constexpr int kCallsPerRound = 500;

// Times `call`, but not `check`, which is given its result.
template <typename Call, typename Check>
absl::Status TimeRound(Call call, Check check, std::vector<double>& seconds) {
  for (int i = -kWarmUps; i < kCallsPerRound; ++i) {
    const Stopwatch stopwatch;
    const auto result = call();
    const double elapsed = stopwatch.seconds();
    SOLVENT_RETURN_IF_ERROR(check(result));
    if (i >= 0) seconds.push_back(elapsed);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Measurement> MeasureRemoteLatency(const std::string& peer) {
  SOLVENT_ASSIGN_OR_RETURN(const Loopback loopback, Loopback::Start(peer));
  const auto stub = v1::ComputeService::NewStub(loopback.ConnectToPeer());
  const Systems system(1, kSmallOrder, 1);
  const v1::SolveRequest request = system.Request();

  const auto solve = [&] {
    return loopback.client.Solve(system.a(), system.b());
  };
  const auto check_solve = [&](const absl::StatusOr<SolveResult>& result) {
    SOLVENT_RETURN_IF_ERROR(result.status());
    return system.Check(result->x.values<double>());
  };
  const auto call = [&] {
    grpc::ClientContext context;
    v1::SolveResponse response;
    return stub->Solve(&context, request, &response);
  };

  std::vector<double> our_samples;
  std::vector<double> peer_samples;
  for (int round = 0; round < kRounds; ++round) {
    SOLVENT_RETURN_IF_ERROR(TimeRound(solve, check_solve, our_samples));
    SOLVENT_RETURN_IF_ERROR(TimeRound(call, FromPeer, peer_samples));
  }
  return Measurement{Median(our_samples), Median(peer_samples),
                     loopback.device};
}

}  // namespace solvent::bench
