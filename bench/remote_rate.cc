#include <algorithm>
#include <deque>
#include <memory>
#include <utility>
#include <vector>

#include "bench/loopback.h"
#include "bench/peer_servers.h"
#include "bench/remote_cases.h"
#include "bench/systems.h"
#include "kernels/core/errors.h"
#include "solvent/v1/service.grpc.pb.h"

namespace solvent::bench {
namespace {

constexpr int kWarmUps = 1;
constexpr int kRounds = 7;
constexpr int kCallsPerCaller = 2500;  // In a round.

// The calls of one thread. No two in flight, on any thread, are the same
// system, so a reply that went to the wrong caller fails the check.
class Caller {
 public:
  Caller(const Loopback& loopback, int index, int calls)
      : client_(loopback.client),
        stub_(v1::ComputeService::NewStub(loopback.ConnectToPeer())),
        calls_(calls) {
    for (int i = 0; i < kCallsInFlight; ++i) {
      systems_.emplace_back(1, kSmallOrder, index * kCallsInFlight + i);
      requests_.push_back(systems_.back().Request());
    }
  }

  absl::Status CallSolvent() {
    solutions_.clear();
    std::deque<Future<SolveResult>> in_flight;
    for (int started = 0; started < calls_ || !in_flight.empty();) {
      if (started < calls_ && in_flight.size() < kCallsInFlight) {
        const Systems& system = systems_[started++ % kCallsInFlight];
        in_flight.push_back(client_.SolveAsync(system.a(), system.b()));
        continue;
      }
      SOLVENT_ASSIGN_OR_RETURN(const SolveResult result,
                               in_flight.front().Get());
      in_flight.pop_front();
      const std::span<const double> x = result.x.values<double>();
      solutions_.insert(solutions_.end(), x.begin(), x.end());
    }
    return absl::OkStatus();
  }

  absl::Status CheckSolutions() const {
    if (std::ssize(solutions_) != int64_t{calls_} * kSmallOrder) {
      return absl::InternalError("a solution has the wrong length");
    }
    for (size_t i = 0; std::cmp_less(i, calls_); ++i) {
      SOLVENT_RETURN_IF_ERROR(systems_[i % kCallsInFlight].Check(
          std::span(solutions_).subspan(i * kSmallOrder, kSmallOrder)));
    }
    return absl::OkStatus();
  }

  // Starts a call whenever any other ends.
  absl::Status CallPeer() {
    grpc::CompletionQueue queue;
    int started = 0;
    const auto start = [&] {
      auto* call = new PeerCall;  // The queue owns it until it ends.
      call->reader = stub_->AsyncSolve(
          &call->context, requests_[started++ % kCallsInFlight], &queue);
      call->reader->Finish(&call->response, &call->status, call);
    };
    while (started < std::min(calls_, kCallsInFlight)) start();

    absl::Status status;
    void* tag = nullptr;
    bool ok = false;
    for (int ended = 0; ended < calls_ && queue.Next(&tag, &ok); ++ended) {
      const std::unique_ptr<PeerCall> call(static_cast<PeerCall*>(tag));
      status.Update(FromPeer(call->status));
      if (call->response.x().data().size() != kSmallOrder * sizeof(double)) {
        status.Update(absl::InternalError("peer: x has the wrong length"));
      }
      if (started < calls_) start();
    }
    return status;
  }

 private:
  struct PeerCall {
    grpc::ClientContext context;
    std::unique_ptr<grpc::ClientAsyncResponseReader<v1::SolveResponse>> reader;
    v1::SolveResponse response;
    grpc::Status status;
  };

  const Client& client_;
  std::unique_ptr<v1::ComputeService::Stub> stub_;
  int calls_;
  std::vector<Systems> systems_;
  std::vector<v1::SolveRequest> requests_;
  std::vector<double> solutions_;  // Of the last round, in the calls' order.
};

}  // namespace

absl::StatusOr<Measurement> MeasureRemoteRate(const Trial& trial) {
  SOLVENT_ASSIGN_OR_RETURN(
      const Loopback loopback,
      Loopback::Start(kThreadedPeer, {.connections = kConnections}));
  const int calls = trial.small ? 100 : kCallsPerCaller;
  std::deque<Caller> callers;
  for (int i = 0; i < kConnections; ++i) {
    callers.emplace_back(loopback, i, calls);
  }

  const auto time_a_call = [&](auto method) -> absl::StatusOr<double> {
    SOLVENT_ASSIGN_OR_RETURN(const double seconds,
                             TimeOnThreads(kConnections, [&](int i) {
                               return (callers[i].*method)();
                             }));
    return seconds / (kConnections * calls);
  };
  const auto ours = [&]() -> absl::StatusOr<double> {
    SOLVENT_ASSIGN_OR_RETURN(const double seconds,
                             time_a_call(&Caller::CallSolvent));
    for (const Caller& caller : callers) {
      SOLVENT_RETURN_IF_ERROR(caller.CheckSolutions());
    }
    return seconds;
  };
  const auto peer = [&] { return time_a_call(&Caller::CallPeer); };

  SOLVENT_ASSIGN_OR_RETURN(Measurement result,
                           Alternate(ours, peer, kWarmUps, kRounds));
  result.device = loopback.device;
  result.trial = trial.small ? "small" : "";
  return result;
}

}  // namespace solvent::bench
