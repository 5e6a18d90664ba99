// Seeded random workloads on 1 to 8 devices.

#include "tests/simulation/simulation.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <map>
#include <random>
#include <vector>

#include <gtest/gtest.h>

namespace solvent::server {
namespace {

using std::chrono::milliseconds;

constexpr int kSeeds = 25;
constexpr milliseconds kLongestRun{100};

// The standard distributions differ between libraries; a seed here does not.
class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  int64_t Between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(engine_() % (high - low + 1));
  }
  bool OneIn(int64_t count) { return Between(1, count) == 1; }
  milliseconds UpTo(milliseconds most) {
    return milliseconds(Between(0, most.count()));
  }

 private:
  std::mt19937_64 engine_;
};

// Sizes and times are coarse, so that exact fits and ties are common.
std::vector<DeviceCapacity> MixedDevices(int count, Dice& dice) {
  std::vector<DeviceCapacity> devices(count);
  for (DeviceCapacity& device : devices) {
    device = {.bytes = 16 * dice.Between(1, 4),
              .slots = static_cast<int>(dice.Between(1, 4))};
  }
  return devices;
}

int64_t LargestBytes(const std::vector<DeviceCapacity>& devices) {
  return std::ranges::max(devices, {}, &DeviceCapacity::bytes).bytes;
}

// Jobs of every size, too large included, with estimates that are plain wrong.
// Depending on the seed, the devices are mostly idle or far overloaded.
Scenario MixedTraffic(int device_count, Dice& dice) {
  Scenario scenario{
      .devices = MixedDevices(device_count, dice),
      .limits = {.jobs = dice.Between(4, 40), .bytes = dice.Between(90, 2000)}};
  const int64_t largest = LargestBytes(scenario.devices);
  const milliseconds gap(1 + dice.Between(1, 100) / device_count);
  TimePoint now;
  for (int count = 0; count < 400; ++count) {
    now += dice.UpTo(gap);
    SimulatedJob job{.ticket = {.host_bytes = dice.Between(0, 100),
                                .device_bytes = dice.Between(
                                    0, dice.OneIn(3) ? largest + 2 : 8),
                                .cost_seconds = dice.Between(0, 100) / 1e3},
                     .arrival = now,
                     .upload = dice.UpTo(milliseconds(10)),
                     .run = dice.UpTo(kLongestRun),
                     .download = dice.UpTo(milliseconds(10))};
    if (dice.OneIn(4)) job.ticket.deadline = now + dice.UpTo(2 * kLongestRun);
    if (dice.OneIn(6)) job.cancel = now + dice.UpTo(kLongestRun);
    scenario.jobs.push_back(job);
  }
  return scenario;
}

constexpr JobId kLargeJob = 100;

// Small jobs arrive as fast as the devices can run them, so a device seldom
// empties by chance. Among them, kLargeJob needs the whole of the largest.
Scenario FloodAroundALargeJob(int device_count, Dice& dice) {
  constexpr int kJobs = 300;
  constexpr int kSlots = 4;
  Scenario scenario{.devices = MixedDevices(device_count, dice),
                    .limits = {.jobs = kJobs}};
  for (DeviceCapacity& device : scenario.devices) device.slots = kSlots;
  const Duration gap = Duration(kLongestRun) / 2 / (kSlots * device_count);
  for (int count = 0; count < kJobs; ++count) {
    const milliseconds run = dice.UpTo(kLongestRun);
    scenario.jobs.push_back(
        {.ticket = {.device_bytes = 1, .cost_seconds = run.count() / 1e3},
         .arrival = TimePoint(count * gap),
         .run = run});
  }
  scenario.jobs[kLargeJob].ticket.device_bytes = LargestBytes(scenario.devices);
  return scenario;
}

class SimulationTest : public ::testing::TestWithParam<int> {};

INSTANTIATE_TEST_SUITE_P(Devices, SimulationTest, ::testing::Range(1, 9),
                         ::testing::PrintToStringParamName());

TEST_P(SimulationTest, MixedTrafficKeepsEveryPromise) {
  std::map<Fate, int> fates;
  for (int seed = 0; seed < kSeeds && !HasFailure(); ++seed) {
    SCOPED_TRACE(::testing::Message() << "seed " << seed);
    Dice dice(seed);
    for (const Outcome& outcome : Simulate(MixedTraffic(GetParam(), dice))) {
      ++fates[outcome.fate];
    }
  }
  EXPECT_EQ(fates[Fate::kUnknown], 0);
  // A workload that missed one of these would leave its checks idle.
  for (const Fate fate : {Fate::kTooLarge, Fate::kRefused, Fate::kCancelled,
                          Fate::kExpired, Fate::kDone}) {
    EXPECT_GE(fates[fate], 50) << "fate " << static_cast<int>(fate);
  }
}

TEST_P(SimulationTest, ALargeJobDoesNotStarveUnderAFloodOfSmallOnes) {
  for (int seed = 0; seed < kSeeds && !HasFailure(); ++seed) {
    SCOPED_TRACE(::testing::Message() << "seed " << seed);
    Dice dice(seed);
    const Scenario scenario = FloodAroundALargeJob(GetParam(), dice);
    const std::vector<Outcome> outcomes = Simulate(scenario);
    ASSERT_EQ(outcomes[kLargeJob].fate, Fate::kDone);

    // Once it is the oldest, it waits only for one device's running jobs.
    const TimePoint oldest_since = std::max(scenario.jobs[kLargeJob].arrival,
                                            *outcomes[kLargeJob - 1].start);
    const TimePoint latest_start = oldest_since + kLongestRun;
    EXPECT_LE(*outcomes[kLargeJob].start, latest_start);
    EXPECT_GT(*outcomes.back().start, latest_start)
        << "the flood was too short";
  }
}

}  // namespace
}  // namespace solvent::server
