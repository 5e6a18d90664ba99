#include "bench/remote_cases.h"

#include <chrono>
#include <iostream>
#include <random>
#include <vector>

#include <grpcpp/grpcpp.h>

#include "bench/backward_error.h"
#include "bench/child_server.h"
#include "kernels/core/errors.h"
#include "solvent/client.h"
#include "solvent/v1/service.grpc.pb.h"

namespace solvent::bench {
namespace {

constexpr int kOrder = 16;
// The two sides take turns, so that both meet the same machine.
constexpr int kRounds = 10;
constexpr int kWarmUps = 100;
constexpr int kCallsPerRound = 500;

void SetArray(const ArrayView& view, v1::Array& array) {
  array.set_dtype(v1::DTYPE_FLOAT64);
  array.mutable_shape()->Add(view.shape().begin(), view.shape().end());
  array.mutable_data()->assign(
      reinterpret_cast<const char*>(view.bytes().data()), view.bytes().size());
}

v1::SolveResponse FixedReply() {
  v1::SolveResponse reply;
  SetArray(std::vector<double>(kOrder, 1), *reply.mutable_x());
  reply.mutable_status()->set_dtype(v1::DTYPE_UINT8);
  reply.mutable_status()->set_data(std::string(1, '\0'));
  v1::JobReport& report = *reply.mutable_report();
  report.set_device("none:0");
  report.set_queue_seconds(1);
  report.set_transfer_seconds(1);
  report.set_compute_seconds(1);
  return reply;
}

// Times `call`, but not `check`, which is given its result.
template <typename Call, typename Check>
absl::Status TimeRound(Call call, Check check, std::vector<double>& seconds) {
  for (int i = -kWarmUps; i < kCallsPerRound; ++i) {
    const auto start = std::chrono::steady_clock::now();
    const auto result = call();
    const std::chrono::duration<double> elapsed =
        std::chrono::steady_clock::now() - start;
    SOLVENT_RETURN_IF_ERROR(check(result));
    if (i >= 0) seconds.push_back(elapsed.count());
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Measurement> MeasureRemoteLatency(EmptyServer peer_kind) {
  std::vector<std::string> peer_flags = {kServeEmptyCallsFlag};
  if (peer_kind == EmptyServer::kPolling) peer_flags.emplace_back(kPollFlag);
  SOLVENT_ASSIGN_OR_RETURN(
      const auto server,
      ChildServer::Start("solventd", {"--listen=127.0.0.1:0",
                                      "--metrics-listen=127.0.0.1:0"}));
  SOLVENT_ASSIGN_OR_RETURN(const auto peer_server,
                           ChildServer::Start("solvent_bench", peer_flags));
  SOLVENT_ASSIGN_OR_RETURN(const Client client,
                           Client::Connect(server->address()));
  SOLVENT_ASSIGN_OR_RETURN(const ServerInfo info, client.Describe());
  const auto stub = v1::ComputeService::NewStub(grpc::CreateChannel(
      peer_server->address(), grpc::InsecureChannelCredentials()));

  std::mt19937_64 random(1);
  std::vector<double> a(kOrder * kOrder);
  std::vector<double> b(kOrder);
  for (std::vector<double>* values : {&a, &b}) {
    for (double& value : *values)
      value = std::uniform_real_distribution(-1.0, 1.0)(random);
  }
  v1::SolveRequest request;
  SetArray({a, {kOrder, kOrder}}, *request.mutable_a());
  SetArray(b, *request.mutable_b());

  const auto solve = [&] { return client.Solve({a, {kOrder, kOrder}}, b); };
  const auto check_solve = [&](const absl::StatusOr<SolveResult>& result) {
    SOLVENT_RETURN_IF_ERROR(result.status());
    return CheckSolutions(a.data(), b.data(), result->x.values<double>().data(),
                          kOrder, 1);
  };
  const auto call = [&] {
    grpc::ClientContext context;
    v1::SolveResponse response;
    return stub->Solve(&context, request, &response);
  };
  const auto check_call = [](const grpc::Status& status) {
    return status.ok() ? absl::OkStatus()
                       : absl::InternalError(status.error_message());
  };

  std::vector<double> ours;
  std::vector<double> peer;
  for (int round = 0; round < kRounds; ++round) {
    SOLVENT_RETURN_IF_ERROR(TimeRound(solve, check_solve, ours));
    SOLVENT_RETURN_IF_ERROR(TimeRound(call, check_call, peer));
  }
  return Measurement{Median(ours), Median(peer), info.devices.front().model};
}

void ServeEmptyCalls(EmptyServer kind) {
  v1::ComputeService::AsyncService service;
  grpc::ServerBuilder builder;
  int port = 0;
  builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(),
                           &port);
  builder.RegisterService(&service);
  const auto queue = builder.AddCompletionQueue();
  const auto server = builder.BuildAndStart();
  if (server == nullptr) return;
  std::cerr << kReadyPrefix << "127.0.0.1:" << port << "\n";

  const v1::SolveResponse reply = FixedReply();
  const gpr_timespec patience = kind == EmptyServer::kPolling
                                    ? gpr_inf_past(GPR_CLOCK_MONOTONIC)
                                    : gpr_inf_future(GPR_CLOCK_MONOTONIC);
  const auto await = [&] {
    void* tag = nullptr;
    bool ok = false;
    while (queue->AsyncNext(&tag, &ok, patience) ==
           grpc::CompletionQueue::TIMEOUT) {
    }
    return ok;
  };
  while (true) {
    grpc::ServerContext context;
    v1::SolveRequest request;
    grpc::ServerAsyncResponseWriter<v1::SolveResponse> writer(&context);
    service.RequestSolve(&context, &request, &writer, queue.get(), queue.get(),
                         &context);
    if (!await()) return;
    writer.Finish(reply, grpc::Status::OK, &context);
    if (!await()) return;
  }
}

}  // namespace solvent::bench
