// The simulated figures of docs/scheduling.md. All times here are simulated.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <span>
#include <vector>

#include <gtest/gtest.h>

#include "tests/simulation/dice.h"
#include "tests/simulation/simulation.h"

namespace solvent::server {
namespace {

using namespace std::chrono_literals;

constexpr DeviceCapacity kDevice = {
    .bytes = 1000, .slots = 4, .launch_bytes = 64};

Scenario Devices(int count) {
  return {.devices = std::vector(count, kDevice),
          .limits = {.jobs = 10'000, .bytes = 10'000}};
}

SimulatedJob JobOf(ClientId client, Duration run, int64_t device_bytes = 1) {
  return {.ticket = {.device_bytes = device_bytes,
                     .cost_seconds = Seconds(run),
                     .client = client},
          .run = run};
}

TimePoint LastEnd(std::span<const Outcome> outcomes) {
  return std::ranges::max(outcomes, {}, &Outcome::end).end;
}

// Of 100 jobs, 70 are small in time and memory, 25 middling and 5 large. Each
// estimate is wrong by a factor of up to two.
SimulatedJob MixedJob(ClientId client, Dice& dice) {
  const int64_t draw = dice.Between(1, 100);
  SimulatedJob job =
      draw <= 70
          ? JobOf(client, dice.Between(100, 5000) * 1us, dice.Between(1, 10))
      : draw <= 95
          ? JobOf(client, dice.Between(5, 200) * 1ms, dice.Between(10, 300))
          : JobOf(client, dice.Between(200, 2000) * 1ms,
                  dice.Between(300, 1000));
  job.ticket.cost_seconds *= static_cast<double>(dice.Between(50, 200)) / 100;
  return job;
}

TEST(FiguresTest, EightDevicesReachNineTenthsOfIdealThroughput) {
  for (const bool some_are_pinned : {false, true}) {
    double worst = 1;
    for (int seed = 0; seed < 3; ++seed) {
      Dice dice(seed);
      Scenario scenario = Devices(8);
      for (ClientId client = 0; client < 8; ++client) {
        scenario.AddFlood(1000, 8, [&] {
          SimulatedJob job = MixedJob(client, dice);
          if (some_are_pinned && dice.OneIn(4))
            job.ticket.device = dice.Between(0, 7);
          return job;
        });
      }
      Duration work{};
      for (const SimulatedJob& job : scenario.jobs) work += job.run;
      const std::vector<Outcome> outcomes = Simulate(scenario);
      ASSERT_EQ(std::ranges::count(outcomes, Fate::kDone, &Outcome::fate),
                8000);
      worst = std::min(
          worst, Seconds(work / 8) / Seconds(LastEnd(outcomes) - TimePoint()));
    }
    std::printf("mixed jobs, %s pinned: %.1f%% of ideal\n",
                some_are_pinned ? "a quarter" : "none", 100 * worst);
    EXPECT_GE(worst, 0.9);
  }
}

// Adds a client that sends 100 jobs of 1 ms, one at a time, and returns the
// longest that one takes from arrival to end.
Duration WorstShortJob(const char* company, Scenario scenario) {
  const size_t first = scenario.jobs.size();
  scenario.AddFlood(100, 1, [] { return JobOf(99, 1ms); });
  scenario.jobs[first].arrival = TimePoint(10ms);
  const std::vector<Outcome> outcomes = Simulate(scenario);
  Duration worst{};
  for (const Outcome& outcome : std::span(outcomes).subspan(first)) {
    EXPECT_EQ(outcome.fate, Fate::kDone);
    worst = std::max(worst, outcome.end - outcome.arrival);
  }
  EXPECT_LT(outcomes.back().end, LastEnd(outcomes)) << "the company left early";
  std::printf("a 1 ms job beside %s: at most %.1f ms\n", company,
              1e3 * Seconds(worst));
  return worst;
}

TEST(FiguresTest, AFloodDoesNotHoldUpAnothersShortJobs) {
  Scenario scenario = Devices(1);
  scenario.AddFlood(1500, 500, [] { return JobOf(0, 1ms); });
  // The four in the slots, and then itself.
  EXPECT_LE(WorstShortJob("a flood", scenario), 5 * (1ms + kLaunchOverhead));
}

TEST(FiguresTest, LongJobsDoNotHoldUpAnothersShortJobs) {
  Scenario one = Devices(1);
  one.jobs = {JobOf(0, 60s, 600)};
  EXPECT_LE(WorstShortJob("a long job", one), kSlice + 2ms);

  one.jobs.push_back(JobOf(1, 60s, 1000));
  EXPECT_LE(WorstShortJob("a long job and a hold", one), kSlice + 2ms);

  Scenario many = Devices(1);
  many.AddFlood(20, 20, [] { return JobOf(0, 10s); });
  EXPECT_LE(WorstShortJob("20 long jobs", many), 2 * kSlice + 2ms);
}

TEST(FiguresTest, LowerPrioritiesProgressUnderAHighFlood) {
  Scenario scenario = Devices(8);
  for (const Priority priority :
       {Priority::kLow, Priority::kNormal, Priority::kHigh}) {
    SimulatedJob job = JobOf(static_cast<ClientId>(priority), 1ms);
    job.ticket.priority = priority;
    scenario.AddFlood(8000, 48, [&] { return job; });
  }
  scenario.floods_until = scenario.jobs.size() - 1;
  const std::vector<Outcome> outcomes = Simulate(scenario);
  const auto share = [&](Priority priority) {
    // After the first come have left the slots, and before a flood runs out.
    const auto counts = [](const Outcome& outcome) {
      return outcome.end > TimePoint(100ms) && outcome.end < TimePoint(1s);
    };
    const auto own =
        std::span(outcomes).subspan(8000 * static_cast<size_t>(priority), 8000);
    return 100.0 * std::ranges::count_if(own, counts) /
           std::ranges::count_if(outcomes, counts);
  };
  std::printf("three floods: high %.1f%%, normal %.1f%%, low %.1f%%\n",
              share(Priority::kHigh), share(Priority::kNormal),
              share(Priority::kLow));
  EXPECT_NEAR(share(Priority::kHigh), 100.0 * 64 / 73, 1);
  EXPECT_NEAR(share(Priority::kNormal), 100.0 * 8 / 73, 0.5);
  EXPECT_NEAR(share(Priority::kLow), 100.0 / 73, 0.2);
}

TEST(FiguresTest, CoalescingSavesLaunches) {
  const auto jobs_a_second = [](const char* group) {
    Scenario scenario = Devices(1);
    for (ClientId client = 0; client < 64; ++client) {
      SimulatedJob job = JobOf(client, 2us);
      job.ticket.host_bytes = 1;
      job.ticket.group = group;
      scenario.AddFlood(100, 1, [&] { return job; });
    }
    return 6400 / Seconds(LastEnd(Simulate(scenario)) - TimePoint());
  };
  const double alone = jobs_a_second("");
  const double together = jobs_a_second("solve");
  std::printf("2 us jobs a second: %.0f alone, %.0f coalesced (%.1fx)\n", alone,
              together, together / alone);
  EXPECT_GE(together, 4 * alone);
}

}  // namespace
}  // namespace solvent::server
