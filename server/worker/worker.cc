#include "server/worker/worker.h"

#include <pthread.h>

#include <algorithm>
#include <deque>
#include <utility>

#include <absl/memory/memory.h>

#include "kernels/core/errors.h"
#include "server/device/cores.h"
#include "server/worker/spin.h"

namespace solvent::server {
namespace {

// Asleep with work in flight, it looks again after a tenth of the time so far.
constexpr std::chrono::milliseconds kLongestNap(1);
// The urgent stream takes only launches as brief as the gaps between them, or a
// flood on it would starve the other streams.
constexpr double kBriefSeconds = 5e-5;

}  // namespace

// What the thread works with. It goes before the device does.
struct Worker::Shop {
  explicit Shop(Device& device)
      : store(device.transfer_stream()),
        mover(device.transfer_stream(), store) {}

  bool idle() const {
    return mover.idle() && std::ranges::all_of(lanes, &Lane::idle);
  }

  ArrayStore store;
  Mover mover;
  std::deque<Lane> lanes;     // The urgent one, and then one for each slot.
  std::vector<Order> orders;  // Kept for its capacity.
};

absl::StatusOr<std::unique_ptr<Worker>> Worker::Start(DeviceSpec spec,
                                                      Staging staging,
                                                      OnFinished on_finished) {
  auto worker = absl::WrapUnique(
      new Worker(std::move(spec), staging, std::move(on_finished)));
  std::promise<absl::Status> opened;
  std::future<absl::Status> status = opened.get_future();
  worker->thread_ = std::thread(&Worker::Main, worker.get(), std::move(opened));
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

void Worker::Send(Order order) {
  {
    const std::lock_guard lock(mutex_);
    inbox_.push_back(std::move(order));
    has_mail_ = true;
  }
  wake_.notify_one();
}

int64_t Worker::launch_bytes() const {
  return staging_.own.size / (info_.streams + 1) / kernels::kAlignment *
         kernels::kAlignment;
}

void Worker::Main(std::promise<absl::Status> opened) {
  if (const absl::Status pinned = PinThisThread(spec_.cores); !pinned.ok()) {
    opened.set_value(pinned);
    return;
  }
  const absl::StatusOr<std::unique_ptr<Device>> device =
      spec_.open(staging_.pool);
  // Only now, or the driver's own threads would inherit the name. It is for
  // tools such as top, so a failure does not matter.
  pthread_setname_np(pthread_self(), spec_.name.substr(0, 15).c_str());
  if (device.ok()) info_ = (*device)->info();
  opened.set_value(device.status());
  if (device.ok()) Serve(**device);
}

void Worker::Serve(Device& device) {
  Shop shop(device);
  for (int i = 0; i <= info_.streams; ++i) {
    const kernels::HostSpan staging{staging_.own.data + i * launch_bytes(),
                                    launch_bytes()};
    shop.lanes.emplace_back(
        info_, i == 0 ? device.urgent_stream() : device.stream(i - 1), staging,
        shop.store, busy_);
  }

  Clock::time_point last_event = Clock::now();
  while (true) {
    bool progressed = false;
    for (Lane& lane : shop.lanes) {
      // Before each lane, since a CPU device computes inside Advance.
      progressed |= TakeOrders(shop);
      progressed |= shop.mover.Advance();
      if (lane.idle()) continue;
      progressed |= lane.Advance();
      if (lane.over()) on_finished_(lane.TakeOutcomes());
    }
    if (progressed) {
      last_event = Clock::now();
    } else if (!Pause(!shop.idle(), Clock::now() - last_event)) {
      return;
    }
  }
}

bool Worker::TakeOrders(Shop& shop) {
  if (!has_mail_) return false;
  {
    // Send may still hold the lock, and blocking on it would mean sleeping.
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) return false;
    shop.orders.swap(inbox_);
    has_mail_ = false;
  }
  for (Order& order : shop.orders) {
    if (auto* launch = std::get_if<Launch>(&order)) {
      Begin(std::move(*launch), shop);
    } else if (auto* transfer = std::get_if<Transfer>(&order)) {
      shop.mover.Add(std::move(*transfer));
    } else {
      shop.store.Free(std::get<FreeArray>(order).id);
    }
  }
  shop.orders.clear();
  return true;
}

void Worker::Begin(Launch launch, Shop& shop) {
  const Clock::time_point now = Clock::now();
  double seconds = 0;
  for (Job* job : launch) {
    seconds += job->estimated_seconds;
    job->report.device = name();
    job->report.queue_seconds += SecondsBetween(job->submitted, now);
  }
  const auto first = shop.lanes.begin() + (seconds <= kBriefSeconds ? 0 : 1);
  std::ranges::find_if(first, shop.lanes.end(), &Lane::idle)
      ->Start(std::move(launch));
}

bool Worker::Pause(bool work_in_flight, Clock::duration quiet_for) {
  if (quiet_for < kSpinTime && spec_.cores.size() >= kCoresToSpin) {
    std::this_thread::yield();
    return true;
  }
  std::unique_lock lock(mutex_);
  if (work_in_flight) {
    wake_.wait_for(lock, std::min<Clock::duration>(quiet_for / 10, kLongestNap),
                   [&] { return !inbox_.empty(); });
    return true;
  }
  wake_.wait(lock, [&] { return !inbox_.empty() || stopping_; });
  return !inbox_.empty();
}

}  // namespace solvent::server
