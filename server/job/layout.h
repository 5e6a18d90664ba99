// Where a plan's arrays lie, on the host and on the device, and the memory that
// takes. Pure.

#ifndef SOLVENT_SERVER_JOB_LAYOUT_H_
#define SOLVENT_SERVER_JOB_LAYOUT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kernels/core/operation.h"
#include "server/job/plan.h"

namespace solvent::server {

// Whose device memory a value has.
enum class Storage {
  kTransient,  // The computation's.
  kResident,   // That of a resident array on the job's device.
  kKept,       // That of a new resident array.
  kRelayed,    // The job's, from before its computation until after it.
};

struct Placement {
  Storage storage = Storage::kTransient;
  // Set if it lies whole in the job's staging. Any other value that travels,
  // or that comes from another device, passes through the job's ring.
  std::optional<int64_t> staging_offset;
  // Set if its device memory goes as soon as that step is over.
  std::optional<int> freed_after;
};

struct StagingRules {
  // Chunked arrays are staged whole if the job then needs no more than this.
  int64_t whole_bytes = 0;
  int64_t ring_bytes = 0;
};

struct JobLayout {
  // A job that relays gets its device memory first, then fills it through the
  // ring. Any other has all its inputs at hand, and waits for a device last.
  bool relays() const { return ring_bytes > 0; }

  std::vector<Placement> places;  // By ValueId.
  int64_t staging_bytes = 0;      // The ring, which comes last, included.
  int64_t ring_bytes = 0;
  int64_t kept_bytes = 0;  // As they count against the resident share.
};

// The device that holds most bytes of the plan's resident inputs, if it has
// any.
std::optional<int> HomeOfInputs(const JobPlan& plan);

// `device` may be unknown only if the plan has no resident inputs.
JobLayout LayOut(const JobPlan& plan, std::optional<int> device,
                 const StagingRules& rules);

struct JobNeeds {
  int64_t device_bytes = 0;  // At the peak: scratch too, but nothing resident.
  double seconds = 0;
};

JobNeeds NeedsOn(kernels::DeviceKind kind, const JobPlan& plan,
                 const JobLayout& layout);

// Jobs with the same group can share a launch. Empty if this one cannot.
std::string LaunchGroup(const JobPlan& plan, const JobLayout& layout);

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_JOB_LAYOUT_H_
