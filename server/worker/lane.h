#ifndef SOLVENT_SERVER_WORKER_LANE_H_
#define SOLVENT_SERVER_WORKER_LANE_H_

#include <memory>
#include <optional>
#include <vector>

#include <absl/status/status.h>

#include "kernels/core/span.h"
#include "server/device/device.h"
#include "server/job/job.h"
#include "server/worker/array_store.h"
#include "server/worker/busy_clock.h"
#include "server/worker/execution.h"

namespace solvent::server {

// The jobs that share a slot: one, or several of a LaunchGroup.
using Launch = std::vector<Job*>;

struct Outcome {
  Job* job;
  absl::Status status;
};

// Sees launches through on a stream, one at a time: times their slices, and
// stops between them if the job is cancelled or late. For the worker's thread.
class Lane {
 public:
  // `staging` is the lane's own, for coalescing jobs in.
  Lane(const DeviceInfo& device, Stream& stream, kernels::HostSpan staging,
       ArrayStore& store, BusyClock& busy)
      : device_(device),
        stream_(stream),
        staging_(staging),
        store_(store),
        busy_(busy) {}

  bool idle() const { return launch_.empty(); }
  void Start(Launch launch);

  // Starts a slice if none is in flight, and ends it if it has run. Returns
  // whether anything happened.
  bool Advance();

  // Whether the launch is over. The device has then let go of its memory.
  bool over() const { return !idle() && !execution_; }
  // Once it is over. Leaves the lane idle.
  std::vector<Outcome> TakeOutcomes();

 private:
  struct Slice {
    bool computes;
    Clock::time_point start;
  };

  Job& job() const { return coalesced_ ? *coalesced_ : *launch_.front(); }
  absl::Status StartSlice();
  void EndSlice();

  const DeviceInfo& device_;
  Stream& stream_;
  const kernels::HostSpan staging_;
  ArrayStore& store_;
  BusyClock& busy_;

  Launch launch_;
  std::unique_ptr<Job> coalesced_;  // What runs, if the launch has several.
  std::optional<Execution> execution_;
  std::optional<Slice> in_flight_;
  absl::Status status_;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_WORKER_LANE_H_
