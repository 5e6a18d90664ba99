#ifndef SOLVENT_SERVER_RUNTIME_RUNTIME_H_
#define SOLVENT_SERVER_RUNTIME_RUNTIME_H_

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <unordered_map>
#include <vector>

#include <absl/status/statusor.h>

#include "server/device/device.h"
#include "server/job/job.h"
#include "server/runtime/host_pool.h"
#include "server/runtime/load.h"
#include "server/runtime/worker.h"
#include "server/scheduler/scheduler.h"

namespace solvent::server {

// Dropping it frees the job's staging. Do not drop it between Submit and
// `done`.
using AdmittedJob = std::unique_ptr<Job, std::function<void(Job*)>>;

// Gives the scheduler its clock, its lock and its workers, and carries out its
// decisions. Thread-safe; no method waits for a device.
class Runtime {
 public:
  // Opens the devices in order.
  static absl::StatusOr<std::unique_ptr<Runtime>> Start(
      std::vector<DeviceSpec> devices, QueueLimits limits);

  // Every AdmittedJob must be gone. Closes the devices in reverse.
  ~Runtime();

  // Reserves a place in the queue and the job's staging, for the caller to
  // fill.
  absl::StatusOr<AdmittedJob> Admit(JobPlan plan, Clock::time_point deadline);

  // Queues the job. `done` is called exactly once, on any thread and perhaps
  // before this returns, with no lock held. It must not block.
  void Submit(Job& job, std::function<void(absl::Status)> done);

  // Ends a submitted job: at once if it waits, or else before its next slice.
  // Harmless if the job is over, or gone.
  void Cancel(JobId id);

  // Makes Admit refuse from now on.
  void StopAdmitting();

  RuntimeLoad Load() const;

 private:
  struct Ending {
    std::function<void(absl::Status)> done;
    absl::Status status;
  };

  Runtime() = default;

  Ticket TicketFor(const JobPlan& plan, Clock::time_point deadline) const;
  void Finish(int device, Job& job, absl::Status status);
  void Release(Job* job);
  void ExpireJobs();
  // Carries out the scheduler's decisions, unlocks, and tells the callers of
  // the jobs that ended, `ended` among them.
  void Dispatch(std::unique_lock<std::mutex> lock,
                std::optional<Ending> ended = {});

  mutable std::mutex mutex_;
  std::unique_ptr<HostPool> staging_;
  std::optional<Scheduler> scheduler_;
  std::unordered_map<JobId, Job*> jobs_;  // From Admit to Release.
  std::vector<int64_t> finished_jobs_;
  JobId last_id_ = 0;
  bool admitting_ = true;
  bool stopping_ = false;

  std::condition_variable timer_wake_;
  Clock::time_point timer_due_ = Clock::time_point::max();
  std::thread timer_;

  std::vector<std::unique_ptr<Worker>> workers_;  // Constant after Start.
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_RUNTIME_RUNTIME_H_
