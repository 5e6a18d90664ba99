// The result of a call that is still on its way.

#ifndef SOLVENT_CLIENT_CPP_INCLUDE_SOLVENT_FUTURE_H_
#define SOLVENT_CLIENT_CPP_INCLUDE_SOLVENT_FUTURE_H_

#include <future>
#include <stop_token>
#include <thread>
#include <utility>

#include <absl/status/status.h>
#include <absl/status/statusor.h>
#include <absl/time/time.h>

namespace solvent {

namespace internal {
template <typename T>
class Promise;
}  // namespace internal

// Owns a call in flight: destroying or overwriting the future cancels it, and
// waits only until the call has let go of the memory it borrowed. A future may
// outlive its client. Cancel may be called from any thread, even during Get;
// the rest is for one thread at a time.
template <typename T>
class [[nodiscard]] Future {
 public:
  Future(Future&&) noexcept = default;
  Future& operator=(Future&& other) noexcept {
    Future replaced(std::move(other));
    std::swap(result_, replaced.result_);
    std::swap(cancel_, replaced.cancel_);
    std::swap(worker_, replaced.worker_);
    return *this;
  }
  ~Future() { Cancel(); }

  // Waits for the call to end and hands over its result, once.
  absl::StatusOr<T> Get() {
    if (!result_.valid()) {
      return absl::FailedPreconditionError("the result was already taken");
    }
    return result_.get();
  }

  // Waits at most `timeout`, and returns whether Get would now return at once.
  // The call carries on either way.
  bool WaitFor(absl::Duration timeout) const {
    // The standard library adds the timeout to its clock, which must not wrap.
    constexpr absl::Duration kLongest = absl::Hours(24 * 365 * 100);
    return !result_.valid() || result_.wait_for(absl::ToChronoNanoseconds(
                                   timeout < kLongest ? timeout : kLongest)) ==
                                   std::future_status::ready;
  }

  // Asks the server to drop the job. Get then gives CANCELLED, unless the reply
  // arrived first.
  void Cancel() { cancel_.request_stop(); }

 private:
  friend class internal::Promise<T>;

  Future(std::future<absl::StatusOr<T>> result, std::stop_source cancel)
      : result_(std::move(result)), cancel_(std::move(cancel)) {}

  std::future<absl::StatusOr<T>> result_;
  std::stop_source cancel_;
  std::jthread worker_;  // Drives a large call. A small one has none.
};

}  // namespace solvent

#endif  // SOLVENT_CLIENT_CPP_INCLUDE_SOLVENT_FUTURE_H_
