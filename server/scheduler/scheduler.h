// Decides which job runs where and when.
//
// A pure state machine: events and the time go in, decisions come out. It has
// no threads, clock or I/O, and sees sizes, never data. Not thread-safe.
//
//   Admit     Enqueue    Decide     Finish    Release
//   ---> staging ---> waiting ---> running ---> ended --->
//           |            |                        ^
//           +------------+-- Cancel, or expiry ---+

#ifndef SOLVENT_SERVER_SCHEDULER_SCHEDULER_H_
#define SOLVENT_SERVER_SCHEDULER_SCHEDULER_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

#include <absl/status/status.h>

namespace solvent::server {

using JobId = uint64_t;
using TimePoint = std::chrono::steady_clock::time_point;

// All that the scheduler knows of a job.
struct Ticket {
  JobId id = 0;
  int64_t host_bytes = 0;    // Held from Admit to Release.
  int64_t device_bytes = 0;  // Held while it runs.
  double cost_seconds = 0;   // An estimate, to balance the devices.
  TimePoint deadline = TimePoint::max();
};

struct DeviceCapacity {
  int64_t bytes = 0;
  int slots = 1;  // How many jobs it runs at once.
};

struct DeviceLoad {
  int64_t reserved_bytes = 0;
  int running_jobs = 0;
};

struct QueueLimits {
  int64_t jobs = 0;   // Staging or waiting.
  int64_t bytes = 0;  // Host bytes of every job not yet released.
};

struct Decisions {
  struct Start {
    JobId job;
    int device;  // An index into the constructor's `devices`.
  };
  std::vector<Start> starts;
  std::vector<JobId> expired;
};

class Scheduler {
 public:
  Scheduler(std::vector<DeviceCapacity> devices, QueueLimits limits);

  // Reserves a place in the queue and the job's host bytes, or nothing.
  // RESOURCE_EXHAUSTED if it can never fit; UNAVAILABLE if it cannot for now.
  absl::Status Admit(const Ticket& ticket);

  // The job's inputs have arrived: it may start.
  void Enqueue(JobId job);

  // Ends a job that is staging or waiting. False, and no change, for any other.
  bool Cancel(JobId job);

  // A running job has left its device.
  void Finish(JobId job);

  // Forgets an ended job and frees its host bytes.
  void Release(JobId job);

  // Expires and starts what it can. Call it after Enqueue, Cancel and Finish,
  // and at NextDeadline.
  Decisions Decide(TimePoint now);

  // The earliest deadline of a waiting job, if any has one.
  std::optional<TimePoint> NextDeadline() const;

  int64_t queued_jobs() const;
  int64_t queued_bytes() const;
  DeviceLoad load(int device) const;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_SCHEDULER_SCHEDULER_H_
