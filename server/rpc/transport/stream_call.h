#ifndef SOLVENT_SERVER_RPC_TRANSPORT_STREAM_CALL_H_
#define SOLVENT_SERVER_RPC_TRANSPORT_STREAM_CALL_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include <absl/status/statusor.h>
#include <google/protobuf/message.h>
#include <grpcpp/alarm.h>
#include <grpcpp/generic/async_generic_service.h>

#include "server/async/completion.h"
#include "server/async/task.h"
#include "server/rpc/transport/call.h"

namespace solvent::server {

// A streaming call of any method, whose messages stay unparsed. One coroutine
// uses it, for one operation at a time, and resumes on the queue's threads.
//
// No operation waits for ever: once the client has kept the server waiting for
// the stall timeout in all since it last moved 1 MiB, the operation fails as
// STALLED. After a failure, only Finish does anything.
class StreamCall final : public Call {
 public:
  using Handler = std::function<void(std::shared_ptr<StreamCall>)>;

  // Waits for one call, and then for another, until the server shuts down.
  // `handle` runs on a queue's thread, and must see to it that Finish is
  // called.
  static void Listen(grpc::AsyncGenericService& service, TagQueue& queue,
                     Reception& reception, const Handler& handle);

  StreamCall(TagQueue& queue, Reception& reception)
      : Call(queue, reception),
        stall_timeout_(reception.limits().stall_timeout),
        stream_(&context()) {}

  absl::string_view method() const override { return context().method(); }

  // The next message; nothing if the client has closed its side. A call that
  // has only just broken can look closed.
  Task<absl::StatusOr<std::optional<grpc::ByteBuffer>>> Read();
  // The first message, for a method that has just one.
  Task<> ReadRequest(google::protobuf::Message& request);
  Task<> Write(grpc::ByteBuffer message);
  // A last message, which leaves with the status if that is OK.
  void EndWith(grpc::ByteBuffer message) { last_.Swap(&message); }
  Task<> Finish(absl::Status status);

  // Waits for a quarter of a second at most. Returns early after a Nudge, which
  // any thread may give, even before. Fails if the client has gone.
  Task<> Pause();
  void Nudge();

 private:
  enum class Operation { kRead, kWrite, kPause };

  // Starts the wait for an operation, and returns its tag.
  Tag* Await(Operation operation, Completion& completion);
  // Ends the wait, if there is one, and unlocks.
  void Resume(std::unique_lock<std::mutex> lock, absl::Status status);
  void CountMoved(int64_t bytes);
  absl::Status failure() const;

  void ScheduleTick();  // Needs the lock.
  void Tick();
  void WasCancelled() override;

  const Clock::duration stall_timeout_;
  grpc::GenericServerAsyncReaderWriter stream_;
  // Not the coroutine's, since gRPC may still fill it after a stall.
  grpc::ByteBuffer incoming_;
  grpc::ByteBuffer last_;

  mutable std::mutex mutex_;
  Completion* waiter_ = nullptr;
  Operation awaited_ = Operation::kPause;
  uint64_t waits_ = 0;  // Tells a tag that was given up on from a later one.
  Clock::time_point waiting_since_;
  Clock::duration waited_{};
  int64_t moved_bytes_ = 0;
  bool nudged_ = false;
  bool severed_ = false;  // Nothing more can reach the client.
  bool finished_ = false;
  absl::Status failure_;
  grpc::Alarm ticker_;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_RPC_TRANSPORT_STREAM_CALL_H_
