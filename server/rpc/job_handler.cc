#include "server/rpc/job_handler.h"

#include <string>
#include <utility>
#include <vector>

#include <spdlog/spdlog.h>

#include "kernels/core/errors.h"
#include "server/ops/array_codec.h"
#include "server/ops/request.h"

namespace solvent::server {
namespace {

// A small reply goes out from the worker's thread, which saves a wake-up.
// Encoding a larger one there would keep the worker from its other jobs.
constexpr int64_t kInlineReplyBytes = 64 << 10;

// A client cancels when its own deadline passes. That is a little before ours,
// since gRPC rounds a timeout up on the wire, by as much as a few percent.
absl::StatusCode CodeToCount(const absl::Status& status,
                             Clock::time_point arrival,
                             Clock::time_point deadline) {
  if (!absl::IsCancelled(status)) return status.code();
  const Clock::duration skew =
      std::chrono::milliseconds(20) + (deadline - arrival) / 20;
  return Clock::now() >= deadline - skew ? absl::StatusCode::kDeadlineExceeded
                                         : absl::StatusCode::kCancelled;
}

v1::RunResponse EncodeReply(Job& job, const std::vector<std::string>& names,
                            Encoding encoding) {
  const Clock::time_point start = Clock::now();
  v1::RunResponse reply;
  for (size_t i = 0; i < names.size(); ++i) {
    const ValueId value = job.plan.returned()[i];
    EncodeArray(job.plan.values()[value].spec, job.Staged(value), encoding,
                (*reply.mutable_outputs())[names[i]]);
  }
  job.report.transfer_seconds += SecondsBetween(start, Clock::now());

  v1::JobReport& report = *reply.mutable_report();
  report.set_device(job.report.device);
  report.set_queue_seconds(job.report.queue_seconds);
  report.set_transfer_seconds(job.report.transfer_seconds);
  report.set_compute_seconds(job.report.compute_seconds);
  return reply;
}

}  // namespace

// What is kept of a request until its reply.
struct JobHandler::Exchange {
  std::shared_ptr<Call> call;
  Respond respond;
  const char* op = nullptr;
  Clock::time_point arrival = Clock::now();
  std::vector<std::string> output_names;
  Encoding encoding = Encoding::kBytes;
  int64_t reply_bytes = 0;
  AdmittedJob job;
};

void JobHandler::Handle(std::shared_ptr<Call> call, v1::RunRequest request,
                        Respond respond) {
  {
    const std::lock_guard lock(mutex_);
    ++unanswered_;
  }
  const auto exchange = std::make_shared<Exchange>(
      Exchange{std::move(call), std::move(respond), OpLabel(request)});
  if (const absl::Status status = Stage(*exchange, std::move(request));
      !status.ok()) {
    Answer(*exchange, status);
    return;
  }

  Runtime& runtime = backend_.runtime;
  const JobId id = exchange->job->id;
  runtime.Submit(*exchange->job, [this, exchange](const absl::Status& status) {
    if (!status.ok() || exchange->reply_bytes <= kInlineReplyBytes) {
      Answer(*exchange, status);
    } else {
      exchange->call->Post(
          [this, exchange] { Answer(*exchange, absl::OkStatus()); });
    }
  });
  exchange->call->OnCancel([&runtime, id] { runtime.Cancel(id); });
}

bool JobHandler::WaitUntilAnswered(Clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  return answered_.wait_until(lock, deadline, [&] { return unanswered_ == 0; });
}

// Consumes the request, so that a waiting job holds only memory that is
// counted.
absl::Status JobHandler::Stage(Exchange& exchange, v1::RunRequest request) {
  SOLVENT_ASSIGN_OR_RETURN(PlannedRequest planned,
                           PlanRequest(request, backend_.max_message_bytes));
  SOLVENT_ASSIGN_OR_RETURN(exchange.job,
                           backend_.runtime.Admit(std::move(planned.plan),
                                                  exchange.call->deadline()));
  exchange.encoding = planned.reply_encoding;
  exchange.reply_bytes = planned.reply_bytes;
  for (std::string& name : *request.mutable_outputs()) {
    exchange.output_names.push_back(std::move(name));
  }

  Job& job = *exchange.job;
  const Clock::time_point start = Clock::now();
  for (size_t i = 0; i < planned.inputs.size(); ++i) {
    DecodeArray(*planned.inputs[i], job.Staged(job.plan.inputs()[i]));
  }
  job.report.transfer_seconds = SecondsBetween(start, Clock::now());
  return absl::OkStatus();
}

void JobHandler::Answer(Exchange& exchange, const absl::Status& status) {
  if (status.ok()) {
    exchange.respond(
        EncodeReply(*exchange.job, exchange.output_names, exchange.encoding));
  }
  const JobReport report = exchange.job ? exchange.job->report : JobReport();
  if (absl::IsInternal(status)) {
    spdlog::error("{}: {}", report.device, std::string(status.message()));
  }
  // Before the reply, so that a client which has it finds the books settled.
  exchange.job.reset();
  backend_.metrics.Record(
      exchange.op,
      CodeToCount(status, exchange.arrival, exchange.call->deadline()), report);

  exchange.call->Finish(status, [this] {
    const std::lock_guard lock(mutex_);
    if (--unanswered_ == 0) answered_.notify_all();
  });
}

}  // namespace solvent::server
