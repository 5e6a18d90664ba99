#ifndef SOLVENT_SERVER_JOB_JOB_H_
#define SOLVENT_SERVER_JOB_JOB_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

#include <absl/status/status.h>

#include "kernels/core/span.h"
#include "server/job/plan.h"

namespace solvent::server {

using Clock = std::chrono::steady_clock;

inline double SecondsBetween(Clock::time_point start, Clock::time_point end) {
  return std::chrono::duration<double>(end - start).count();
}

struct JobReport {
  std::string device;  // Empty until the job starts.
  double queue_seconds = 0;
  double transfer_seconds = 0;
  double compute_seconds = 0;
};

// An admitted job. One party has it at a time: the caller until Submit, then
// the runtime, then a worker, and the caller again from `done` on. Only
// `cancelled` is shared.
struct Job {
  // The host memory of an input or a returned value.
  kernels::HostSpan Staged(ValueId id) const {
    const PlannedValue& value = plan.values()[id];
    return {staging.data + *value.staging_offset, value.spec.bytes()};
  }

  uint64_t id = 0;
  JobPlan plan;
  kernels::HostSpan staging;
  Clock::time_point deadline = Clock::time_point::max();
  Clock::time_point submitted;
  JobReport report;
  std::function<void(absl::Status)> done;
  std::atomic<bool> cancelled = false;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_JOB_JOB_H_
