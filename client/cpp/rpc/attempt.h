// One attempt at a unary RPC.

#ifndef SOLVENT_CLIENT_CPP_RPC_ATTEMPT_H_
#define SOLVENT_CLIENT_CPP_RPC_ATTEMPT_H_

#include <memory>

#include <absl/status/status.h>
#include <grpcpp/support/async_unary_call.h>

#include "client/cpp/rpc/call.h"
#include "client/cpp/rpc/connections.h"
#include "client/cpp/rpc/rpc_context.h"

namespace solvent::internal {

template <typename Request, typename Response>
using BlockingMethod = grpc::Status (Stub::*)(grpc::ClientContext*,
                                              const Request&, Response*);

template <typename Request, typename Response>
using AsyncMethod = std::unique_ptr<grpc::ClientAsyncResponseReader<Response>> (
    Stub::*)(grpc::ClientContext*, const Request&, grpc::CompletionQueue*);

// Runs wholly on this thread.
template <typename Request, typename Response>
absl::Status AttemptUnary(Connection& connection,
                          BlockingMethod<Request, Response> method,
                          const Call& call, const Request& request,
                          Response& response) {
  RpcContext context(connection, call);
  return context.Outcome(
      (context.link().stub.*method)(&context, request, &response));
}

// gRPC's asynchronous reader tells of a reply that it could not parse only by
// the `ok` of its tag.
inline grpc::Status Parsed(const grpc::Status& status, bool ok) {
  if (ok || !status.ok()) return status;
  return {grpc::StatusCode::INTERNAL, "the server's reply could not be parsed"};
}

template <typename Response>
struct AsyncAttempt {
  AsyncAttempt(Connection& connection, const Call& call)
      : context(connection, call) {}

  template <typename Request>
  void Start(AsyncMethod<Request, Response> method, const Request& request,
             grpc::CompletionQueue& queue, void* tag) {
    reader = (context.link().stub.*method)(&context, request, &queue);
    reader->Finish(&response, &status, tag);
  }

  // Once the tag has come back.
  absl::Status Outcome(bool ok) const {
    return context.Outcome(Parsed(status, ok));
  }

  RpcContext context;
  std::unique_ptr<grpc::ClientAsyncResponseReader<Response>> reader;
  Response response;
  grpc::Status status;
};

}  // namespace solvent::internal

#endif  // SOLVENT_CLIENT_CPP_RPC_ATTEMPT_H_
