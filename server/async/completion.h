// Where callbacks and coroutines meet.

#ifndef SOLVENT_SERVER_ASYNC_COMPLETION_H_
#define SOLVENT_SERVER_ASYNC_COMPLETION_H_

#include <atomic>
#include <coroutine>
#include <functional>
#include <utility>

#include <absl/status/status.h>

namespace solvent::server {

// Threads on which a coroutine may do slow work, such as copying.
class Executor {
 public:
  virtual ~Executor() = default;

  // Runs `work` on one of them, later. Thread-safe.
  virtual void Post(std::function<void()> work) = 0;
};

// `co_await MoveTo(executor)` carries on there.
class MoveTo : public std::suspend_always {
 public:
  explicit MoveTo(Executor& executor) : executor_(executor) {}

  void await_suspend(std::coroutine_handle<> waiter) { executor_.Post(waiter); }

 private:
  Executor& executor_;
};

// A status that any thread sets, once, and one coroutine awaits. It must live
// until it is set.
class Completion {
 public:
  // With no executor, the waiter resumes inside Set.
  explicit Completion(Executor* executor = nullptr) : executor_(executor) {}

  void Set(absl::Status status) {
    status_ = std::move(status);
    // Unless the waiter is suspended, it may destroy this from here on.
    if (state_.exchange(State::kSet) != State::kAwaited) return;
    if (executor_ == nullptr) {
      waiter_.resume();
    } else {
      executor_->Post(waiter_);
    }
  }

  std::function<void(absl::Status)> Setter() {
    return [this](absl::Status status) { Set(std::move(status)); };
  }

  bool is_set() const { return state_ == State::kSet; }

  struct Awaiter {
    bool await_ready() const { return completion->is_set(); }
    bool await_suspend(std::coroutine_handle<> waiter) const {
      completion->waiter_ = waiter;
      State unset = State::kUnset;
      return completion->state_.compare_exchange_strong(unset, State::kAwaited);
    }
    absl::Status await_resume() const { return completion->status_; }

    Completion* completion;
  };
  Awaiter operator co_await() { return {this}; }

 private:
  enum class State { kUnset, kAwaited, kSet };

  Executor* const executor_;
  std::atomic<State> state_ = State::kUnset;
  std::coroutine_handle<> waiter_;
  absl::Status status_;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_ASYNC_COMPLETION_H_
