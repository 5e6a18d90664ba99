// Decides which job runs where and when.
//
// A pure state machine: events and the time go in, decisions come out. It has
// no threads, clock or I/O, and sees sizes, never data. Not thread-safe.
//
//   Admit     Enqueue    Decide     Finish    Release
//   ---> staging ---> waiting ---> running ---> ended --->
//           |            |                        ^
//           |            +--- Cancel, or expiry --+
//           +---------------- Cancel -------------+
//
// Any other event is a bug in the caller, and aborts the process.
//
// Jobs are served in the order of Enqueue, and get a device only as they start:
// the least busy one with a free slot and room. A job that fits nowhere yet
// holds one device, which then drains for it while younger jobs pass on the
// others. So a large job neither starves nor stops the whole line.

#ifndef SOLVENT_SERVER_SCHEDULER_SCHEDULER_H_
#define SOLVENT_SERVER_SCHEDULER_SCHEDULER_H_

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include <absl/status/status.h>

#include "server/scheduler/device_ledger.h"
#include "server/scheduler/types.h"
#include "server/scheduler/waiting_line.h"

namespace solvent::server {

class Scheduler {
 public:
  Scheduler(const std::vector<DeviceCapacity>& devices, QueueLimits limits);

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

  int64_t queued_jobs() const { return queued_jobs_; }
  int64_t queued_bytes() const { return queued_bytes_; }
  DeviceLoad load(int device) const;

 private:
  enum class State { kStaging, kWaiting, kRunning, kEnded };

  struct Entry {
    Ticket ticket;
    State state = State::kStaging;
    Turn turn = 0;   // While waiting.
    int device = 0;  // While running.
  };

  // The job's entry. Aborts, naming `event`, unless the job is in `state`.
  Entry& EntryIn(State state, JobId job, const char* event);

  absl::Status CheckRoomFor(const Ticket& ticket) const;
  std::vector<JobId> ExpireOverdue(TimePoint now);
  std::vector<Decisions::Start> StartWhatFits();

  // Moves a staging or waiting job on to `next`.
  void LeaveQueue(Entry& entry, State next);

  QueueLimits limits_;
  DeviceLedger devices_;
  WaitingLine line_;
  std::unordered_map<JobId, Entry> entries_;
  int64_t queued_jobs_ = 0;
  int64_t queued_bytes_ = 0;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_SCHEDULER_SCHEDULER_H_
