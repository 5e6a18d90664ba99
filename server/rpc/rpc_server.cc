#include "server/rpc/rpc_server.h"

#include <chrono>
#include <thread>
#include <utility>

#include <absl/memory/memory.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>

#include "kernels/core/errors.h"
#include "server/rpc/array_calls.h"
#include "server/rpc/describe.h"
#include "server/rpc/run_stream.h"
#include "server/rpc/transport/sockets.h"
#include "server/rpc/transport/unary_call.h"
#include "server/rpc/unary_jobs.h"

namespace solvent::server {
namespace {

// For the last replies to leave. gRPC's own grace period will not do: it
// answers new calls with CANCELLED, which no client retries.
constexpr std::chrono::milliseconds kCloseGrace(200);

constexpr std::chrono::milliseconds kDrainCheck(10);

template <typename Request, typename Response>
Detached ServeJob(const Backend& backend, OpenCalls& open_calls,
                  // NOLINTNEXTLINE(performance-unnecessary-value-param)
                  std::shared_ptr<UnaryCall<Request, Response>> call) {
  ++open_calls;
  const absl::Status status = co_await Serve(backend, *call);
  call->Finish(status, [&open_calls] { --open_calls; });
}

Task<> Route(const Backend& backend, StreamCall& call) {
  absl::string_view method = call.method();
  if (absl::ConsumePrefix(&method, "/solvent.v1.ComputeService/")) {
    if (method == "RunStream") return ServeRunStream(backend, call);
    if (method == "WriteArray") return ServeWriteArray(backend, call);
    if (method == "ReadArray") return ServeReadArray(backend, call);
  }
  return [](absl::Status status) -> Task<> {
    co_return status;
  }(absl::UnimplementedError(absl::StrCat("this server has no method ",
                                          kernels::Quoted(call.method()))));
}

Detached ServeStream(const Backend& backend, OpenCalls& open_calls,
                     // NOLINTNEXTLINE(performance-unnecessary-value-param)
                     std::shared_ptr<StreamCall> call) {
  ++open_calls;
  const absl::Status status = co_await Route(backend, *call);
  (co_await call->Finish(status)).IgnoreError();  // Nobody is left to tell.
  --open_calls;
}

}  // namespace

absl::StatusOr<std::unique_ptr<RpcServer>> RpcServer::Start(
    const std::string& address, Backend backend) {
  auto self = absl::WrapUnique(new RpcServer(std::move(backend)));

  grpc::reflection::InitProtoReflectionServerBuilderPlugin();

  grpc::ServerBuilder builder;
  builder.AddListeningPort(address, grpc::InsecureServerCredentials(),
                           &self->port_);
  // Otherwise a second server would silently share the port.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // Nothing reads its counters, and every call would update them.
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
  builder.SetMaxReceiveMessageSize(
      static_cast<int>(self->backend_.max_message_bytes));
  builder.RegisterService(&self->service_);
  builder.RegisterAsyncGenericService(&self->streams_);
  builder.RegisterService(self->health_.service());
  self->queue_ = builder.AddCompletionQueue();
  self->server_ = builder.BuildAndStart();
  self->pollers_.emplace(*self->queue_, self->open_calls_);
  if (self->server_ == nullptr) {
    return absl::UnavailableError(absl::StrCat(
        "cannot listen on ", address,
        " (--listen): the port is in use, or the address is not this host's"));
  }

  self->ListenForCalls(self->pollers_->size());
  self->health_.Listen(*self->queue_);
  return self;
}

RpcServer::~RpcServer() {
  if (server_ == nullptr) return;
  HangUp(port_);
  server_->Shutdown(std::chrono::system_clock::now());
  while (open_calls_ > 0) std::this_thread::sleep_for(kDrainCheck);
}

bool RpcServer::Drain(const std::function<bool()>& give_up) {
  health_.StopServing();
  backend_.runtime.StopAdmitting();
  bool answered = open_calls_ == 0;
  for (; !answered && !give_up(); answered = open_calls_ == 0) {
    std::this_thread::sleep_for(kDrainCheck);
  }
  while (answered && HasBytesInTransit(port_) && !give_up()) {
    std::this_thread::sleep_for(kDrainCheck);
  }
  health_.EndWatches();
  std::this_thread::sleep_for(kCloseGrace);
  return answered;
}

void RpcServer::ListenForCalls(int listeners) {
  const auto job = [this](const auto& call) {
    ServeJob(backend_, open_calls_, call);
  };
  const auto query = [this](const auto& call) {
    call->Finish(Answer(backend_, call->request, call->response));
  };
  const auto stream = [this](std::shared_ptr<StreamCall> call) {
    ServeStream(backend_, open_calls_, std::move(call));
  };
  for (int i = 0; i < listeners; ++i) {
    ListenUnary(service_, *queue_, &Service::RequestSolve, job);
    ListenUnary(service_, *queue_, &Service::RequestReduce, job);
    ListenUnary(service_, *queue_, &Service::RequestRun, job);
    ListenUnary(service_, *queue_, &Service::RequestCreateArray, job);
    ListenUnary(service_, *queue_, &Service::RequestSealArray, query);
    ListenUnary(service_, *queue_, &Service::RequestRenewArrays, query);
    ListenUnary(service_, *queue_, &Service::RequestReleaseArrays, query);
    ListenUnary(service_, *queue_, &Service::RequestDescribe, query);
    StreamCall::Listen(streams_, *queue_, backend_.stall_timeout, stream);
  }
}

}  // namespace solvent::server
