#ifndef SOLVENT_SERVER_RUNTIME_WORKER_H_
#define SOLVENT_SERVER_RUNTIME_WORKER_H_

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include <absl/status/statusor.h>

#include "server/device/device.h"
#include "server/job/job.h"
#include "server/runtime/busy_clock.h"

namespace solvent::server {

// The pinned thread that owns one device. The device is a local of that thread,
// so no other can reach it. The methods here are thread-safe.
class Worker {
 public:
  // Called on the worker's thread, which is then done with the job.
  using OnFinished = std::function<void(Job&, absl::Status)>;

  // Returns once the device is open, or has failed to open.
  static absl::StatusOr<std::unique_ptr<Worker>> Start(
      DeviceSpec spec, kernels::HostSpan staging, OnFinished on_finished);

  // Finishes the jobs it has, closes the device, and joins the thread.
  ~Worker();

  // At most info().streams jobs may be unfinished at a time.
  void Assign(Job& job);

  const std::string& name() const { return spec_.name; }
  const std::vector<int>& cores() const { return spec_.cores; }
  const DeviceInfo& info() const { return info_; }
  double busy_seconds() const { return busy_.seconds(); }

 private:
  Worker(DeviceSpec spec, OnFinished on_finished)
      : spec_(std::move(spec)), on_finished_(std::move(on_finished)) {}

  void Main(kernels::HostSpan staging, std::promise<absl::Status> opened);
  void Serve(Device& device);
  Job* TakeJob();
  // Returns false when the worker is to stop.
  bool Pause(bool jobs_in_flight, Clock::duration quiet_for);

  const DeviceSpec spec_;
  const OnFinished on_finished_;
  DeviceInfo info_;  // Constant once Start returns.
  BusyClock busy_;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Job*> inbox_;
  std::atomic<bool> has_mail_ = false;  // Lets the thread poll with no lock.
  bool stopping_ = false;

  std::thread thread_;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_RUNTIME_WORKER_H_
