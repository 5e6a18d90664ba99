#include "server/rpc/rpc_server.h"

#include <chrono>
#include <thread>
#include <utility>

#include <absl/memory/memory.h>
#include <absl/strings/str_cat.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>

#include "server/rpc/describe.h"
#include "server/rpc/one_step.h"
#include "server/rpc/unary_call.h"

namespace solvent::server {
namespace {

using Service = v1::ComputeService::AsyncService;

// For the last replies to leave. gRPC's own grace period will not do: it
// answers new calls with CANCELLED, which no client retries.
constexpr std::chrono::milliseconds kCloseGrace(200);

constexpr std::chrono::milliseconds kDrainCheck(10);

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
  builder.SetMaxReceiveMessageSize(
      static_cast<int>(self->backend_.max_message_bytes));
  builder.RegisterService(&self->service_);
  builder.RegisterService(self->health_.service());
  self->queue_ = builder.AddCompletionQueue();
  self->server_ = builder.BuildAndStart();
  self->pollers_.emplace(*self->queue_);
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
  server_->Shutdown(std::chrono::system_clock::now());
  jobs_.WaitUntilAnswered(Clock::time_point::max());
}

bool RpcServer::Drain(const std::function<bool()>& give_up) {
  health_.StopServing();
  backend_.runtime.StopAdmitting();
  bool answered = false;
  do {
    answered = jobs_.WaitUntilAnswered(Clock::now() + kDrainCheck);
  } while (!answered && !give_up());
  std::this_thread::sleep_for(kCloseGrace);
  return answered;
}

void RpcServer::ListenForCalls(int listeners) {
  const auto run_job = [this](const auto& call) {
    jobs_.Handle(call, AsRun(std::move(call->request)),
                 [response = &call->response](v1::RunResponse run) {
                   FromRun(std::move(run), *response);
                 });
  };
  const auto describe = [this](const auto& call) {
    call->response = Describe(backend_);
    call->Finish(absl::OkStatus());
  };
  for (int i = 0; i < listeners; ++i) {
    ListenUnary(service_, *queue_, &Service::RequestSolve, run_job);
    ListenUnary(service_, *queue_, &Service::RequestReduce, run_job);
    ListenUnary(service_, *queue_, &Service::RequestRun, run_job);
    ListenUnary(service_, *queue_, &Service::RequestDescribe, describe);
  }
}

}  // namespace solvent::server
