// Unary RPCs, blocking and asynchronous, that follow a Course.

#ifndef SOLVENT_CLIENT_CPP_REPLICAS_UNARY_H_
#define SOLVENT_CLIENT_CPP_REPLICAS_UNARY_H_

#include <deque>
#include <memory>
#include <optional>
#include <stop_token>
#include <type_traits>
#include <utility>

#include <absl/status/statusor.h>
#include <grpcpp/alarm.h>

#include "client/cpp/replicas/course.h"
#include "client/cpp/rpc/attempt.h"
#include "client/cpp/rpc/call.h"
#include "client/cpp/rpc/call_queue.h"
#include "client/cpp/rpc/promise.h"
#include "client/cpp/rpc/reply_poller.h"

namespace solvent::internal {

template <typename Request, typename Response>
absl::Status CallUnary(Course& course, BlockingMethod<Request, Response> method,
                       const Request& request, Response& response) {
  return course.Follow([&] {
    return AttemptUnary(course.connection(), method, course.call(), request,
                        response);
  });
}

// The same for a job, which may be one of many small ones in a row.
template <typename Request, typename Response>
absl::Status CallJob(Course& course, ReplyPoller& poller,
                     BlockingMethod<Request, Response> blocking,
                     AsyncMethod<Request, Response> async,
                     const Request& request, Response& response) {
  return course.Follow([&] {
    return poller.Attempt(course.connection(), blocking, async, course.call(),
                          request, response);
  });
}

// A job that takes its course's turns on a queue, with a pause before each.
//
// `decode(response, replica)` makes the result, on the queue's thread. If it
// has `TakeOver(error, call, promise)` and that returns true, it has taken the
// promise of a job that failed.
template <typename Result, typename Request, typename Response, typename Decode>
class PendingUnary final : public CallQueue::Pending {
 public:
  PendingUnary(Fleet& fleet, std::deque<CallQueue>& queues,
               AsyncMethod<Request, Response> method, Call call,
               Request request, Decode decode)
      : method_(method),
        call_(std::move(call)),
        request_(std::move(request)),
        decode_(std::move(decode)),
        course_(std::in_place, fleet, RpcKind::kJob, call_),
        calls_(queues[course_->connection().index]),
        on_closing_(calls_.closing(), RequestStop{promise_.cancel()}) {
    call_.stop = promise_.cancel().get_token();
  }

  Future<Result> GetFuture() { return promise_.GetFuture(); }

  // That of its first connection. It stays there if it moves.
  CallQueue& calls() const { return calls_; }

  void Start(grpc::CompletionQueue& queue) override {
    attempt_.emplace(course_->connection(), call_);
    attempt_->Start(method_, request_, queue, tag());
  }

  bool Proceed(grpc::CompletionQueue& queue, bool ok) override {
    if (pause_ != nullptr) {
      pause_.reset();
      if (call_.stop.stop_requested()) return End(call_.Check());
      TakeTurn(queue);
      return false;
    }
    if (asking_ != nullptr) {
      turn_ = course_->AfterAnswer(asking_->Outcome(ok), asking_->response);
      asking_.reset();
    } else if (absl::Status status = attempt_->Outcome(ok); status.ok()) {
      return End((*decode_)(attempt_->response, *course_->replica()));
    } else {
      turn_ = course_->AfterFailure(std::move(status));
    }
    if (turn_.kind == Course::Turn::kEnd) return Fail(turn_.error);
    pause_ = std::make_unique<Pause>(queue, turn_.when, tag(), call_.stop);
    return false;
  }

 private:
  // Puts the tag on the queue at a given time, or sooner if the call stops.
  struct Pause {
    struct Cancel {
      void operator()() const { alarm->Cancel(); }
      grpc::Alarm* alarm;
    };

    Pause(grpc::CompletionQueue& queue, absl::Time end, void* tag,
          const std::stop_token& stop)
        : alarm(&queue, absl::ToChronoTime(end), tag),
          on_stop(stop, Cancel{&alarm}) {}

    grpc::Alarm alarm;
    std::stop_callback<Cancel> on_stop;
  };

  void* tag() { return static_cast<CallQueue::Pending*>(this); }

  void TakeTurn(grpc::CompletionQueue& queue) {
    if (turn_.kind == Course::Turn::kSend) {
      course_->Resume();
      Start(queue);
      return;
    }
    Inquiry& inquiry = course_->inquiry();
    asking_ = std::make_unique<AsyncAttempt<v1::DescribeResponse>>(
        inquiry.Redial(), inquiry.call());
    asking_->Start(&Stub::AsyncDescribe, v1::DescribeRequest(), queue, tag());
  }

  bool Fail(const absl::Status& error) {
    if constexpr (requires { &Decode::TakeOver; }) {
      if (decode_->TakeOver(error, call_, promise_)) return true;
    }
    return End(error);
  }

  bool End(absl::StatusOr<Result> result) {
    // By the time the caller wakes, its arrays and the connection are free.
    decode_.reset();
    attempt_.reset();
    course_.reset();
    promise_.Set(std::move(result));
    return true;
  }

  const AsyncMethod<Request, Response> method_;
  Call call_;
  const Request request_;
  std::optional<Decode> decode_;
  Promise<Result> promise_;
  std::optional<Course> course_;
  CallQueue& calls_;
  Course::Turn turn_;  // The next, during a pause.
  std::optional<AsyncAttempt<Response>> attempt_;
  std::unique_ptr<AsyncAttempt<v1::DescribeResponse>> asking_;
  std::unique_ptr<Pause> pause_;
  std::stop_callback<RequestStop> on_closing_;
};

// `queues` has one for each of a replica's connections.
template <typename Request, typename Response, typename Decode>
auto StartUnary(Fleet& fleet, std::deque<CallQueue>& queues,
                AsyncMethod<Request, Response> method, Call call,
                Request request, Decode decode) {
  using Result =
      typename std::invoke_result_t<Decode&, Response&, Replica&>::value_type;
  auto pending =
      std::make_unique<PendingUnary<Result, Request, Response, Decode>>(
          fleet, queues, method, std::move(call), std::move(request),
          std::move(decode));
  Future<Result> future = pending->GetFuture();
  CallQueue& calls = pending->calls();
  calls.Start(std::move(pending));
  return future;
}

}  // namespace solvent::internal

#endif  // SOLVENT_CLIENT_CPP_REPLICAS_UNARY_H_
