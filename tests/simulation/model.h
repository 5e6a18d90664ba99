// The scheduler's promises, checked from the outside.

#ifndef SOLVENT_TESTS_SIMULATION_MODEL_H_
#define SOLVENT_TESTS_SIMULATION_MODEL_H_

#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include <absl/status/status.h>

#include "server/scheduler/scheduler.h"

namespace solvent::server {

// Is told every event and the scheduler's answer, keeps accounts of its own in
// the plainest way, and fails the running test at any broken promise. It does
// not say which device a job should get, so it outlives changes of preference.
class Model {
 public:
  Model(std::vector<DeviceCapacity> devices, QueueLimits limits)
      : devices_(std::move(devices)), limits_(limits) {}

  void OnAdmit(const Ticket& ticket, const absl::Status& answer);
  void OnEnqueue(JobId job);
  void OnCancel(JobId job, bool answer);
  void OnFinish(JobId job);
  void OnRelease(JobId job);
  void OnDecide(TimePoint now, const Decisions& answer);

  // Expects the figures that `scheduler` reports to be the model's.
  void ExpectSameAccounts(const Scheduler& scheduler) const;

  bool IsStaging(JobId job) const { return staging_.contains(job); }
  bool IsEmpty() const { return tickets_.empty(); }

 private:
  absl::StatusCode AnswerTo(const Ticket& ticket) const;
  void OnStart(TimePoint now, const Decisions::Start& start);

  // Expects every device on which a waiting job could start to be held for an
  // older job.
  void ExpectNoNeedlessWait() const;

  DeviceLoad LoadOf(int device) const;
  bool HasRoom(int device, JobId job) const;
  int64_t HostBytes() const;
  int64_t QueuedJobs() const;

  std::vector<DeviceCapacity> devices_;
  QueueLimits limits_;

  // Each job here is in exactly one of the four collections below.
  std::map<JobId, Ticket> tickets_;
  std::set<JobId> staging_;
  std::vector<JobId> waiting_;    // Oldest first.
  std::map<JobId, int> running_;  // With its device.
  std::set<JobId> ended_;
};

}  // namespace solvent::server

#endif  // SOLVENT_TESTS_SIMULATION_MODEL_H_
