#ifndef SOLVENT_SERVER_RUNTIME_RUNTIME_H_
#define SOLVENT_SERVER_RUNTIME_RUNTIME_H_

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

#include <absl/container/inlined_vector.h>
#include <absl/status/statusor.h>

#include "server/device/device.h"
#include "server/job/job.h"
#include "server/runtime/admission.h"
#include "server/runtime/host_pool.h"
#include "server/runtime/load.h"
#include "server/scheduler/scheduler.h"
#include "server/worker/worker.h"

namespace solvent::server {

struct RuntimeLimits {
  QueueLimits queue;
  double resident_share = 0;  // Of each device's memory.
};

// Dropping it frees all that the job holds. Do not drop it while a `done`, or a
// transfer on its memory, is still to come.
using AdmittedJob = std::unique_ptr<Job, std::function<void(Job*)>>;

// Staging memory, returned when this is dropped.
using StagingLoan =
    std::unique_ptr<kernels::HostSpan, std::function<void(kernels::HostSpan*)>>;

// Gives the scheduler its clock, its lock and its workers, and carries out its
// decisions. Thread-safe; no method waits for a device.
class Runtime {
 public:
  // Called exactly once, on any thread and perhaps before the method that took
  // it returns, with no lock held. It must not block.
  using Done = std::function<void(absl::Status)>;

  // Opens the devices in order.
  static absl::StatusOr<std::unique_ptr<Runtime>> Start(
      std::vector<DeviceSpec> devices, const RuntimeLimits& limits);

  // Every job, loan and resident array must be gone. Closes the devices in
  // reverse.
  ~Runtime();

  // Reserves, at once or not at all, a place in the queue, the job's staging
  // for the caller to fill, and the resident share for what it keeps.
  absl::StatusOr<AdmittedJob> Admit(JobPlan plan, const JobTerms& terms);

  // Waits for the device memory of a job that relays. The caller then fills it
  // and submits the job.
  void Bind(Job& job, Done done);

  // Queues the job's computation.
  void Submit(Job& job, Done done);

  // Ends a job: at once if it waits, or else before it would next wait or start
  // a slice. Harmless if the job is over, or gone.
  void Cancel(JobId id);

  // A ring's worth of staging, or less if `bytes` are all that will pass.
  absl::StatusOr<StagingLoan> LendRing(int64_t bytes, ClientId client);
  void Move(Transfer transfer);

  // Makes Admit refuse from now on.
  void StopAdmitting();

  RuntimeLoad Load() const;
  const std::string& DeviceName(int device) const {
    return workers_[device]->name();
  }

 private:
  // A job, from Admit to Release. One that relays has a second ticket, for its
  // computation, whose id follows the job's own.
  struct Entry {
    Job* job = nullptr;
    Done done;  // Set from Bind or Submit until it is called.
    bool bound = false;
    Ticket computation;  // Its id is 0 unless the scheduler knows it.
  };

  struct Ending {
    Done done;
    absl::Status status;
  };
  using Endings = absl::InlinedVector<Ending, 1>;

  Runtime() = default;

  // These need the lock.
  Entry& EntryOf(JobId ticket) { return jobs_.at(ticket & ~JobId{1}); }
  JobId NewId() { return last_id_ += 2; }
  absl::StatusOr<kernels::HostSpan> Reserve(const Ticket& ticket);
  void MakeKeptArrays(Job& job);
  void Start(const Decisions::Start& start, Endings& endings);

  void Enqueue(Job& job, bool for_memory, Done done);
  void Finish(int device, std::vector<Outcome> outcomes);
  void Release(Job* job);
  void FreeResident(const StoredArray& array);
  void ExpireJobs();
  // Carries out the scheduler's decisions, unlocks, and tells the callers of
  // the jobs that ended, `endings` among them.
  void Dispatch(std::unique_lock<std::mutex> lock, Endings endings = {});

  mutable std::mutex mutex_;
  std::unique_ptr<HostPool> staging_;
  std::optional<Scheduler> scheduler_;
  std::unordered_map<JobId, Entry> jobs_;
  std::vector<int64_t> finished_jobs_;
  JobId last_id_ = 0;
  ArrayId next_array_ = 1;
  bool admitting_ = true;
  bool stopping_ = false;

  std::condition_variable timer_wake_;
  Clock::time_point timer_due_ = Clock::time_point::max();
  std::thread timer_;

  // Constant after Start.
  Pool pool_;
  std::vector<std::unique_ptr<Worker>> workers_;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_RUNTIME_RUNTIME_H_
