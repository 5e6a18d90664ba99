// Plays a list of jobs through the scheduler, on a simulated clock.

#ifndef SOLVENT_TESTS_SIMULATION_SIMULATION_H_
#define SOLVENT_TESTS_SIMULATION_SIMULATION_H_

#include <optional>
#include <vector>

#include "server/scheduler/scheduler.h"

namespace solvent::server {

using Duration = TimePoint::duration;

struct SimulatedJob {
  Ticket ticket;  // Its id is ignored: a job's id is its index.
  TimePoint arrival;
  Duration upload{};    // From Admit to Enqueue.
  Duration run{};       // What it really takes, whatever the estimate.
  Duration download{};  // From its end to Release.
  std::optional<TimePoint> cancel;
};

struct Scenario {
  std::vector<DeviceCapacity> devices;
  QueueLimits limits;
  std::vector<SimulatedJob> jobs;
};

enum class Fate { kUnknown, kTooLarge, kRefused, kCancelled, kExpired, kDone };

struct Outcome {
  Fate fate = Fate::kUnknown;
  std::optional<TimePoint> start;
};

// Returns each job's outcome. Holds every step to the Model, and stops at the
// first that fails the running test.
std::vector<Outcome> Simulate(const Scenario& scenario);

}  // namespace solvent::server

#endif  // SOLVENT_TESTS_SIMULATION_SIMULATION_H_
