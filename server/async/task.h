// Coroutines, so that a call which waits for sockets and devices in turn reads
// from top to bottom, and holds no thread while it waits.
//
// GCC 12 miscompiles co_await in a condition, and lambdas and aggregates that
// are temporaries of a co_await expression. Give each a name first.

#ifndef SOLVENT_SERVER_ASYNC_TASK_H_
#define SOLVENT_SERVER_ASYNC_TASK_H_

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

#include <absl/status/status.h>

#include "kernels/core/errors.h"

namespace solvent::server {

// A coroutine that starts when it is awaited, and gives its awaiter a T. Its
// reference parameters are safe, since the awaiter's frame outlives it.
template <typename T = absl::Status>
class [[nodiscard]] Task {
 public:
  // NOLINTNEXTLINE(readability-identifier-naming): the language fixes it.
  struct promise_type {
    struct ResumeAwaiter : std::suspend_always {
      std::coroutine_handle<> await_suspend(
          std::coroutine_handle<promise_type> finished) noexcept {
        return finished.promise().awaiter;
      }
    };

    Task get_return_object() { return Task(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() { return {}; }
    ResumeAwaiter final_suspend() noexcept { return {}; }
    void return_value(T value) { result.emplace(std::move(value)); }
    void unhandled_exception() { std::terminate(); }

    std::coroutine_handle<> awaiter;
    std::optional<T> result;
  };

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  ~Task() {
    if (handle_) handle_.destroy();
  }

  bool await_ready() const { return false; }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> awaiter) {
    handle_.promise().awaiter = awaiter;
    return handle_;
  }
  T await_resume() { return *std::move(handle_.promise().result); }

 private:
  using Handle = std::coroutine_handle<promise_type>;

  explicit Task(Handle handle) : handle_(handle) {}

  Handle handle_;
};

// A coroutine that starts at once and that nobody awaits. It must own, by
// value, whatever could otherwise go before it ends.
struct Detached {
  // NOLINTNEXTLINE(readability-identifier-naming): the language fixes it.
  struct promise_type {
    Detached get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };
};

}  // namespace solvent::server

#define SOLVENT_CO_RETURN_IF_ERROR(expression) \
  do {                                         \
    absl::Status status_ = (expression);       \
    if (!status_.ok()) co_return status_;      \
  } while (false)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define SOLVENT_CO_ASSIGN_OR_RETURN_(result, target, expression) \
  auto result = (expression);                                    \
  if (!result.ok()) co_return std::move(result).status();        \
  target = *std::move(result)
#define SOLVENT_CO_ASSIGN_OR_RETURN(target, expression)                 \
  SOLVENT_CO_ASSIGN_OR_RETURN_(SOLVENT_JOIN(result_, __LINE__), target, \
                               expression)
// NOLINTEND(bugprone-macro-parentheses)

#endif  // SOLVENT_SERVER_ASYNC_TASK_H_
