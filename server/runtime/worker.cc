#include "server/runtime/worker.h"

#include <pthread.h>

#include <algorithm>
#include <optional>
#include <utility>

#include <absl/memory/memory.h>

#include "kernels/core/errors.h"
#include "server/device/cores.h"
#include "server/runtime/lane.h"
#include "server/runtime/spin.h"

namespace solvent::server {
namespace {

// Asleep with work in flight, it looks again after a tenth of the time so far.
constexpr std::chrono::milliseconds kLongestNap(1);

}  // namespace

absl::StatusOr<std::unique_ptr<Worker>> Worker::Start(DeviceSpec spec,
                                                      kernels::HostSpan staging,
                                                      OnFinished on_finished) {
  auto worker =
      absl::WrapUnique(new Worker(std::move(spec), std::move(on_finished)));
  std::promise<absl::Status> opened;
  std::future<absl::Status> status = opened.get_future();
  worker->thread_ =
      std::thread(&Worker::Main, worker.get(), staging, std::move(opened));
  SOLVENT_RETURN_IF_ERROR(kernels::Within(worker->name(), status.get()));
  return worker;
}

Worker::~Worker() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

void Worker::Assign(Job& job) {
  {
    const std::lock_guard lock(mutex_);
    inbox_.push_back(&job);
    has_mail_ = true;
  }
  wake_.notify_one();
}

void Worker::Main(kernels::HostSpan staging,
                  std::promise<absl::Status> opened) {
  if (const absl::Status pinned = PinThisThread(spec_.cores); !pinned.ok()) {
    opened.set_value(pinned);
    return;
  }
  const absl::StatusOr<std::unique_ptr<Device>> device = spec_.open(staging);
  // Only now, or the driver's own threads would inherit the name. It is for
  // tools such as top, so a failure does not matter.
  pthread_setname_np(pthread_self(), spec_.name.substr(0, 15).c_str());
  if (device.ok()) info_ = (*device)->info();
  opened.set_value(device.status());
  if (device.ok()) Serve(**device);
}

void Worker::Serve(Device& device) {
  std::vector<std::optional<Lane>> lanes(info_.streams);
  Clock::time_point last_event = Clock::now();
  while (true) {
    bool progressed = false;
    bool in_flight = false;
    for (int i = 0; i < info_.streams; ++i) {
      std::optional<Lane>& lane = lanes[i];
      if (!lane) {
        Job* job = TakeJob();
        if (job == nullptr) continue;
        job->report.device = name();
        job->report.queue_seconds =
            SecondsBetween(job->submitted, Clock::now());
        lane.emplace(*job, info_, device.stream(i), busy_);
      }
      in_flight = true;
      progressed |= lane->Advance();
      if (lane->outcome()) {
        Job& job = lane->job();
        absl::Status status = *lane->outcome();
        lane.reset();  // Frees the memory before the scheduler promises it
                       // again.
        on_finished_(job, std::move(status));
      }
    }
    if (progressed) {
      last_event = Clock::now();
    } else if (!Pause(in_flight, Clock::now() - last_event)) {
      return;
    }
  }
}

Job* Worker::TakeJob() {
  if (!has_mail_) return nullptr;
  // Assign may still hold the lock, and blocking on it would mean sleeping.
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return nullptr;
  Job* job = inbox_.front();
  inbox_.pop_front();
  has_mail_ = !inbox_.empty();
  return job;
}

bool Worker::Pause(bool jobs_in_flight, Clock::duration quiet_for) {
  if (quiet_for < kSpinTime && spec_.cores.size() >= kCoresToSpin) {
    std::this_thread::yield();
    return true;
  }
  std::unique_lock lock(mutex_);
  if (jobs_in_flight) {
    wake_.wait_for(lock, std::min<Clock::duration>(quiet_for / 10, kLongestNap),
                   [&] { return !inbox_.empty(); });
    return true;
  }
  wake_.wait(lock, [&] { return !inbox_.empty() || stopping_; });
  return !inbox_.empty();
}

}  // namespace solvent::server
