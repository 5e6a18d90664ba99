// Carries asynchronous calls to their end.

#ifndef SOLVENT_CLIENT_CPP_CALL_QUEUE_H_
#define SOLVENT_CLIENT_CPP_CALL_QUEUE_H_

#include <future>
#include <memory>
#include <mutex>
#include <stop_token>
#include <thread>
#include <utility>

#include <absl/status/statusor.h>
#include <grpcpp/client_context.h>
#include <grpcpp/completion_queue.h>
#include <grpcpp/support/async_unary_call.h>

#include "client/cpp/errors.h"
#include "client/cpp/messages.h"
#include "solvent/future.h"

namespace solvent::internal {

// A completion queue and the one thread that drains it, which starts with the
// first call. A call belongs to the queue and shares only a promise and a stop
// token with its future, so either may go first. Thread-safe.
class CallQueue {
 public:
  CallQueue() = default;
  CallQueue(const CallQueue&) = delete;
  CallQueue& operator=(const CallQueue&) = delete;

  // Cancels every call in flight, and waits until each future has its result.
  ~CallQueue();

  // Starts a unary call: `send(context, queue)` returns its response reader.
  template <typename Result, typename Response, typename Send>
  Future<Result> Start(Send send) {
    std::call_once(started_,
                   [this] { thread_ = std::thread([this] { Drain(); }); });
    std::stop_source cancel;
    auto call = std::make_unique<UnaryCall<Result, Response>>(
        cancel.get_token(), closing_.get_token());
    Future<Result> future(call->promise.get_future(), std::move(cancel));
    call->reader = send(call->context, queue_);

    // The queue's thread owns the call once it has the tag.
    auto& started = *call.release();
    started.reader->Finish(&started.response, &started.status,
                           static_cast<Call*>(&started));
    return future;
  }

  // The future of a call that could not be sent.
  template <typename Result>
  static Future<Result> Fail(absl::Status error) {
    std::promise<absl::StatusOr<Result>> promise;
    promise.set_value(std::move(error));
    return {promise.get_future(), std::stop_source(std::nostopstate)};
  }

 private:
  // What a tag on the queue points to.
  struct Call {
    virtual ~Call() = default;
    virtual void Deliver() = 0;
  };

  struct CancelContext {
    void operator()() const { context->TryCancel(); }
    grpc::ClientContext* context;
  };

  template <typename Result, typename Response>
  struct UnaryCall final : Call {
    UnaryCall(const std::stop_token& cancel, const std::stop_token& closing)
        : on_cancel(cancel, CancelContext{&context}),
          on_closing(closing, CancelContext{&context}) {}

    void Deliver() override {
      promise.set_value(status.ok() ? Decode(std::move(response))
                                    : CallError(status, context));
    }

    grpc::ClientContext context;
    std::unique_ptr<grpc::ClientAsyncResponseReader<Response>> reader;
    Response response;
    grpc::Status status;
    std::promise<absl::StatusOr<Result>> promise;
    // Destroyed first: each waits out a cancellation that races completion.
    std::stop_callback<CancelContext> on_cancel;
    std::stop_callback<CancelContext> on_closing;
  };

  void Drain();

  grpc::CompletionQueue queue_;
  std::stop_source closing_;
  std::once_flag started_;
  std::thread thread_;
};

}  // namespace solvent::internal

#endif  // SOLVENT_CLIENT_CPP_CALL_QUEUE_H_
