#ifndef SOLVENT_SERVER_RUNTIME_LANE_H_
#define SOLVENT_SERVER_RUNTIME_LANE_H_

#include <optional>

#include <absl/status/status.h>

#include "server/device/device.h"
#include "server/job/job.h"
#include "server/runtime/busy_clock.h"
#include "server/runtime/execution.h"

namespace solvent::server {

// Sees one job through on a stream: times its slices, and stops between them if
// it is cancelled or late. For the worker's thread.
class Lane {
 public:
  Lane(Job& job, const DeviceInfo& device, Stream& stream, BusyClock& busy)
      : job_(job),
        stream_(stream),
        busy_(busy),
        execution_(job, device, stream) {}

  // Starts a slice if none is in flight, and ends it if it has run. Returns
  // whether anything happened.
  bool Advance();

  // Set once the job is over. The device has then let go of its staging.
  const std::optional<absl::Status>& outcome() const { return outcome_; }
  Job& job() const { return job_; }

 private:
  struct Slice {
    bool computes;
    Clock::time_point start;
  };

  absl::Status StartSlice();
  void EndSlice();

  Job& job_;
  Stream& stream_;
  BusyClock& busy_;
  Execution execution_;
  std::optional<Slice> in_flight_;
  std::optional<absl::Status> outcome_;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_RUNTIME_LANE_H_
