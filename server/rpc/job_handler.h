#ifndef SOLVENT_SERVER_RPC_JOB_HANDLER_H_
#define SOLVENT_SERVER_RPC_JOB_HANDLER_H_

#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>

#include <absl/status/status.h>

#include "server/rpc/backend.h"
#include "server/rpc/call.h"
#include "solvent/v1/service.pb.h"

namespace solvent::server {

// Takes a job from its request to its reply. Thread-safe.
class JobHandler {
 public:
  // Puts a job's results into its call's own response.
  using Respond = std::function<void(v1::RunResponse)>;

  explicit JobHandler(const Backend& backend) : backend_(backend) {}

  // Finishes `call`, now or later.
  void Handle(std::shared_ptr<Call> call, v1::RunRequest request,
              Respond respond);

  // Waits until every call has been answered. False if `deadline` came first.
  bool WaitUntilAnswered(Clock::time_point deadline);

 private:
  struct Exchange;

  absl::Status Stage(Exchange& exchange, v1::RunRequest request);
  void Answer(Exchange& exchange, const absl::Status& status);

  const Backend& backend_;

  std::mutex mutex_;
  std::condition_variable answered_;
  int unanswered_ = 0;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_RPC_JOB_HANDLER_H_
