#ifndef SOLVENT_SERVER_RUNTIME_EXECUTION_H_
#define SOLVENT_SERVER_RUNTIME_EXECUTION_H_

#include <cstdint>
#include <vector>

#include <absl/status/status.h>

#include "kernels/core/span.h"
#include "server/device/device.h"
#include "server/job/job.h"

namespace solvent::server {

// One job on one stream, as a series of slices: the copy in, ranges of each
// step's units, and the copy out. Owns the job's device memory. It never waits;
// the worker does that between slices.
class Execution {
 public:
  enum class Phase { kCopyIn, kCompute, kCopyOut, kDone };

  Execution(const Job& job, const DeviceInfo& device, Stream& stream);

  // What the next slice does.
  Phase phase() const { return phase_; }
  absl::Status EnqueueSlice();

 private:
  struct Memory {
    kernels::DeviceSpan span;
    DeviceBuffer buffer;  // Null if the span is borrowed or empty.
  };

  absl::Status CopyIn();
  absl::Status Compute();
  absl::Status CopyOut();
  absl::Status BeginStep();
  void EndStep();
  absl::Status Place(ValueId value);
  absl::Status Allocate(int64_t bytes, Memory& memory);
  std::vector<kernels::DeviceSpan> Spans(const std::vector<ValueId>& ids) const;

  const Job& job_;
  const kernels::DeviceKind kind_;
  const bool in_place_;
  Stream& stream_;

  Phase phase_;
  int step_ = 0;
  int64_t next_unit_ = 0;
  int64_t slice_units_ = 0;
  std::vector<Memory> values_;
  Memory scratch_;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_RUNTIME_EXECUTION_H_
