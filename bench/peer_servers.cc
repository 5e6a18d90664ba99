#include "bench/peer_servers.h"

#include <algorithm>
#include <functional>
#include <iostream>
#include <memory>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include <absl/strings/numbers.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/grpcpp.h>

#include "bench/byte_stream.h"
#include "bench/systems.h"
#include "solvent/v1/service.grpc.pb.h"

namespace solvent::bench {
namespace {

using Queue = grpc::ServerCompletionQueue;
using Service = v1::ComputeService::AsyncService;

// Starts the server, and runs `serve` on each of `threads` with its own queue.
void Serve(grpc::ServerBuilder& builder, int threads,
           const std::function<void(Queue&)>& serve) {
  int port = 0;
  builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(),
                           &port);
  std::vector<std::unique_ptr<Queue>> queues(threads);
  for (auto& queue : queues) queue = builder.AddCompletionQueue();
  const auto server = builder.BuildAndStart();
  if (server == nullptr) return;
  std::cerr << kReadyPrefix << "127.0.0.1:" << port << "\n";

  std::vector<std::jthread> running;
  running.reserve(threads);
  for (auto& queue : queues) running.emplace_back(serve, std::ref(*queue));
}

// Takes one call after another. It is its own tag.
class Listener {
 public:
  void Listen(Service& service, Queue& queue) {
    Call& call = call_.emplace();
    service.RequestSolve(&call.context, &call.request, &call.writer, &queue,
                         &queue, this);
    answered_ = false;
  }

  // Returns false if the call had been answered, and so is now over.
  bool Answer(const v1::SolveResponse& reply) {
    if (!call_ || std::exchange(answered_, true)) return false;
    call_->writer.Finish(reply, grpc::Status::OK, this);
    return true;
  }

 private:
  struct Call {
    Call() : writer(&context) {}

    grpc::ServerContext context;
    v1::SolveRequest request;
    grpc::ServerAsyncResponseWriter<v1::SolveResponse> writer;
  };

  std::optional<Call> call_;
  bool answered_ = false;
};

void ServeEmptyCalls(int threads, int listeners_each, gpr_timespec patience) {
  Service service;
  grpc::ServerBuilder builder;
  builder.RegisterService(&service);
  Serve(builder, threads, [&](Queue& queue) {
    const v1::SolveResponse reply =
        Systems(1, kSmallOrder, 0).PlaceholderReply();
    std::vector<Listener> listeners(listeners_each);
    for (Listener& listener : listeners) listener.Listen(service, queue);
    while (true) {
      void* tag = nullptr;
      bool ok = false;
      const auto event = queue.AsyncNext(&tag, &ok, patience);
      if (event == Queue::SHUTDOWN) return;
      if (event == Queue::TIMEOUT) continue;
      Listener& listener = *static_cast<Listener*>(tag);
      if (!ok || !listener.Answer(reply)) listener.Listen(service, queue);
    }
  });
}

size_t ReplyBytes(const grpc::GenericServerContext& context) {
  const auto& metadata = context.client_metadata();
  const auto found = metadata.find(kReplyBytesKey);
  size_t bytes = 0;
  const bool given =
      found != metadata.end() &&
      absl::SimpleAtoi({found->second.data(), found->second.size()}, &bytes);
  return given ? bytes : 0;
}

void ServeStreams(bool raw) {
  grpc::AsyncGenericService service;
  grpc::ServerBuilder builder;
  builder.RegisterAsyncGenericService(&service);
  Serve(builder, kConnections, [&](Queue& queue) {
    std::vector<std::byte> reply;
    while (true) {
      grpc::GenericServerContext context;
      grpc::GenericServerAsyncReaderWriter stream(&context);
      service.RequestCall(&context, &stream, &queue, &queue, &context);
      if (!Await(queue)) return;

      ByteStream bytes(stream, queue, raw);
      context.AddTrailingMetadata(kReceivedBytesKey,
                                  std::to_string(bytes.ReadToEnd()));
      reply.resize(ReplyBytes(context));
      bytes.Write(reply);
      stream.Finish(grpc::Status::OK, &context);
      Await(queue);
    }
  });
}

}  // namespace

void ServePeer(const std::string& name) {
  const gpr_timespec sleep = gpr_inf_future(GPR_CLOCK_MONOTONIC);
  const gpr_timespec poll = gpr_inf_past(GPR_CLOCK_MONOTONIC);
  if (name == kSleepingPeer || name == kPollingPeer) {
    ServeEmptyCalls(1, 1, name == kPollingPeer ? poll : sleep);
  } else if (name == kThreadedPeer) {
    // The client has the other half of the cores.
    const auto cores = static_cast<int>(std::thread::hardware_concurrency());
    ServeEmptyCalls(std::clamp(cores / 2, 1, kConnections),
                    kConnections * kCallsInFlight, sleep);
  } else if (name == kProtobufStreamPeer || name == kRawStreamPeer) {
    ServeStreams(name == kRawStreamPeer);
  }
}

}  // namespace solvent::bench
