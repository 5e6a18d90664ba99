// Several callers submit, cancel and time out at once, on tight budgets. The
// seed fixes what each caller does; the interleaving is the machine's.

#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

#include "kernels/core/span.h"
#include "tests/unit/test_job.h"

namespace solvent::server {
namespace {

using kernels::kAlignment;

constexpr int kCallers = 4;
constexpr int kBursts = 60;
constexpr int kJobsInABurst = 6;
constexpr int64_t kDeviceBytes = 14 * kAlignment;
constexpr QueueLimits kLimits{.jobs = 12, .bytes = 80 * kAlignment};

struct Tally {
  std::map<std::string, int> outcomes;
  int started = 0;
};

class Caller {
 public:
  Caller(Runtime& runtime, unsigned seed) : runtime_(runtime), random_(seed) {}

  void RunBurst() {
    std::deque<TestJob> jobs;
    std::vector<bool> cancelled(kJobsInABurst);
    for (int i = 0; i < kJobsInABurst; ++i) {
      TestJob& job = jobs.emplace_back(runtime_, RandomChain());
      job.gate().Open(Below(6));
      job.Submit();
      if (const int target = Below(3 * (i + 1));
          target <= i && jobs[target].admission().ok()) {
        jobs[target].Cancel();
        cancelled[target] = true;
      }
      if (Below(2) == 0) std::this_thread::yield();
    }
    // A caller that waited with a gate closed could block the others for good.
    for (TestJob& job : jobs) job.gate().Open();
    for (int i = 0; i < kJobsInABurst; ++i) Judge(jobs[i], cancelled[i]);
    for (const TestJob& job : jobs) {
      EXPECT_EQ(job.endings(), job.admission().ok() ? 1 : 0);
    }
  }

  const Tally& tally() const { return tally_; }

 private:
  int Below(int limit) { return static_cast<int>(random_() % limit); }

  Chain RandomChain() {
    Chain chain{.input_length = Below(4 * kBlock)};
    chain.steps.resize(1 + Below(3));
    for (FakeOperation::Options& step : chain.steps) {
      step = {.length = Below(4 * kBlock),
              .cpu = {.scratch_bytes = Below(3) * kAlignment,
                      .seconds_per_unit = 1e-3}};
    }
    if (Below(4) == 0) {
      chain.deadline = Clock::now() + Below(4) * std::chrono::microseconds(300);
    }
    return chain;
  }

  void Judge(TestJob& job, bool cancelled) {
    const std::string outcome = job.Outcome();
    ++tally_.outcomes[outcome];
    if (!job.admission().ok()) {
      EXPECT_EQ(outcome, "QUEUE_FULL");
      return;
    }
    if (!job.job().report.device.empty()) ++tally_.started;
    const bool had_deadline = job.job().deadline != Clock::time_point::max();
    EXPECT_TRUE(outcome == "OK" || (cancelled && outcome == "CANCELLED") ||
                (had_deadline && outcome == "DEADLINE_EXCEEDED"))
        << outcome;
  }

  Runtime& runtime_;
  std::mt19937 random_;
  Tally tally_;
};

Tally RunStorm(Runtime& runtime, unsigned seed) {
  std::deque<Caller> callers;
  std::vector<std::thread> threads;
  for (int i = 0; i < kCallers; ++i) {
    Caller* caller = &callers.emplace_back(runtime, seed * kCallers + i);
    threads.emplace_back([caller] {
      for (int burst = 0; burst < kBursts; ++burst) caller->RunBurst();
    });
  }
  for (std::thread& thread : threads) thread.join();

  Tally total;
  for (const Caller& caller : callers) {
    total.started += caller.tally().started;
    for (const auto& [outcome, count] : caller.tally().outcomes) {
      total.outcomes[outcome] += count;
    }
  }
  return total;
}

class StormTest : public testing::TestWithParam<unsigned> {};

TEST_P(StormTest, EachJobEndsOnceAndEveryByteComesBack) {
  FakeHardware copying({.memory_bytes = kDeviceBytes, .streams = 3});
  FakeHardware borrowing({.name = "fake:1",
                          .memory_bytes = kDeviceBytes,
                          .streams = 2,
                          .in_place_bytes = 5 * kAlignment});
  const auto runtime = StartRuntime({&copying, &borrowing}, kLimits);

  Tally tally = RunStorm(*runtime, GetParam());
  for (const char* outcome : {"OK", "CANCELLED", "DEADLINE_EXCEEDED"}) {
    EXPECT_GT(tally.outcomes[outcome], 0) << outcome;
  }
  const RuntimeLoad load = runtime->Load();
  EXPECT_EQ(load.workers[0].finished_jobs + load.workers[1].finished_jobs,
            tally.started);
  EXPECT_TRUE(HoldsNothing(*runtime));
  for (const Usage& usage : {copying.usage(), borrowing.usage()}) {
    EXPECT_LE(usage.peak_bytes, kDeviceBytes);
    EXPECT_EQ(usage.live_bytes, 0);
    EXPECT_EQ(usage.pending_work, 0);
    EXPECT_EQ(usage.threads.size(), 1U);
  }

  // The pool has lost no staging: new clients fill it to the last byte.
  std::deque<TestJob> fillers;
  for (int64_t bytes = 0; bytes < kLimits.bytes; bytes += 10 * kAlignment) {
    const TestJob& filler = fillers.emplace_back(
        *runtime, Chain{.input_length = 9 * kBlock, .client = fillers.size()});
    EXPECT_TRUE(filler.admission().ok()) << filler.admission();
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, StormTest, testing::Range(0U, 4U));

}  // namespace
}  // namespace solvent::server
