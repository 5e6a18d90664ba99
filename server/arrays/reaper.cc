#include "server/arrays/reaper.h"

#include <condition_variable>
#include <mutex>

#include <spdlog/spdlog.h>

namespace solvent::server {

void Reaper::Run(const std::stop_token& stop, ArrayTable& table) {
  // Only a stop wakes it early: a new lease never ends before an older one.
  std::mutex mutex;
  std::condition_variable_any sleep;
  std::unique_lock lock(mutex);
  while (!stop.stop_requested()) {
    const ArrayTable::Sweep sweep = table.Expire(Clock::now());
    if (sweep.arrays > 0) {
      spdlog::info("leases expired: {} resident arrays, {} bytes", sweep.arrays,
                   sweep.bytes);
    }
    sleep.wait_until(lock, stop, sweep.next, [] { return false; });
  }
}

}  // namespace solvent::server
