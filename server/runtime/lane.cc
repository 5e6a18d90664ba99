#include "server/runtime/lane.h"

#include "kernels/core/errors.h"

namespace solvent::server {

using kernels::Error;
using kernels::Reason;

bool Lane::Advance() {
  const bool starts = !in_flight_;
  absl::Status status = starts ? StartSlice() : absl::OkStatus();
  if (status.ok()) {
    const absl::StatusOr<bool> idle = stream_.Idle();
    if (idle.ok() && !*idle) return starts;
    status = idle.status();
  }
  // Part of a failed slice may be running, on memory that is about to go.
  if (!status.ok()) status.Update(stream_.WaitUntilIdle());

  if (in_flight_) EndSlice();
  if (!status.ok() || execution_.phase() == Execution::Phase::kDone) {
    outcome_ = status;
  }
  return true;
}

absl::Status Lane::StartSlice() {
  const Clock::time_point now = Clock::now();
  if (now >= job_.deadline) {
    return Error(Reason::kDeadlineExceeded,
                 "the deadline passed while the job ran");
  }
  if (job_.cancelled) {
    return Error(Reason::kCancelled, "the job was cancelled while it ran");
  }
  in_flight_ = {execution_.phase() == Execution::Phase::kCompute, now};
  if (in_flight_->computes) busy_.Start(job_.report.compute_seconds, now);
  return execution_.EnqueueSlice();
}

void Lane::EndSlice() {
  const Clock::time_point now = Clock::now();
  if (in_flight_->computes) {
    busy_.Stop(job_.report.compute_seconds, now);
  } else {
    job_.report.transfer_seconds += SecondsBetween(in_flight_->start, now);
  }
  in_flight_.reset();
}

}  // namespace solvent::server
