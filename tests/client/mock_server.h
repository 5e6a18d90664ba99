// A ComputeService on loopback whose replies a test dictates.

#ifndef SOLVENT_TESTS_CLIENT_MOCK_SERVER_H_
#define SOLVENT_TESTS_CLIENT_MOCK_SERVER_H_

#include <memory>
#include <string>

#include <absl/strings/str_cat.h>
#include <absl/synchronization/notification.h>
#include <gmock/gmock.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include "solvent/v1/service.grpc.pb.h"

namespace solvent {

using Context = grpc::CallbackServerContext;
using Reactor = grpc::ServerUnaryReactor;

// Ends a call at once.
inline Reactor* Finish(Context* context,
                       const grpc::Status& status = grpc::Status::OK) {
  Reactor* reactor = context->DefaultReactor();
  reactor->Finish(status);
  return reactor;
}

class MockServer : public v1::ComputeService::CallbackService {
 public:
  MockServer() {
    ON_CALL(*this, Describe).WillByDefault([](Context* context, auto*, auto*) {
      return Finish(context);
    });
    int port = 0;
    grpc::ServerBuilder builder;
    builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(),
                             &port);
    builder.RegisterService(this);
    server_ = builder.BuildAndStart();
    address_ = absl::StrCat("127.0.0.1:", port);
  }

  ~MockServer() override { Stop(); }

  MOCK_METHOD(Reactor*, Solve,
              (Context*, const v1::SolveRequest*, v1::SolveResponse*),
              (override));
  MOCK_METHOD(Reactor*, Reduce,
              (Context*, const v1::ReduceRequest*, v1::ReduceResponse*),
              (override));
  MOCK_METHOD(Reactor*, Describe,
              (Context*, const v1::DescribeRequest*, v1::DescribeResponse*),
              (override));

  const std::string& address() const { return address_; }

  // Waits for the calls in flight, and closes the port.
  void Stop() { server_->Shutdown(); }

  // An action that leaves one call unanswered until the client gives it up.
  auto Hold() {
    return [this](auto*, auto*, auto*) {
      arrived_.Notify();
      return new HeldCall(abandoned_);
    };
  }
  void AwaitHeld() { arrived_.WaitForNotification(); }
  void AwaitAbandoned() { abandoned_.WaitForNotification(); }

 private:
  class HeldCall : public Reactor {
   public:
    explicit HeldCall(absl::Notification& abandoned) : abandoned_(abandoned) {}
    void OnCancel() override {
      abandoned_.Notify();
      Finish(grpc::Status::CANCELLED);
    }
    void OnDone() override { delete this; }

   private:
    absl::Notification& abandoned_;
  };

  absl::Notification arrived_;
  absl::Notification abandoned_;
  std::string address_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace solvent

#endif  // SOLVENT_TESTS_CLIENT_MOCK_SERVER_H_
