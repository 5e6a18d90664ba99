// A scheduler for cases small enough to work out on paper.

#ifndef SOLVENT_TESTS_SIMULATION_POOL_H_
#define SOLVENT_TESTS_SIMULATION_POOL_H_

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <ostream>
#include <vector>

#include <gtest/gtest.h>

#include "server/scheduler/scheduler.h"

namespace solvent::server {

inline void PrintTo(const Decisions::Start& start, std::ostream* out) {
  *out << ::testing::PrintToString(start.jobs) << " on device " << start.device;
}

using Starts = std::vector<Decisions::Start>;

// One launch of one job.
inline Starts Only(JobId job, int device = 0) { return {{{job}, device}}; }

inline TimePoint At(int seconds) {
  return TimePoint(std::chrono::seconds(seconds));
}

// Costs, in seconds.
inline constexpr double kShort = 0.01;
inline constexpr double kLong = 1;

// It decides after each event, on a clock that stands at zero.
class Pool : public Scheduler {
 public:
  Pool(std::initializer_list<DeviceCapacity> devices)
      : Scheduler(devices, {.jobs = 1'000'000, .bytes = 1'000'000}) {}

  // Without deciding.
  void Add(const Ticket& ticket) {
    ASSERT_EQ(Admit(ticket), absl::OkStatus());
    Enqueue(ticket.id);
  }

  Starts Next() { return Decide(At(0)).starts; }

  Starts Submit(const Ticket& ticket) {
    Add(ticket);
    return Next();
  }

  Starts Submit(JobId job, int64_t device_bytes, double cost_seconds = kShort,
                ClientId client = 0) {
    return Submit({.id = job,
                   .device_bytes = device_bytes,
                   .cost_seconds = cost_seconds,
                   .client = client});
  }

  Starts Complete(JobId job) {
    Finish(job);
    Release(job);
    return Next();
  }
};

}  // namespace solvent::server

#endif  // SOLVENT_TESTS_SIMULATION_POOL_H_
