#include "server/rpc/transport/port.h"

#include <algorithm>
#include <chrono>
#include <climits>
#include <thread>

#include <absl/strings/str_cat.h>
#include <grpcpp/resource_quota.h>

#include "kernels/core/errors.h"
#include "server/rpc/transport/sockets.h"

namespace solvent::server {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds kShortestHandshake(5'000);
constexpr milliseconds kPingPeriod(60'000);
// Half the 10 s that clients are promised, since pings can arrive unevenly.
constexpr milliseconds kShortestClientPingPeriod(5'000);
constexpr milliseconds kEmptinessCheck(10);
// For each method. A call that finds none on its connection's queue goes to
// another queue.
constexpr int kListenersPerQueue = 8;

void SetLimits(const PortLimits& limits, grpc::ServerBuilder& builder) {
  // To gRPC, INT_MAX milliseconds are for ever.
  const auto set = [&](const char* name, int64_t value) {
    builder.AddChannelArgument(
        name, static_cast<int>(std::min<int64_t>(value, INT_MAX)));
  };
  const auto set_time = [&](const char* name, std::chrono::nanoseconds time) {
    set(name, time / milliseconds(1));
  };
  builder.SetResourceQuota(grpc::ResourceQuota().Resize(limits.buffer_bytes));
  builder.SetMaxReceiveMessageSize(static_cast<int>(limits.message_bytes));
  set(GRPC_ARG_MAX_CONCURRENT_STREAMS, limits.streams_per_connection);
  set_time(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS,
           std::max<Clock::duration>(limits.stall_timeout, kShortestHandshake));
  set_time(GRPC_ARG_MAX_CONNECTION_IDLE_MS, limits.idle_timeout);

  set_time(GRPC_ARG_KEEPALIVE_TIME_MS, kPingPeriod);
  set_time(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kDeadPeerTimeout);
  set(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  set(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  set_time(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
           kShortestClientPingPeriod);

  // gRPC would inflate a message a thousandfold before it looked at its size.
  for (const auto algorithm : {GRPC_COMPRESS_DEFLATE, GRPC_COMPRESS_GZIP}) {
    builder.SetCompressionAlgorithmSupportStatus(algorithm, false);
  }
  set(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0);
  set(GRPC_ARG_ENABLE_PER_MESSAGE_COMPRESSION, 0);
  // Nothing reads its counters, and every call would update them.
  set(GRPC_ARG_ENABLE_CHANNELZ, 0);
}

}  // namespace

// Does what a generated service does for methods that take a stream.
class Port::UnaryService : public grpc::Service {
 public:
  // `path` must outlive this. Returns the method's index.
  int Add(const char* path) {
    AddMethod(new grpc::internal::RpcServiceMethod(
        path, grpc::internal::RpcMethod::CLIENT_STREAMING, nullptr));
    MarkMethodRaw(count_);
    return count_++;
  }

  using Service::RequestAsyncClientStreaming;

 private:
  int count_ = 0;
};

Port::Port(const PortLimits& limits, Reception::Identify identify,
           FailureHooks failures)
    : reception_(limits, std::move(identify), std::move(failures)),
      unary_service_(std::make_unique<UnaryService>()),
      stragglers_(limits.stall_timeout) {}

Port::~Port() {
  if (server_ == nullptr) return;
  const int port = number();
  listener_.reset();
  HangUp(port);
  server_->Shutdown(std::chrono::system_clock::now());
  while (!reception_.IsEmpty()) std::this_thread::sleep_for(kEmptinessCheck);
}

void Port::AddUnary(AnyUnaryCall::Method method) {
  AnyUnaryCall::Method& added = unary_methods_.emplace_back(std::move(method));
  added.request = [this, index = unary_service_->Add(added.path.c_str())](
                      grpc::ServerContext* context, auto* stream,
                      TagQueue& queue, Tag* tag) {
    unary_service_->RequestAsyncClientStreaming(
        index, context, stream, queue.grpc(), queue.grpc(), tag);
  };
}

void Port::AddStream(std::string path, Errand errand, ServeStream serve) {
  stream_methods_[std::move(path)] = {errand, std::move(serve)};
}

absl::Status Port::Open(const char* flag, const Address& address,
                        std::shared_ptr<grpc::ServerCredentials> credentials,
                        Pollers::Duty duty) {
  const std::string failure =
      absl::StrCat("cannot listen on ", address.Text(), " (", flag, ")");
  absl::StatusOr<std::unique_ptr<Listener>> listener = Listener::Bind(address);
  SOLVENT_RETURN_IF_ERROR(kernels::Within(failure, listener.status()));
  listener_ = *std::move(listener);

  grpc::ServerBuilder builder;
  using Experimental = grpc::ServerBuilder::experimental_type;
  const std::shared_ptr acceptor =
      builder.experimental().AddExternalConnectionAcceptor(
          Experimental::ExternalConnectionType::FROM_FD,
          std::move(credentials));
  SetLimits(reception_.limits(), builder);
  builder.RegisterService(unary_service_.get());
  builder.RegisterAsyncGenericService(&stream_service_);
  for (int i = 0; i < Pollers::QueuesFor(duty); ++i)
    queues_.emplace_back(builder.AddCompletionQueue());
  server_ = builder.BuildAndStart();
  pollers_.emplace(queues_, reception_.work(), duty);
  if (server_ == nullptr) {
    return absl::UnavailableError(
        absl::StrCat(failure, ": gRPC did not start"));
  }

  for (TagQueue& queue : queues_) Listen(queue);
  const auto serve = [acceptor](int socket) {
    grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters
        connection{.fd = socket};
    acceptor->HandleNewConnection(&connection);
  };
  listener_->Start(reception_.limits().connections, serve,
                   reception_.failures().connections);
  return absl::OkStatus();
}

void Port::Listen(TagQueue& queue) {
  for (int i = 0; i < kListenersPerQueue; ++i) {
    for (const AnyUnaryCall::Method& method : unary_methods_) {
      AnyUnaryCall::Listen(method, queue, stragglers_);
    }
    StreamCall::Listen(stream_service_, queue, reception_,
                       std::bind_front(&Port::Serve, this));
  }
}

// NOLINTNEXTLINE(performance-unnecessary-value-param)
Detached Port::Serve(std::shared_ptr<StreamCall> call) {
  const auto found = stream_methods_.find(std::string(call->method()));
  const bool known = found != stream_methods_.end();
  absl::Status status =
      call->Enter(known ? found->second.errand : Errand::kQuery);
  if (status.ok() && known) {
    status = co_await found->second.serve(*call);
  } else if (status.ok()) {
    status = absl::UnimplementedError(absl::StrCat(
        "this server has no method ", kernels::Quoted(call->method())));
  }
  (co_await call->Finish(status)).IgnoreError();  // Nobody is left to tell.
}

}  // namespace solvent::server
