#ifndef SOLVENT_SERVER_RPC_TRANSPORT_TAG_QUEUE_H_
#define SOLVENT_SERVER_RPC_TRANSPORT_TAG_QUEUE_H_

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include <absl/functional/function_ref.h>
#include <grpcpp/completion_queue.h>

namespace solvent::server {

// Every tag on a queue is a Tag from `new`. The queue runs and deletes it.
using Tag = std::function<void(bool ok)>;

// A completion queue of Tags. Thread-safe.
class TagQueue {
 public:
  explicit TagQueue(std::unique_ptr<grpc::ServerCompletionQueue> queue)
      : queue_(std::move(queue)) {}

  grpc::ServerCompletionQueue* grpc() const { return queue_.get(); }

  // Waits for a tag, and runs it. False once the queue is shut down and empty.
  bool RunNext();
  // The same without waiting. False if there was none.
  bool RunIfReady();
  // Whether a thread is waiting in RunNext.
  bool is_watched() const { return watchers_ > 0; }

  // Has one of the queue's threads run `work`. Not after the shutdown.
  void Post(std::function<void()> work);

  // From a tag. Runs `start`, which begins an operation with `tag`. If that
  // ends at once, runs the tag too and returns true, which saves a turn through
  // the queue and a wake-up.
  bool TryAtOnce(Tag* tag, absl::FunctionRef<void()> start);

 private:
  void RunPosted();

  const std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  std::atomic<int> watchers_ = 0;
  std::mutex mutex_;
  // One tag serves all of these, such as the replies of a whole launch.
  std::vector<std::function<void()>> posted_;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_RPC_TRANSPORT_TAG_QUEUE_H_
