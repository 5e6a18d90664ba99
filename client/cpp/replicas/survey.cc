#include "client/cpp/replicas/survey.h"

#include <deque>
#include <memory>
#include <optional>
#include <stop_token>
#include <utility>

#include <absl/time/clock.h>
#include <grpcpp/completion_queue.h>

#include "client/cpp/errors.h"
#include "client/cpp/rpc/attempt.h"
#include "client/cpp/rpc/promise.h"

namespace solvent::internal {
namespace {

// The Describe of one replica. It is its own tag.
class Question {
 public:
  Question(Answer& answer, const Call& call, grpc::CompletionQueue& queue)
      : answer_(answer), replica_(*answer.replica), call_(call), queue_(queue) {
    Ask();
  }

  // Handles the tag. False if it has put it back.
  bool Proceed(Fleet& fleet, bool ok) {
    const absl::Status status = attempt_->Outcome(ok);
    if (status.ok()) {
      answer_.info = fleet.NoteAnswer(replica_, attempt_->response, known_);
      return true;
    }
    // The socket may have been one of an earlier run.
    if (IsBreak(status) && !std::exchange(has_broken_, true)) {
      Ask();
      return false;
    }
    answer_.info = status;
    if (absl::IsDeadlineExceeded(status)) {
      answer_.info = absl::DeadlineExceededError(replica_.endpoint.label() +
                                                 " did not answer in time");
    }
    if (!IsRefusal(status) && !call_.stop.stop_requested()) {
      fleet.NoteDown(replica_);
    }
    return true;
  }

  bool is_answered() const { return answer_.info.ok(); }

 private:
  void Ask() {
    known_ = replica_.run;
    attempt_.emplace(replica_.connections.first(), call_);
    attempt_->Start(&Stub::AsyncDescribe, v1::DescribeRequest(), queue_, this);
  }

  Answer& answer_;
  Replica& replica_;
  const Call& call_;
  grpc::CompletionQueue& queue_;
  RunId known_ = 0;
  bool has_broken_ = false;
  std::optional<AsyncAttempt<v1::DescribeResponse>> attempt_;
};

}  // namespace

std::vector<Answer> Survey(Fleet& fleet,
                           const std::vector<ReplicaPtr>& replicas,
                           const Call& call, absl::Duration grace) {
  std::stop_source enough;
  const std::stop_callback on_stop(call.stop, RequestStop{enough});
  const Call own = {.deadline = call.deadline, .stop = enough.get_token()};

  // A queue of its own, which nobody polls afterwards: a thread that did would
  // come between every blocking call and its reply.
  grpc::CompletionQueue queue;
  std::vector<Answer> answers(replicas.size());
  std::deque<Question> questions;
  for (size_t i = 0; i < replicas.size(); ++i) {
    answers[i].replica = replicas[i];
    questions.emplace_back(answers[i], own, queue);
  }

  absl::Time give_up = absl::InfiniteFuture();
  void* tag = nullptr;
  bool ok = false;
  for (size_t open = questions.size(); open > 0;) {
    if (queue.AsyncNext(&tag, &ok, absl::ToChronoTime(give_up)) !=
        grpc::CompletionQueue::GOT_EVENT) {
      enough.request_stop();
      give_up = absl::InfiniteFuture();
      continue;
    }
    auto& question = *static_cast<Question*>(tag);
    if (!question.Proceed(fleet, ok)) continue;
    --open;
    if (question.is_answered()) {
      give_up = std::min(give_up, absl::Now() + grace);
    }
  }
  queue.Shutdown();
  queue.Next(&tag, &ok);  // Sees the queue's end.

  std::vector<ReplicaPtr> answered;
  for (const Answer& answer : answers) {
    if (answer.info.ok()) answered.push_back(answer.replica);
  }
  fleet.NoteAliases(answered);
  return answers;
}

}  // namespace solvent::internal
