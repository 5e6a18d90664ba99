#include "solvent/client.h"

#include <algorithm>
#include <utility>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include "client/cpp/call_queue.h"
#include "client/cpp/errors.h"
#include "client/cpp/messages.h"
#include "solvent/v1/service.grpc.pb.h"

namespace solvent {
namespace {

using Stub = v1::ComputeService::Stub;

template <typename Request, typename Response>
using BlockingMethod = grpc::Status (Stub::*)(grpc::ClientContext*,
                                              const Request&, Response*);

template <typename Request, typename Response>
using AsyncMethod = std::unique_ptr<grpc::ClientAsyncResponseReader<Response>> (
    Stub::*)(grpc::ClientContext*, const Request&, grpc::CompletionQueue*);

bool IsLoopback(const std::string& address) {
  return absl::StartsWith(address, "127.") ||
         absl::StartsWith(address, "localhost:") ||
         absl::StartsWith(address, "[::1]:");
}

std::shared_ptr<grpc::Channel> MakeChannel(const std::string& address) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  // Clients would otherwise share one socket, and so its bandwidth and backoff.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // By default a restarted server can go unnoticed for two minutes.
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 2000);
  // gRPC would send even these to $http_proxy.
  if (IsLoopback(address)) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(),
                                   arguments);
}

}  // namespace

// Sends requests over one channel and decodes the replies.
class Client::Connection {
 public:
  Connection(const std::string& address, const ClientOptions& options)
      : options_(options), stub_(MakeChannel(address)) {}

  template <typename Result, typename Request, typename Response>
  absl::StatusOr<Result> Call(BlockingMethod<Request, Response> method,
                              const absl::StatusOr<Request>& request,
                              const CallOptions& call) {
    if (!request.ok()) return request.status();
    grpc::ClientContext context;
    Configure(call, context);
    Response response;
    const grpc::Status status = (stub_.*method)(&context, *request, &response);
    if (!status.ok()) return internal::CallError(status, context);
    return internal::Decode(std::move(response));
  }

  template <typename Result, typename Request, typename Response>
  Future<Result> Start(AsyncMethod<Request, Response> method,
                       const absl::StatusOr<Request>& request,
                       const CallOptions& call) {
    if (!request.ok()) {
      return internal::CallQueue::Fail<Result>(request.status());
    }
    return calls_.Start<Result, Response>(
        [&](grpc::ClientContext& context, grpc::CompletionQueue& queue) {
          Configure(call, context);
          return (stub_.*method)(&context, *request, &queue);
        });
  }

 private:
  void Configure(const CallOptions& call, grpc::ClientContext& context) const {
    const absl::Duration timeout = call.timeout.value_or(options_.timeout);
    if (timeout == absl::InfiniteDuration()) return;
    // gRPC takes a time before 1970 to mean no deadline at all.
    context.set_deadline(absl::ToChronoTime(
        absl::Now() + std::max(timeout, absl::ZeroDuration())));
  }

  const ClientOptions options_;
  Stub stub_;
  internal::CallQueue
      calls_;  // Last, so that its calls end before the channel.
};

absl::StatusOr<Client> Client::Connect(std::string_view address,
                                       const ClientOptions& options) {
  const std::string target(address);
  if (target.empty()) {
    return absl::InvalidArgumentError(
        "the server's address is empty; expected HOST:PORT");
  }
  Client client(std::make_unique<Connection>(target, options));
  absl::Status status =
      client.Describe({.timeout = options.connect_timeout}).status();
  if (status.ok()) return client;
  if (!ErrorReason(status).empty()) return status;  // It is there, and refuses.
  return absl::UnavailableError(absl::StrCat(
      "no Solvent server answers at ", target, " (", status.ToString(), ")"));
}

Client::Client(std::unique_ptr<Connection> connection)
    : connection_(std::move(connection)) {}
Client::Client(Client&&) noexcept = default;
Client& Client::operator=(Client&&) noexcept = default;
Client::~Client() = default;

absl::StatusOr<SolveResult> Client::Solve(const ArrayView& a,
                                          const ArrayView& b,
                                          const SolveOptions& options,
                                          const CallOptions& call) const {
  return connection_->Call<SolveResult>(
      &Stub::Solve, internal::EncodeSolve(a, b, options), call);
}

Future<SolveResult> Client::SolveAsync(const ArrayView& a, const ArrayView& b,
                                       const SolveOptions& options,
                                       const CallOptions& call) const {
  return connection_->Start<SolveResult>(
      &Stub::AsyncSolve, internal::EncodeSolve(a, b, options), call);
}

absl::StatusOr<ReduceResult> Client::Reduce(ReduceOp op, const ArrayView& x,
                                            const ReduceOptions& options,
                                            const CallOptions& call) const {
  return connection_->Call<ReduceResult>(
      &Stub::Reduce, internal::EncodeReduce(op, x, options), call);
}

Future<ReduceResult> Client::ReduceAsync(ReduceOp op, const ArrayView& x,
                                         const ReduceOptions& options,
                                         const CallOptions& call) const {
  return connection_->Start<ReduceResult>(
      &Stub::AsyncReduce, internal::EncodeReduce(op, x, options), call);
}

absl::StatusOr<ServerInfo> Client::Describe(const CallOptions& call) const {
  return connection_->Call<ServerInfo, v1::DescribeRequest>(
      &Stub::Describe, v1::DescribeRequest(), call);
}

}  // namespace solvent
