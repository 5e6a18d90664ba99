// The library's end of a Future.

#ifndef SOLVENT_CLIENT_CPP_RPC_PROMISE_H_
#define SOLVENT_CLIENT_CPP_RPC_PROMISE_H_

#include <future>
#include <stop_token>
#include <thread>
#include <utility>

#include <absl/status/statusor.h>

#include "solvent/future.h"

namespace solvent::internal {

// For a std::stop_callback that passes a stop on to another source.
struct RequestStop {
  void operator()() { source.request_stop(); }
  std::stop_source source;
};

// Shares only a result and a stop state with its future, so either may go
// first.
template <typename T>
class Promise {
 public:
  Future<T> GetFuture() { return {result_.get_future(), cancel_}; }

  // Runs `work(promise)` on a thread that the future joins.
  template <typename Work>
  Future<T> RunOnThread(Work work) && {
    Future<T> future = GetFuture();
    future.worker_ = std::jthread(std::move(work), std::move(*this));
    return future;
  }

  const std::stop_source& cancel() const { return cancel_; }
  void Set(absl::StatusOr<T> result) { result_.set_value(std::move(result)); }

 private:
  std::promise<absl::StatusOr<T>> result_;
  std::stop_source cancel_;
};

}  // namespace solvent::internal

#endif  // SOLVENT_CLIENT_CPP_RPC_PROMISE_H_
