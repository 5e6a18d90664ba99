// Admission, and the ways that a job leaves the queue without running.

#include <chrono>
#include <memory>
#include <optional>

#include <gtest/gtest.h>

#include "kernels/core/span.h"
#include "tests/unit/test_job.h"

namespace solvent::server {
namespace {

using kernels::kAlignment;

// A runtime whose only slot is taken.
class BusyRuntimeTest : public testing::Test {
 protected:
  BusyRuntimeTest() { blocker_.Occupy(); }

  // Lets the blocker go, and sends a job through the place that `job` had.
  void ExpectNeverRuns(TestJob& job) {
    job.gate().Open();
    EXPECT_EQ(blocker_.Finish(), "OK");
    EXPECT_EQ(TestJob(*runtime_).Run(), "OK");
    EXPECT_EQ(runtime_->Load().workers[0].finished_jobs, 2);
    EXPECT_EQ(job.job().report.device, "");
    EXPECT_EQ(job.endings(), 1);
  }

  FakeHardware hardware_{{.streams = 1}};
  std::unique_ptr<Runtime> runtime_ = StartRuntime({&hardware_});
  TestJob blocker_{*runtime_};
};

TEST_F(BusyRuntimeTest, CancelledJobEndsAtOnce) {
  TestJob job(*runtime_);
  job.Submit();
  EXPECT_EQ(runtime_->Load().queue_jobs, 1);

  job.Cancel();
  EXPECT_EQ(job.endings(), 1);
  EXPECT_EQ(job.Outcome(), "CANCELLED");
  EXPECT_EQ(runtime_->Load().queue_jobs, 0);
  job.Cancel();
  ExpectNeverRuns(job);
}

TEST_F(BusyRuntimeTest, DeadlineFiresWithNoOtherEvent) {
  const auto deadline = Clock::now() + std::chrono::milliseconds(20);
  TestJob job(*runtime_, {.deadline = deadline});
  job.Submit();
  EXPECT_EQ(job.Outcome(), "DEADLINE_EXCEEDED");
  ExpectNeverRuns(job);
}

TEST_F(BusyRuntimeTest, NearDeadlinesFireWhileAFarOneIsPending) {
  TestJob patient(*runtime_,
                  {.deadline = Clock::now() + std::chrono::hours(1)});
  patient.Submit();
  // After the first round, the timer is asleep until the far deadline.
  for (int round = 0; round < 3; ++round) {
    TestJob job(*runtime_,
                {.deadline = Clock::now() + std::chrono::milliseconds(10)});
    job.Submit();
    EXPECT_EQ(job.Outcome(), "DEADLINE_EXCEEDED");
  }
  EXPECT_EQ(blocker_.Finish(), "OK");
  EXPECT_EQ(patient.Finish(), "OK");
}

TEST_F(BusyRuntimeTest, StopAdmittingRefusesOnlyNewJobs) {
  TestJob waiting(*runtime_);
  TestJob staging(*runtime_);
  waiting.Submit();
  runtime_->StopAdmitting();

  EXPECT_EQ(TestJob(*runtime_).Run(), "DRAINING");
  EXPECT_EQ(blocker_.Finish(), "OK");
  EXPECT_EQ(waiting.Finish(), "OK");
  EXPECT_EQ(staging.Run(), "OK");
  EXPECT_EQ(TestJob(*runtime_).Run(), "DRAINING");
}

TEST(QueueTest, OverdueJobDoesNotReachAnIdleDevice) {
  FakeHardware hardware({});
  const auto runtime = StartRuntime({&hardware});
  EXPECT_EQ(TestJob(*runtime, {.deadline = Clock::now()}).Run(),
            "DEADLINE_EXCEEDED");
  EXPECT_EQ(runtime->Load().workers[0].finished_jobs, 0);
  EXPECT_TRUE(HoldsNothing(*runtime));
}

TEST(QueueTest, CancellingALargeJobFreesTheDeviceHeldForIt) {
  FakeHardware hardware({.memory_bytes = 4 * kAlignment, .streams = 2});
  const auto runtime = StartRuntime({&hardware});
  TestJob blocker(*runtime);
  TestJob large(*runtime, {.input_length = 3 * kBlock});
  TestJob small(*runtime);
  blocker.Occupy();
  large.Submit();
  small.Submit();
  EXPECT_EQ(runtime->Load().queue_jobs, 2);

  large.Cancel();
  EXPECT_EQ(small.Finish(), "OK");
}

TEST(QueueTest, CancellingAJobThatIsOverOrGoneChangesNothing) {
  FakeHardware hardware({});
  const auto runtime = StartRuntime({&hardware});
  std::optional<TestJob> job(std::in_place, *runtime);
  const JobId id = job->job().id;
  EXPECT_EQ(job->Run(), "OK");
  runtime->Cancel(id);
  EXPECT_EQ(job->endings(), 1);

  job.emplace(*runtime);
  runtime->Cancel(id);
  EXPECT_EQ(job->Run(), "OK");
}

TEST(QueueTest, JobDroppedBeforeSubmitGivesItsPlaceBack) {
  FakeHardware hardware({});
  const auto runtime =
      StartRuntime({&hardware}, {.jobs = 1, .bytes = 2 * kAlignment});
  {
    const TestJob abandoned(*runtime);
    EXPECT_EQ(TestJob(*runtime).Run(), "QUEUE_FULL");
  }
  EXPECT_TRUE(HoldsNothing(*runtime));
  EXPECT_EQ(TestJob(*runtime).Run(), "OK");
}

TEST(QueueTest, FragmentedStagingIsAFullQueueUntilTheGapsJoin) {
  FakeHardware hardware({});
  const auto runtime =
      StartRuntime({&hardware}, {.jobs = 8, .bytes = 6 * kAlignment});
  std::optional<TestJob> thirds[3];
  for (auto& third : thirds) third.emplace(*runtime);
  thirds[0].reset();
  thirds[2].reset();

  const Chain two_thirds{.input_length = 3 * kBlock};
  EXPECT_EQ(TestJob(*runtime, two_thirds).Run(), "QUEUE_FULL");
  EXPECT_EQ(runtime->Load().queue_jobs, 1);
  EXPECT_EQ(runtime->Load().queue_bytes, 2 * kAlignment);

  thirds[1].reset();
  EXPECT_EQ(TestJob(*runtime, two_thirds).Run(), "OK");
}

TEST(QueueTest, JobIsSizedForTheWorstKindOfDevicePresent) {
  const Chain hungry_on_cuda{.steps = {{.cuda = {.scratch_bytes = 1 << 30}}}};
  FakeHardware cpu({});
  FakeHardware cuda({.kind = kernels::DeviceKind::kCuda});
  EXPECT_TRUE(TestJob(*StartRuntime({&cpu}), hungry_on_cuda).admission().ok());
  EXPECT_EQ(TestJob(*StartRuntime({&cpu, &cuda}), hungry_on_cuda).Run(),
            "JOB_TOO_LARGE");
}

}  // namespace
}  // namespace solvent::server
