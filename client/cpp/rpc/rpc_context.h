// The gRPC context of one attempt at one RPC.

#ifndef SOLVENT_CLIENT_CPP_RPC_RPC_CONTEXT_H_
#define SOLVENT_CLIENT_CPP_RPC_RPC_CONTEXT_H_

#include <stop_token>

#include <absl/time/time.h>
#include <grpcpp/client_context.h>

#include "client/cpp/rpc/call.h"

namespace solvent::internal {

// Every RPC is made with one of these, so each has its call's deadline and is
// cancelled with it.
class RpcContext : public grpc::ClientContext {
 public:
  explicit RpcContext(const Call& call) : on_stop_(call.stop, Cancel{this}) {
    if (call.deadline != absl::InfiniteFuture()) {
      set_deadline(absl::ToChronoTime(call.deadline));
    }
  }

 private:
  struct Cancel {
    void operator()() const { context->TryCancel(); }
    grpc::ClientContext* context;
  };

  // Its destructor waits out a cancellation that races completion.
  std::stop_callback<Cancel> on_stop_;
};

}  // namespace solvent::internal

#endif  // SOLVENT_CLIENT_CPP_RPC_RPC_CONTEXT_H_
