#ifndef SOLVENT_SERVER_RPC_TRANSPORT_UNARY_CALL_H_
#define SOLVENT_SERVER_RPC_TRANSPORT_UNARY_CALL_H_

#include <atomic>
#include <functional>
#include <memory>
#include <utility>

#include <absl/status/status.h>
#include <google/protobuf/message.h>
#include <grpcpp/alarm.h>
#include <grpcpp/support/async_stream.h>
#include <grpcpp/support/byte_buffer.h>

#include "server/rpc/transport/call.h"
#include "server/rpc/transport/payload.h"

namespace solvent::server {

class Stragglers;

// A call with one request and one reply. gRPC is told that the request is a
// stream, since it would otherwise take in all of it, from anyone and for any
// length of time, before it showed the call.
class AnyUnaryCall : public Call {
 public:
  using Stream = grpc::ServerAsyncReader<grpc::ByteBuffer, grpc::ByteBuffer>;

  struct Method {
    std::string path;
    Errand errand;
    // Makes a call with the method's messages.
    std::function<std::shared_ptr<AnyUnaryCall>(const Method&, TagQueue&)> make;
    // Asks gRPC for the next call.
    std::function<void(grpc::ServerContext*, Stream*, TagQueue&, Tag*)> request;
    // Runs on a queue's thread, and must see to it that Finish is called.
    std::function<void(std::shared_ptr<AnyUnaryCall>)> handle;
  };

  // Waits for one call, and then for another, until the server shuts down. Each
  // use adds one call that can be arriving at a time.
  static void Listen(const Method& method, TagQueue& queue,
                     Stragglers& stragglers);

  AnyUnaryCall(TagQueue& queue, Reception& reception, const Method& method)
      : Call(queue, reception), method_(method), stream_(&context()) {}

  absl::string_view method() const override { return method_.path; }

  // Sends the response, or the error. Exactly once, from any thread.
  void Finish(const absl::Status& status);

  // Before Finish, for a large response. `over` runs, on a queue's thread, when
  // that has been sent, or when the client has taken `limit` over it and has
  // been cancelled.
  void LimitReading(Clock::duration limit, std::function<void()> over);

  bool awaits_request() const { return awaits_request_; }
  // Ends the call as STALLED if its request is overdue. From any thread.
  void GiveUpIfOverdue();

 private:
  virtual google::protobuf::Message& request_message() = 0;
  // These empty their message: a slow client may hold the call for long.
  virtual void DropRequest() = 0;
  virtual grpc::ByteBuffer TakeResponse() = 0;

  void Receive(Stragglers& stragglers);
  void Received(bool whole);
  std::shared_ptr<AnyUnaryCall> Self() {
    return std::static_pointer_cast<AnyUnaryCall>(shared_from_this());
  }

  const Method& method_;
  Stream stream_;
  grpc::ByteBuffer wire_;
  // Whoever clears it goes on with the call.
  std::atomic<bool> awaits_request_ = true;
  std::unique_ptr<grpc::Alarm> reading_limit_;
};

// A call with its method's messages.
template <typename Request, typename Response>
class UnaryCall final : public AnyUnaryCall {
 public:
  using AnyUnaryCall::AnyUnaryCall;

  Request request;
  Response response;

 private:
  google::protobuf::Message& request_message() override { return request; }
  void DropRequest() override { Request().Swap(&request); }
  grpc::ByteBuffer TakeResponse() override {
    return Serialize(Response(std::move(response)));
  }
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_RPC_TRANSPORT_UNARY_CALL_H_
