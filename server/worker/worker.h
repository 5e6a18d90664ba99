#ifndef SOLVENT_SERVER_WORKER_WORKER_H_
#define SOLVENT_SERVER_WORKER_WORKER_H_

#include <atomic>
#include <condition_variable>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <variant>
#include <vector>

#include <absl/status/statusor.h>

#include "server/device/device.h"
#include "server/job/job.h"
#include "server/worker/busy_clock.h"
#include "server/worker/lane.h"
#include "server/worker/mover.h"

namespace solvent::server {

// The pinned thread that owns one device. The device is a local of that thread,
// so no other can reach it. The methods here are thread-safe.
class Worker {
 public:
  // Called on the worker's thread, which is then done with the jobs.
  using OnFinished = std::function<void(std::vector<Outcome>)>;

  struct Staging {
    kernels::HostSpan pool;  // All of it.
    kernels::HostSpan own;   // The part in which this worker coalesces jobs.
  };

  struct FreeArray {
    ArrayId id;
  };
  using Order = std::variant<Launch, Transfer, FreeArray>;

  // Returns once the device is open, or has failed to open.
  static absl::StatusOr<std::unique_ptr<Worker>> Start(DeviceSpec spec,
                                                       Staging staging,
                                                       OnFinished on_finished);

  // Finishes the work it has, closes the device, and joins the thread.
  ~Worker();

  // Orders are begun in turn, so memory that one frees is there for the next.
  // At most info().streams launches may be unfinished at a time.
  void Send(Order order);

  const std::string& name() const { return spec_.name; }
  const std::vector<int>& cores() const { return spec_.cores; }
  const DeviceInfo& info() const { return info_; }
  double busy_seconds() const { return busy_.seconds(); }
  // The most staging, all together, of the jobs in one shared launch.
  int64_t launch_bytes() const;

 private:
  struct Shop;

  Worker(DeviceSpec spec, Staging staging, OnFinished on_finished)
      : spec_(std::move(spec)),
        staging_(staging),
        on_finished_(std::move(on_finished)) {}

  void Main(std::promise<absl::Status> opened);
  void Serve(Device& device);
  // Returns whether there were any.
  bool TakeOrders(Shop& shop);
  void Begin(Launch launch, Shop& shop);
  // Returns false when the worker is to stop.
  bool Pause(bool work_in_flight, Clock::duration quiet_for);

  const DeviceSpec spec_;
  const Staging staging_;
  const OnFinished on_finished_;
  DeviceInfo info_;  // Constant once Start returns.
  BusyClock busy_;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<Order> inbox_;
  std::atomic<bool> has_mail_ = false;  // Lets the thread poll with no lock.
  bool stopping_ = false;

  std::thread thread_;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_WORKER_WORKER_H_
