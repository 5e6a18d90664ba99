// What goes into the scheduler and what comes out.

#ifndef SOLVENT_SERVER_SCHEDULER_TYPES_H_
#define SOLVENT_SERVER_SCHEDULER_TYPES_H_

#include <chrono>
#include <cstdint>
#include <vector>

namespace solvent::server {

using JobId = uint64_t;
using TimePoint = std::chrono::steady_clock::time_point;

// All that the scheduler knows of a job.
struct Ticket {
  JobId id = 0;
  int64_t host_bytes = 0;    // Held from Admit to Release.
  int64_t device_bytes = 0;  // Held while it runs.
  double cost_seconds = 0;   // An estimate, to balance the devices.
  TimePoint deadline = TimePoint::max();  // It starts before this, or never.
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
    int device;  // An index into the scheduler's `devices`.

    bool operator==(const Start&) const = default;
  };
  std::vector<Start> starts;
  std::vector<JobId> expired;
};

// A job's place in the line of waiting jobs. A lower one is older.
using Turn = uint64_t;

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_SCHEDULER_TYPES_H_
