#ifndef SOLVENT_SERVER_RPC_TRANSPORT_UNARY_CALL_H_
#define SOLVENT_SERVER_RPC_TRANSPORT_UNARY_CALL_H_

#include <chrono>
#include <functional>
#include <memory>
#include <utility>

#include <grpcpp/alarm.h>
#include <grpcpp/support/async_unary_call.h>

#include "server/rpc/transport/call.h"

namespace solvent::server {

// A Call with its method's messages.
template <typename Request, typename Response>
class UnaryCall final : public Call {
 public:
  using Writer = grpc::ServerAsyncResponseWriter<Response>;

  struct Method {
    // Asks gRPC for the next call.
    std::function<void(grpc::ServerContext*, Request*, Writer*, Tag*)> request;
    // Runs on a queue's thread, and must see to it that Finish is called.
    std::function<void(std::shared_ptr<UnaryCall>)> handle;
  };

  // Waits for one call, and then for another, until the server shuts down.
  static void Listen(const std::shared_ptr<const Method>& method,
                     grpc::ServerCompletionQueue& queue) {
    const auto call = std::make_shared<UnaryCall>(queue);
    Tag* watch = call->WatchForCancellation();
    method->request(&call->context(), &call->request, &call->writer_,
                    new Tag([method, call, watch](bool arrived) {
                      if (!arrived) {
                        delete watch;
                        return;
                      }
                      method->handle(call);
                      Listen(method, call->queue());
                    }));
  }

  explicit UnaryCall(grpc::ServerCompletionQueue& queue)
      : Call(queue), writer_(&context()) {}

  // Sends the response, or the error. Exactly once, from any thread. `sent`
  // runs when gRPC has finished with it.
  void Finish(const absl::Status& status,
              std::function<void()> sent = nullptr) {
    // The queue's thread may drop the tag before gRPC returns.
    const std::shared_ptr<Call> self = shared_from_this();
    Tag* tag = new Tag([this, self, sent = std::move(sent)](bool) {
      if (reading_limit_) reading_limit_->Cancel();
      if (sent) sent();
    });
    if (status.ok()) {
      // gRPC makes its own copy, and a slow client may hold that for long.
      writer_.Finish(Response(std::move(response)), grpc::Status::OK, tag);
    } else {
      writer_.FinishWithError(ToGrpc(status), tag);
    }
  }

  // Before Finish, for a large response. `over` runs, on a queue's thread, when
  // that has been sent, or when the client has taken `limit` over it and has
  // been cancelled.
  void LimitReading(Clock::duration limit, std::function<void()> over) {
    reading_limit_ = std::make_unique<grpc::Alarm>();
    reading_limit_->Set(&queue(), std::chrono::system_clock::now() + limit,
                        new Tag([this, self = shared_from_this(),
                                 over = std::move(over)](bool expired) {
                          if (expired) context().TryCancel();
                          over();
                        }));
  }

  Request request;
  Response response;

 private:
  Writer writer_;
  std::unique_ptr<grpc::Alarm> reading_limit_;
};

// Serves one method of a generated asynchronous service, given its Request
// function. Each use adds one call that can be arriving at a time.
template <typename Service, typename Base, typename Request, typename Response,
          typename Handle>
void ListenUnary(
    Service& service, grpc::ServerCompletionQueue& queue,
    void (Base::*request)(grpc::ServerContext*, Request*,
                          grpc::ServerAsyncResponseWriter<Response>*,
                          grpc::CompletionQueue*, grpc::ServerCompletionQueue*,
                          void*),
    Handle handle) {
  using TypedCall = UnaryCall<Request, Response>;
  const auto ask = [&service, &queue, request](auto* context, auto* message,
                                               auto* writer, Tag* tag) {
    (service.*request)(context, message, writer, &queue, &queue, tag);
  };
  TypedCall::Listen(
      std::make_shared<const typename TypedCall::Method>(ask, handle), queue);
}

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_RPC_TRANSPORT_UNARY_CALL_H_
